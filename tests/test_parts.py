import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib import InputError, Parts
from wsgic_lib.pagnet.mdp import ACTIONS, TRIGGER
from wsgic_lib.training.runs import read_history


def grounding(model, scenes):
    return wsgic.evaluate(model, scenes, meteor=False, progress=False)["grounding"]


def evenly(u, keys):
    return (0 * u @ keys.mT).softmax(-1)


@pytest.mark.parametrize("name", ["scenes", "pagnet-scenes"])
def test_a_box_rule_is_scored_like_any_other(scenes, name):
    scores = grounding(
        wsgic.load(name, parts=Parts(box_rule=lambda grid, size: (0, 0, size[0] - 1, size[1] - 1))), scenes
    )
    assert scores["model"] == scores["whole_image"] != grounding(wsgic.load(name), scenes)["model"]


def test_a_policy_that_stops_at_once_scores_as_the_start_window(scenes):
    stop = Parts(policy=lambda states: torch.eye(len(ACTIONS), device=states.device)[[TRIGGER] * len(states)])
    scores = grounding(wsgic.load("pagnet-scenes", parts=stop), scenes)
    assert scores["model"] == scores["start"]


def test_attention_is_used_in_training_and_must_be_given_again(scenes, tmp_path):
    arguments, parts = ("scenes", scenes, tmp_path, {"epochs": 1}, "cpu", False), Parts(attention=evenly)
    for model in (wsgic.train(*arguments, parts), wsgic.load(tmp_path, parts=parts)):
        assert model.ground(scenes / "images/val-00000.png", "a ball").words[0].grid.std() < 1e-6
    with pytest.raises(InputError, match="your own attention"):
        wsgic.load(tmp_path)
    with pytest.raises(InputError, match="not resumed"):
        wsgic.train(*arguments)


def test_a_reward_for_short_captions_is_earned(scenes, tmp_path):
    settings, short = (
        {"start": "scenes", "epochs": 4, "batch_photos": 10, "learning_rate": 2e-3},
        lambda text, _: -len(text.split()),
    )
    wsgic.train("self-critical", scenes, tmp_path, settings, "cpu", False, Parts(reward=short))
    first, *_, last = read_history(tmp_path)
    assert first["reward"] < last["reward"] < 0


def test_the_agent_is_paid_by_your_similarity(scenes, tmp_path):
    half = Parts(similarity=lambda queries, windows: 0.25 + 0.0 * queries.word)
    wsgic.train("pagnet-scenes", scenes, tmp_path, {"epochs": 1, "model.updates": 1}, "cpu", False, half)
    assert read_history(tmp_path)[0]["tau"] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (Parts(policy=print), "no use for a policy"),
        (Parts(reward=print), "no use for a reward"),
        (Parts(box_rule=lambda grid, size: None), "must return"),
        (Parts(box_rule=lambda grid, size: (9, 9, 1, 1)), "x1 <= x2"),
    ],
)
def test_a_part_that_cannot_work_is_explained(parts, message):
    with pytest.raises(InputError, match=message):
        wsgic.load("scenes", parts=parts).ground(wsgic.sample_photos()[0], "a ball")
