import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from wsgic_lib import InputError
from wsgic_lib.data.scenes import Thing, draw
from wsgic_lib.grounding.boxes import from_shares
from wsgic_lib.pagnet.env import BoxSearchEnv
from wsgic_lib.pagnet.episodes import Episodes
from wsgic_lib.pagnet.mdp import TRIGGER
from wsgic_lib.viz.game import AgentWidget

SCENE = draw([Thing("red", "ball", (4, 6, 39, 41)), Thing("blue", "tent", (50, 52, 91, 93))])
TEXT = "a red ball is above a blue tent"


@pytest.fixture
def env(scene_pagnet):
    return BoxSearchEnv.from_caption(scene_pagnet, SCENE, TEXT)


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_check(env):
    check_env(env, skip_render_check=True)  # which needs a registered name; there is no render mode


def test_it_has_the_dynamics_and_rewards_of_the_batched_search(env):
    plans = torch.randint(TRIGGER, (env.rules.max_steps, 2), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        batch = Episodes(env.queries, env.rules, env.reward)
        expected = [(*batch.step(actions), batch.state(torch.arange(2))) for actions in plans]
    for word in (0, 1):
        env.reset(options={"word": word})
        for action, (rewards, ended, states) in zip(plans[:, word], expected, strict=True):
            state, reward, terminated, truncated, _ = env.step(action)
            assert (reward, terminated, truncated) == (
                pytest.approx(float(rewards[word]), abs=1e-5),
                ended[word],
                False,
            )
            assert state in env.observation_space and np.allclose(state, states[word], atol=1e-5)


def test_the_models_own_agent_ends_on_the_box_that_ground_gives(env, scene_pagnet):
    (state, info), ended = env.reset(options={"word": 1}), False
    while not ended:
        state, _, ended, _, info = env.step(scene_pagnet.network.q(torch.from_numpy(state)).argmax())
    assert from_shares(info["window"], SCENE.size) == scene_pagnet.ground(SCENE, TEXT).words[1].box


@pytest.mark.parametrize("action", [-1, 15, 1.0, True, "left", None, [1], np.array([1, 2]), torch.tensor(0.5)])
def test_an_invalid_action_is_refused_and_changes_nothing(env, action):
    env.reset(seed=0)
    with pytest.raises(InputError, match="from 0 to 14"):
        env.step(action)
    assert env.episode.moves == 0


def test_a_step_outside_an_episode_is_refused(env):
    with pytest.raises(ResetNeeded, match="call reset"):
        env.step(0)
    env.reset()
    env.step(TRIGGER)
    with pytest.raises(ResetNeeded, match="call reset"):
        env.step(0)


def test_what_cannot_be_searched_is_named(env, scene_pagnet, scene_model):
    with pytest.raises(InputError, match="from 0 to 1"):
        env.reset(options={"word": 2})
    with pytest.raises(InputError, match="no word to search for"):
        BoxSearchEnv.from_caption(scene_pagnet, SCENE, "it is")
    with pytest.raises(InputError, match="this one is top-down"):
        BoxSearchEnv.from_caption(scene_model, SCENE, TEXT)


def test_the_widget_shows_each_reward_and_starts_again(env):
    env.reset(options={"word": 1})
    expected = [env.step(action)[1] for action in (5, 5, TRIGGER)]
    widget = AgentWidget(env, SCENE, word=1)
    first = widget.view.value
    env.reset()
    env.step(TRIGGER)  # another cell plays on
    for name in ("shrink", "shrink", "trigger", "left"):
        widget.buttons[name].click()
    assert widget.rewards == expected and widget.view.value != first
    assert (
        "2. shrink" in widget.record.value and "reward -1" in widget.record.value and "is over" in widget.record.value
    )
    widget.again.click()
    assert widget.view.value == first and not widget.buttons["left"].disabled
