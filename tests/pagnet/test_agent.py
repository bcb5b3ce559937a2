import pytest
import torch

from wsgic_lib.pagnet.diagnostic import last_windows, scene_words, share_right, train_agent
from wsgic_lib.pagnet.dqn import Learner, QNetwork, Replay, Transitions, epsilon_greedy, play, td_loss
from wsgic_lib.pagnet.episodes import Episodes, Reward, state_width
from wsgic_lib.pagnet.settings import Rules
from wsgic_lib.pagnet.similarity import overlap


def numbered(numbers):
    x = torch.tensor(numbers)
    return Transitions(x[:, None].float(), x % 15, x.float(), x[:, None] + 1.0, x % 2 == 1)


def test_the_dqn_learns_to_find_boxes_that_it_has_not_seen(blobs):
    (queries, truth), (unseen, unseen_truth) = blobs(1000), blobs(200, seed=1)
    q = train_agent(queries, Reward(overlap(truth), 0.6), Rules(), rounds=60)
    torch.manual_seed(0)
    assert share_right(last_windows(q, unseen, Rules()), unseen_truth) > 70
    assert share_right(last_windows(q, unseen, Rules(), epsilon=1), unseen_truth) < 30


def test_a_batch_of_searches_is_its_searches_one_at_a_time(scene_pagnet):
    queries, _ = scene_words(scene_pagnet, "val", photos=4)
    together, scores = scene_pagnet.network.search(queries)
    assert len(set(together.moves.tolist())) > 1
    for n, path in enumerate(together.paths()):
        alone, score = scene_pagnet.network.search(queries.part(slice(n, n + 1)))
        assert torch.equal(alone.paths()[0], path) and abs(score - scores[n]) < 1e-4


def test_the_replay_keeps_the_newest_transitions_whole():
    replay = Replay(5)
    for numbers, kept in [([0, 1, 2], {0, 1, 2}), ([3, 4, 5, 6], {2, 3, 4, 5, 6}), (range(7, 19), set(range(14, 19)))]:
        replay.add(numbered(numbers))
        drawn = replay.sample(500)
        assert set(drawn.reward.tolist()) == kept
        assert torch.equal(drawn.next_state[:, 0], drawn.reward + 1)


def test_play_records_each_step_beside_the_state_that_it_led_to(blobs):
    torch.manual_seed(0)
    (queries, truth), rules, replay = blobs(20), Rules(), Replay(1000)
    episodes = Episodes(queries, rules, Reward(overlap(truth), 0.5))
    play(QNetwork(state_width(rules, 2), 8), episodes, 1.0, replay)
    seen = Transitions(*(column[: len(replay)] for column in replay.columns))
    assert len(replay) == episodes.moves.sum() + 20 and seen.ended.sum() == 20
    assert torch.equal(seen.next_state[~seen.ended], seen.state[20:])


def test_equation_14_looks_ahead_only_while_the_episode_goes_on():
    def q(state):
        return state * torch.arange(15.0)

    def target(state):
        return -((torch.arange(15.0) - 7) ** 2) + 10 * state

    going_on, ended = 2 + 0.5 * 30 - 4, 3 - 9
    assert td_loss(q, target, numbered([2, 3]), gamma=0.5) == (going_on**2 + ended**2) / 2


def test_the_target_network_changes_only_when_it_is_due():
    learner, copied = Learner(QNetwork(1, 4), 0.9, capacity=10, batch=2, target_every=3), []
    learner.replay.add(numbered([1, 2]))
    for _ in range(7):
        learner.q[0].bias.data += 1
        learner.loss().backward()
        copied.append(torch.equal(learner.target[0].bias, learner.q[0].bias))
    assert copied == [True, False, False, True, False, False, True]
    assert learner.target[0].bias.grad is None


def test_epsilon_is_the_share_of_random_actions():
    torch.manual_seed(0)
    actions = epsilon_greedy(torch.eye(15)[3].expand(10_000, -1), 0.3)
    assert (actions == 3).float().mean().item() == pytest.approx(0.7 + 0.3 / 15, abs=0.02)
    assert len(actions.unique()) == 15
