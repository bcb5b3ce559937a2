import shutil

import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.training.runs import read_history

SMALL = {
    "epochs": 2,
    "batch_photos": 4,
    "min_count": 1,
    "model.noun_count": 1,
    "model.width": 16,
    "model.word_width": 8,
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Eight scenes, with no boxes, and the captions of photos that are absent."""
    folder = generate_scenes(tmp_path_factory.mktemp("few") / "scenes", train=8, val=2, test=1)
    shutil.rmtree(folder / "Annotations")
    (folder / "scenes_class_name.txt").unlink()
    for id, caption in {"1": "a zebra", "2": "a secret", "test-00000": "a secret"}.items():
        (folder / f"Sentences/{id}.txt").write_text(caption)
    (folder / "images/test-00000.png").unlink()
    (folder / "split_ids_flickr30k_entities.json").write_text('{"train": ["1"], "val": [], "test": ["2"]}')
    return folder


def test_it_learns_from_captions_with_no_photo_but_never_from_held_out_ones(data, tmp_path):
    model = wsgic.train("aligned", [data], tmp_path, SMALL, "cpu", progress=False)
    assert "zebra" in model.config.labels
    assert "secret" not in model.vocabulary.words
    assert {"xe", "nouns", "mil"} < set(read_history(tmp_path)[0])
    assert not any(parameter.requires_grad for parameter in model.backbone.parameters())
    assert model.caption(data / "images/val-00000.png").text


def test_with_no_imagined_photos_those_captions_are_not_read(data, tmp_path):
    model = wsgic.train("aligned", data, tmp_path, SMALL | {"model.imagined": 0}, "cpu", progress=False)
    assert "zebra" not in model.vocabulary.words


@pytest.mark.cuda
def test_the_gpu_gives_the_cpus_maps(aligned):
    photo = wsgic.sample_photos()[2]
    on_cpu, on_gpu = (model.ground(photo, "a cat").words[0] for model in (aligned, wsgic.load("aligned", "cuda")))
    assert torch.allclose(torch.tensor(on_cpu.grid), torch.tensor(on_gpu.grid), atol=0.01)
