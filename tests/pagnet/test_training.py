import shutil

import pytest
import torch
from safetensors.torch import load_file

import wsgic_lib as wsgic
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.metrics.report import report
from wsgic_lib.pagnet.captioner import PagnetCaptioner
from wsgic_lib.pagnet.diagnostic import bonus_alone, last_windows, scene_words, share_centred, share_right, train_agent
from wsgic_lib.pagnet.stages import reward_for
from wsgic_lib.training import loop
from wsgic_lib.training.runs import read_history

QUICK = {
    "epochs": 2,
    "batch_photos": 2,
    "model.update_after": 1,
    "model.updates": 3,
    "model.agent_photos": 10,
    "learning_rate": 0.01,
    "model.noun_count": 1,
}
SMALL_VGG = {"backbone.size": 64, "model.map_passes": 1, "model.agent_photos": 2, "min_count": 1}


def train(data, out, recipe="pagnet-scenes", device="cpu", **changes):
    return wsgic.train(recipe, data, out, QUICK | changes, device, progress=False)


def changed(a, b):
    """The parts of the network in which two runs differ."""
    a, b = (load_file(folder / "checkpoint.safetensors") for folder in (a, b))
    return {n.split("/")[1].split(".")[0] for n in a if n.startswith("network/") and not torch.equal(a[n], b[n])}


@pytest.fixture(scope="module")
def run(scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(scenes, folder)
    return folder


def test_each_module_trains_in_its_turn_while_the_others_are_fixed(scenes, tmp_path, monkeypatch):
    real, turns = PagnetCaptioner.stages, []

    def watched(model, examples, epoch):
        for stage in real(model, examples, epoch):
            before = {name: p.clone() for name, p in model.network.named_parameters()}
            yield stage
            turns.append(
                {n.split(".")[0] for n, p in model.network.named_parameters() if not torch.equal(p, before[n])}
            )

    monkeypatch.setattr(PagnetCaptioner, "stages", watched)
    train(scenes, tmp_path)
    assert turns == [{"word_maps"}, {"lstm"}, {"q", "mil"}, {"lstm"}, {"q", "mil"}]
    assert {"maps", "xe", "td", "mil", "tau", "val_cider"} < set(read_history(tmp_path)[0])


def test_no_box_is_read_and_a_resumed_run_ends_as_an_unbroken_one(run, own_scenes, tmp_path, monkeypatch):
    def die(*arguments):
        raise KeyboardInterrupt

    shutil.rmtree(own_scenes / "Annotations")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "save_weights", die)
        train(own_scenes, tmp_path / "run")
    assert changed(run, tmp_path / "run") >= {"lstm", "q"}
    train(own_scenes, tmp_path / "run")
    assert changed(run, tmp_path / "run") == set()


def test_the_agent_reaches_the_captions_through_the_update_alone(run, scenes, tmp_path):
    train(scenes, tmp_path / "other agent", **{"model.updates": 30})
    assert "lstm" in changed(run, tmp_path / "other agent")
    for updates in (3, 30):
        train(scenes, tmp_path / str(updates), **{"model.updates": updates, "model.attention_update": False})
    assert changed(tmp_path / "3", tmp_path / "30") == {"q", "mil"}


def test_mil_reaches_the_agent(run, scenes, tmp_path):
    train(scenes, tmp_path, **{"model.mil_weight": 0})
    assert "q" in changed(run, tmp_path) and "mil" not in read_history(tmp_path)[0]


def test_mil_alone_moves_boxes_onto_their_things(scene_pagnet):
    (queries, _), (unseen, truth) = scene_words(scene_pagnet, "train", 200), scene_words(scene_pagnet, "val", 50)
    rules, reward = scene_pagnet.settings.rules, reward_for(scene_pagnet.network, queries)
    agents = [train_agent(queries, bonus_alone(reward, weight), rules, rounds=60) for weight in (0, 10)]
    without, with_mil = (share_centred(last_windows(q, unseen, rules), truth) for q in agents)
    assert with_mil > without + 10


@pytest.mark.parametrize("recipe", ["pagnet", "pagnet-literal"])
def test_the_recipes_for_photos_run_and_their_models_need_no_teacher(recipe, tmp_path, monkeypatch):
    data = generate_scenes(tmp_path / "data", train=6, val=2, test=1)
    train(data, tmp_path / "run", recipe, **SMALL_VGG)
    monkeypatch.delattr("wsgic_lib.aligned.captioner.AlignedBackbone")
    scores = wsgic.evaluate(wsgic.load(tmp_path / "run"), data, "val", meteor=False, progress=False)
    assert ("`aligned` supplied" in report(scores)) == (recipe == "pagnet")
    assert "Its start window" in report(scores)


@pytest.mark.parametrize("reward", ["own", "cca"])
def test_it_trains_in_mixed_precision(scenes, tmp_path, monkeypatch, reward):
    monkeypatch.setenv("WSGIC_PRECISION", "bfloat16")
    train(scenes, tmp_path, **{"model.reward": reward})
    first, second = read_history(tmp_path)
    assert second["xe"] < first["xe"]


def test_the_papers_state_and_equation_10_as_printed_train_too(scenes, tmp_path):
    model = train(scenes, tmp_path, **{"model.rules.context": False, "model.rules.bins": 2, "model.renormalise": False})
    assert model.network.q[0].in_features == 4 * 64 + 150


def test_a_vector_file_is_used_and_is_not_needed_to_load_the_run(scenes, tmp_path):
    (path := tmp_path / "vectors.txt").write_text("ball 0 2\ntent 3 0\n")
    with pytest.raises(wsgic.InputError, match="word_width is 16"):
        train(scenes, tmp_path / "run", **{"model.vectors": str(path)})
    train(scenes, tmp_path / "run", **{"model.vectors": str(path), "model.word_width": 2})
    path.unlink()
    model = wsgic.load(tmp_path / "run")
    assert model.network.vectors[model.vocabulary.encode(["ball", "tent"])].tolist() == [[0, 1], [1, 0]]


@pytest.mark.cuda
def test_it_trains_on_a_gpu_and_boxes_there_as_on_a_cpu(scenes, scene_pagnet, tmp_path):
    assert train(scenes, tmp_path, device="cuda").device.type == "cuda"
    scores = []
    for model in (scene_pagnet, wsgic.load("pagnet-scenes", "cuda")):
        queries, truth = scene_words(model, "val")
        scores.append(share_right(model.network.search(queries)[0].windows, truth))
    assert scores[0] == pytest.approx(scores[1], abs=3)
