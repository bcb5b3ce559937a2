"""The search for a box as a Gymnasium environment, for agents of your own. Its dynamics are those of `Episodes`."""

from typing import Any, Self

import gymnasium
import numpy as np
import torch
from gymnasium import spaces

from wsgic_lib.captioner import Captioner, checked_caption
from wsgic_lib.data.photos import Photo
from wsgic_lib.errors import InputError
from wsgic_lib.pagnet.captioner import PagnetCaptioner
from wsgic_lib.pagnet.episodes import Episodes, Queries, Reward, state_width
from wsgic_lib.pagnet.mdp import ACTIONS
from wsgic_lib.pagnet.settings import Rules
from wsgic_lib.pagnet.stages import reward_for


def _choice(name: str, given: Any, count: int) -> int:
    number = given.item() if isinstance(given, torch.Tensor | np.ndarray) and given.ndim == 0 else given
    if isinstance(number, bool) or not isinstance(number, int | np.integer) or not 0 <= number < count:
        raise InputError(f"{name} {given!r}: give a whole number from 0 to {count - 1}")
    return int(number)


class BoxSearchEnv(gymnasium.Env[np.ndarray, Any]):
    """An episode is the search for one of the queries' words: a random one, or `reset(options={"word": row})`."""

    def __init__(self, queries: Queries, reward: Reward, rules: Rules | None = None) -> None:
        if not len(queries.word):
            raise InputError("there is no word to search for: no word of the captions can name a thing")
        self.queries, self.reward, self.rules = queries, reward, rules or Rules()
        self.action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = spaces.Box(-1, 1, (state_width(self.rules, queries.V.shape[-1]),), np.float32)
        self.episode: Episodes | None = None

    @classmethod
    def from_caption(cls, model: Captioner, photo: Photo, text: str) -> Self:
        """For the words that `model.ground(photo, text)` boxes. Module I's own map stands in for any teacher."""
        if not isinstance(model, PagnetCaptioner):
            raise InputError(f"only a pagnet model searches for boxes, and this one is {model.recipe.model.family}")
        queries, _ = model.read(model.backbone([model.prepare(photo).pixels]), [[checked_caption(text)]])
        return cls(queries, reward_for(model.network, queries), model.settings.rules)

    @torch.no_grad()
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        count = len(self.queries.word)
        row = (options or {}).get("word", self.np_random.integers(count))
        self.row = _choice("word", row, count)
        one = slice(self.row, self.row + 1)
        self.episode = Episodes(self.queries.part(one), self.rules, self.reward.part(one))
        return self._look(self.episode)

    @torch.no_grad()
    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        """The step limit ends an episode as the trigger does, so it is terminated and never truncated."""
        if self.episode is None or not len(self.episode.live):
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset() first, and again after each end")
        rewards, ended = self.episode.step(torch.full_like(self.episode.live, _choice("action", action, len(ACTIONS))))
        state, info = self._look(self.episode)
        return state, float(rewards), bool(ended), False, info

    def _look(self, episode: Episodes) -> tuple[np.ndarray, dict]:
        state = episode.state(torch.zeros_like(episode.moves))[0].clamp(-1, 1)  # rounding can pass 1 by a hair
        info = {"word": self.row, "window": tuple(episode.windows[0].tolist()), "tau": float(episode.tau)}
        return state.cpu().numpy(), info
