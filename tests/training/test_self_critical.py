import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib.data.records import Corpus
from wsgic_lib.device import seeded
from wsgic_lib.network import draw
from wsgic_lib.search import forbidden, sample
from wsgic_lib.text.vocabulary import END, PAD
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.recipe import SelfCritical
from wsgic_lib.training.runs import read_history
from wsgic_lib.training.self_critical import Critic, mean_of_others, policy_loss

CPU = torch.device("cpu")


def test_words_are_drawn_with_their_odds_and_never_without_any():
    p = torch.tensor([0, 0.5, 0, 0.2, 0.3, 0])
    with seeded(0, CPU):
        shares = draw(p.log().expand(20_000, -1)).bincount(minlength=6) / 20_000
    assert shares == pytest.approx(p, abs=0.015)
    assert not shares[p == 0].any()


@pytest.mark.parametrize("fixture", ["scene_model", "scene_pagnet", "aligned"])
def test_a_samples_log_probability_is_that_of_reading_it(request, fixture, scenes):
    model = request.getfixturevalue(fixture)
    network, pixels = model.network, [model.prepare(scenes / f"images/val-0000{n}.png").pixels for n in (0, 1)]
    with seeded(0, CPU):
        memory = network.encode(model.backbone(pixels))
        words, log_p = sample(network, memory, 3)
    logits = network.logits(network.teacher_force(memory, words)[0]).detach()
    for t in range(words.shape[2]):
        logits[:, :, t, forbidden(t)] = -torch.inf
    read = logits.log_softmax(-1).gather(-1, words[..., None])[..., 0].masked_fill(words == PAD, 0).sum(-1)
    assert log_p.requires_grad and log_p.detach() == pytest.approx(read, abs=1e-3)
    assert (words[..., 1:][words[..., :-1] == END] == PAD).all()
    assert len({tuple(row) for row in words.flatten(0, 1).tolist()}) > 2


def test_the_gradient_favours_the_samples_that_beat_the_others():
    rewards, log_p = torch.tensor([[3.0, 1.0, 2.0]]), torch.zeros(1, 3, requires_grad=True)
    assert mean_of_others(rewards).tolist() == [[1.5, 2.5, 2.0]]
    policy_loss(log_p, rewards, mean_of_others(rewards)).backward()
    assert log_p.grad.tolist() == [[-0.5, 0.5, 0.0]]


@pytest.mark.parametrize("end_token", [True, False])
def test_only_the_end_token_makes_a_caption_pay_for_stopping_short(scene_model, scenes, monkeypatch, end_token):
    recipe = scene_model.recipe.model_copy(update={"self_critical": SelfCritical(end_token=end_token)})
    monkeypatch.setattr(scene_model, "recipe", recipe)
    critic = Critic(scene_model, scene_model.examples(Corpus(wsgic.open_dataset(scenes).records("train")), False))
    ended = pad_captions([[critic.references[0][0]]])
    whole, cut = (critic.reward(x, torch.tensor([0])).item() for x in (ended, ended.masked_fill(ended == END, PAD)))
    assert (whole != cut) == end_token


@pytest.mark.parametrize("baseline", ["others", "greedy"])
def test_training_raises_the_reward(scenes, tmp_path, baseline):
    settings = {"start": "scenes", "epochs": 6, "batch_photos": 10, "learning_rate": 5e-4, "self_critical.samples": 8}
    wsgic.train("self-critical", scenes, tmp_path / "rl", settings | {"self_critical.baseline": baseline}, "cpu", False)
    first, *_, last = read_history(tmp_path / "rl")
    assert last["reward"] > 1.05 * first["reward"]
