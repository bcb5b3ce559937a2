import json
import shutil

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.catalogue import PRETRAINED, model_folder
from wsgic_lib.files import atomic
from wsgic_lib.network import Batch
from wsgic_lib.training import loop
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.corpora import corpora
from wsgic_lib.training.recipe_files import load_recipe
from wsgic_lib.training.runs import read_history

QUICK = {"epochs": 3, "batch_photos": 10, "model.dropout": 0.2}


def train(data, out, recipe="scenes", device="cpu", **changes):
    return wsgic.train(recipe, data, out, QUICK | changes, device, progress=False)


def same_weights(a, b):
    a, b = (load_file(folder / "checkpoint.safetensors") for folder in (a, b))
    return all(torch.equal(a[name], b[name]) for name in a)


@pytest.fixture(scope="module")
def run(scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(scenes, folder)
    return folder


def test_training_learns_and_validates(run):
    history = read_history(run)
    assert [row["epoch"] for row in history] == [1, 2, 3]
    assert history[-1]["val_xe"] < history[0]["val_xe"]
    assert {"xe", "mlc", "val_cider"} < set(history[0])


def test_boxes_are_never_read_and_the_seed_fixes_the_result(run, own_scenes, tmp_path):
    shutil.rmtree(own_scenes / "Annotations")
    (own_scenes / "scenes_class_name.txt").unlink()
    train(own_scenes, tmp_path / "same")
    train(own_scenes, tmp_path / "other", seed=1)
    assert same_weights(run, tmp_path / "same")
    assert not same_weights(run, tmp_path / "other")


@pytest.mark.parametrize("dies_in", ["save_checkpoint", "save_weights"])
def test_a_resumed_run_ends_as_an_unbroken_one(run, scenes, tmp_path, monkeypatch, dies_in):
    real, calls = getattr(loop, dies_in), []

    def die_the_second_time(*arguments):
        calls.append(None)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(loop, dies_in, die_the_second_time)
    with pytest.raises(KeyboardInterrupt):
        train(scenes, tmp_path)
    assert len(read_history(tmp_path)) == 1
    train(scenes, tmp_path)
    assert same_weights(run, tmp_path)
    assert (run / "weights.safetensors").read_bytes() == (tmp_path / "weights.safetensors").read_bytes()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "a") as draft:
        draft.write_text("ha")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_another_run_is_never_overwritten(run, own_scenes, tmp_path):
    folder = shutil.copytree(run, tmp_path / "moved")
    with pytest.raises(InputError, match=r"model.heads=4 \(not 2\)"):
        train(own_scenes, folder, **{"model.heads": 2})
    with FileLock(folder / ".lock"), pytest.raises(InputError, match="another process"):
        train(own_scenes, folder)
    (folder / "checkpoint.safetensors").rename(tmp_path / "aside")
    with pytest.raises(InputError, match="no run that can be resumed"):
        train(own_scenes, folder)
    (own_scenes / "Sentences/train-00000.txt").write_text("something else")
    with pytest.raises(InputError, match="other training data"):
        train(own_scenes, folder)
    assert (folder / "weights.safetensors").read_bytes() == (run / "weights.safetensors").read_bytes()


def test_the_backbone_gets_no_gradient(run, scenes):
    model = wsgic.load(run, "cpu")
    features = model.backbone([model.prepare(scenes / "images/val-00000.png").pixels])
    batch = Batch(features, pad_captions([[[4, 5, 6]]]), torch.ones(1, len(model.config.labels)))
    sum(model.network.losses(batch).values()).backward()
    assert all(p.grad is None and not p.requires_grad for p in model.backbone.parameters())
    assert all(p.grad is not None for p in model.network.parameters() if p.requires_grad)


def test_damaged_or_newer_folders_are_explained(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    config = json.loads((folder / "config.json").read_text())
    for change, message in [({"format": 99}, "format 99"), ({"vocabulary": ["a"]}, "does not belong")]:
        (folder / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(InputError, match=message):
            wsgic.load(folder)
    (folder / "weights.safetensors").write_bytes((run / "weights.safetensors").read_bytes()[:5000])
    with pytest.raises(InputError, match="cut off"):
        wsgic.load(folder)


@pytest.mark.cuda
def test_a_model_trained_on_the_gpu_runs_on_the_cpu(scenes, tmp_path):
    photo = scenes / "images/val-00000.png"
    on_gpu = train(scenes, tmp_path, device="cuda").ground(photo, "a red ball").words[0]
    assert on_gpu.grid == pytest.approx(wsgic.load(tmp_path, "cpu").ground(photo, "a red ball").words[0].grid, abs=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epoch": 1}, "epoch: Extra"),
        ({"epochs": 0}, "epochs"),
        ({"model.heads": 7}, "multiple"),
        ({"a.b": 1}, "group"),
        ({"seed": 10**15}, "seed"),
        ({"backbone.shape.dept": 2}, "depth"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        load_recipe("scenes", changes)


def test_captions_are_padded_and_cut():
    assert pad_captions([[[7, 8, 9], [7]], [[7, 8]]], max_words=2).tolist() == [
        [[7, 8, 0], [7, 2, 0]],
        [[7, 8, 2], [0, 0, 0]],
    ]


def test_the_family_can_be_changed():
    assert load_recipe("flickr8k", {"model.width": 8, "model.family": "aligned"}).model.word_width == 256


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"backbone.name": "resnet18"}, "not a ViT"),
        ({"backbone.shape.num_heads": 7}, "of this shape"),
        ({"backbone.size": 4}, "one patch"),
        ({"device": "cuda:99"}, "cuda:99 cannot be used"),
    ],
)
def test_a_model_that_cannot_be_built_is_explained(scenes, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(scenes, tmp_path, **changes)


def test_a_held_out_photo_is_never_trained_on(scenes, own_scenes, tmp_path):
    (own_scenes / "train.txt").write_text("test-00003")
    with pytest.raises(InputError, match="test-00003 is also in the test split"):
        train(own_scenes, tmp_path / "run")
    (own_scenes / "test.txt").unlink()
    with pytest.raises(InputError, match="test-00003 is also in the test split"):
        train([own_scenes, scenes], tmp_path / "run")
    (own_scenes / "train.txt").write_text("train-00000")
    (own_scenes / "images/test-00003.png").unlink()
    own, other = map(wsgic.open_dataset, (own_scenes, scenes))
    texts = [corpora(sets, load_recipe("aligned"))[0].without_photos for sets in ([own], [own, other])]
    assert texts == [[other.captions("test-00003")], []]


def test_a_run_with_a_shipped_models_name_is_the_one_loaded(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run, "aligned")
    assert wsgic.load("aligned").recipe.epochs == QUICK["epochs"]
    assert model_folder(None) == PRETRAINED / "aligned"
