import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.ops import box_iou

from wsgic_lib.pagnet.episodes import Episodes, Reward
from wsgic_lib.pagnet.mdp import ACTIONS, SMALLEST, TRIGGER, move, move_reward, start_windows, trigger_reward
from wsgic_lib.pagnet.roi import bin_weights, roi_pool, view
from wsgic_lib.pagnet.settings import Rules
from wsgic_lib.pagnet.similarity import mark_out, overlap

NUMBER = {name: n for n, name in enumerate(ACTIONS)}
runs_of_moves = st.lists(st.tuples(st.integers(0, TRIGGER - 1), st.integers(1, 20)), max_size=12)


def after(name, window=(0.3, 0.3, 0.7, 0.5)):
    return move(torch.tensor([window]), torch.tensor([NUMBER[name]]))[0].tolist()


def test_the_actions_have_the_papers_sizes():
    assert len(ACTIONS) == 15
    assert after("right") == pytest.approx([0.38, 0.3, 0.78, 0.5])
    assert after("up") == pytest.approx([0.3, 0.26, 0.7, 0.46])
    assert after("grow") == pytest.approx([0.25, 0.275, 0.75, 0.525])
    assert after("shrink") == pytest.approx([0.35, 0.325, 0.65, 0.475])
    assert after("grow down-left") == pytest.approx([0.2, 0.3, 0.7, 0.55])
    assert after("narrower") == pytest.approx([0.33, 0.3, 0.67, 0.5])
    assert after("left", (0.05, 0, 0.55, 1)) == pytest.approx([0, 0, 0.5, 1])  # stopped by the edge, not squashed
    assert len({tuple(after(name)) for name in ACTIONS}) == 15


def test_the_start_window_holds_the_most_attention_not_the_peak():
    alpha = torch.zeros(14, 14)
    alpha[0, 0], alpha[2:6, 9:13] = 0.2, 0.05
    assert (14 * start_windows(alpha.view(1, -1))).round().tolist() == [[9, 2, 13, 6]]
    assert start_windows(torch.rand(1, 4)).tolist() == [[0, 0, 1, 1]]  # a grid smaller than the window


@given(st.integers(0, 195), runs_of_moves)
def test_no_sequence_of_actions_leaves_the_photo_or_empties_the_window(cell, runs):
    window = start_windows(torch.eye(196)[None, cell])
    for action in (action for action, times in runs for _ in range(times)):
        window = move(window, torch.tensor([action]))
        assert window.min() >= 0 and window.max() <= 1
        assert (window[0, 2:] - window[0, :2]).min() >= SMALLEST - 1e-6


@given(
    st.integers(1, 20), st.lists(st.lists(st.integers(0, TRIGGER), min_size=3, max_size=3), min_size=20, max_size=20)
)
def test_every_episode_ends_with_the_triggers_reward_and_keeps_its_path(blobs, limit, plans):
    queries, truth = blobs(3)
    episodes, taken = Episodes(queries, Rules(max_steps=limit), Reward(overlap(truth), 0.5)), [0, 0, 0]
    for actions in torch.tensor(plans[:limit]):
        rows = episodes.live
        rewards, ended = episodes.step(actions[rows])
        assert rewards.abs().eq(3).tolist() == ended.tolist()
        for row in rows:
            taken[row] += 1
    assert not len(episodes.live)
    for row, path in enumerate(episodes.paths()):
        assert len(path) == taken[row] and torch.equal(path[-1], episodes.windows[row])
        assert torch.equal(path[1:], move(path[:-1], torch.tensor(plans)[: len(path) - 1, row]))


@pytest.mark.parametrize(("gain", "reward"), [(0.0501, 1), (0.05, 0), (0.0499, 0), (0, 0), (-0.0001, -1), (-1, -1)])
def test_equation_11_at_its_boundaries(gain, reward):
    assert move_reward(torch.tensor(0.0), torch.tensor(float(gain))) == reward


@given(st.floats(-1, 1, width=32))
def test_equation_12_needs_more_than_eta(eta):
    assert trigger_reward(torch.tensor([eta - 1e-4, eta, eta + 1e-4]), eta).tolist() == [-3, -3, 3]


def test_a_move_that_the_edge_blocks_earns_nothing(blobs):
    queries, truth = blobs(200)
    episodes = Episodes(queries, Rules(max_steps=40), Reward(overlap(truth), 0.5))
    for _ in range(30):
        rewards, _ = episodes.step(torch.full((200,), NUMBER["right"]))
    assert not rewards.any()


def test_the_papers_state_is_the_attention_weighted_features_and_the_last_ten_actions(blobs):
    queries, _ = blobs(1)
    episodes = Episodes(queries, Rules(context=False))
    for action in range(12):
        episodes.step(torch.tensor([action]))
    b, history = episodes.state(episodes.live)[0].split([2, 150])
    assert history.view(10, 15).nonzero()[:, 1].tolist() == list(range(11, 1, -1))
    pooled = (bin_weights(episodes.windows, 196)[0, 0] * queries.alpha[0]) @ queries.V[0]
    assert torch.allclose(b, pooled / pooled.norm(), atol=1e-6)


def test_roi_pooling_is_the_mean_of_the_pixels_under_each_bin():
    V = torch.randn(3, 16, 5, generator=torch.Generator().manual_seed(0))
    pixels = V.view(3, 4, 4, 5).repeat_interleave(10, 1).repeat_interleave(10, 2)
    photo, boxes = torch.tensor([0, 2, 2]), torch.tensor([[3, 5, 27, 15], [0, 0, 40, 40], [12, 21, 16, 39]])
    pooled = roi_pool(V, photo, bin_weights(boxes / 40, 16, bins=2))
    for found, n, (x1, y1, x2, y2) in zip(pooled, photo, boxes, strict=True):
        expected = pixels[n, y1:y2, x1:x2].unflatten(0, (2, -1)).unflatten(2, (2, -1)).mean((1, 3))
        assert torch.allclose(found, expected.flatten(0, 1), atol=1e-5)


def test_the_view_shows_on_which_side_a_far_thing_lies():
    grid = torch.zeros(14, 14)
    grid[1:3, 13] = 1
    seen = view(grid.view(1, -1), torch.tensor([[0, 0, 4, 4]]) / 14).view(10, 10)
    assert seen[3:7, -1].sum() > 0 and not seen[:, :-1].any()


def test_overlap_is_the_iou_with_what_a_map_marks_out(blobs):
    (queries, truth), (_, others) = blobs(50), blobs(50, seed=1)
    assert torch.allclose(overlap(truth)(torch.arange(50), others), box_iou(truth, others).diag(), atol=1e-6)
    assert (mark_out(queries.maps, 0.5)[1] - truth).abs().max() < 0.5 / 14
    assert mark_out(torch.zeros(1, 196), 0.5)[1].tolist() == [[0, 0, 1, 1]]
