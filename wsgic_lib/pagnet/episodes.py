"""The MDP in motion: an episode for each of n words, all stepped at once. Training, inference and Gymnasium use it."""

from collections.abc import Callable
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.device import full_precision
from wsgic_lib.pagnet.mdp import ACTIONS, TRIGGER, move, move_reward, start_windows, trigger_reward
from wsgic_lib.pagnet.roi import VIEW, bin_weights, roi_pool, view
from wsgic_lib.pagnet.settings import Rules

HISTORY = 10


class Queries(NamedTuple):
    """n words to be found in B photos, in the order of their photos."""

    V: Tensor  # (B, m, C), from Module I
    photo: Tensor  # (n,), which photo each word is about
    word: Tensor  # (n,) ids
    alpha: Tensor  # (n, m), from Module II
    maps: Tensor  # (n, m), from 0 to 1: Module I's opinion of where the word is

    def take(self, rows: Tensor) -> Self:
        return type(self)(self.V, *(part[rows] for part in self[1:]))

    def part(self, rows: slice) -> Self:
        """Some neighbouring words, with their photos alone."""
        photo = self.photo[rows]
        return type(self)(self.V[photo[0] : photo[-1] + 1], photo - photo[0], *(part[rows] for part in self[2:]))

    def pool(self, windows: Tensor, bins: int = 1) -> Tensor:
        """b, (n, bins² C): ROI pooling of Ṽ = V · α, divided by the attention in each bin."""
        weights = bin_weights(windows, self.V.shape[1], bins) * self.alpha[:, None]
        return roi_pool(self.V, self.photo, weights).flatten(1)


Judge = Callable[[Tensor, Tensor], Tensor]  # from rows of the queries (k,) and a window for each (k, 4), to (k,)


class Reward(NamedTuple):
    similarity: Judge  # τ
    eta: float  # η
    bonus: Judge | None = None  # added to the trigger's reward: this is how MIL reaches the agent

    def part(self, rows: slice) -> Self:
        """The same reward, for `queries.part(rows)`."""

        def shifted(judge: Judge) -> Judge:
            return lambda own, windows: judge(own + (rows.start or 0), windows)

        return type(self)(shifted(self.similarity), self.eta, self.bonus and shifted(self.bonus))


def state_width(rules: Rules, channels: int) -> int:
    return rules.bins**2 * channels + HISTORY * len(ACTIONS) + rules.context * ((len(VIEW) - 1) ** 2 + 7)


class Episodes:
    """`live` lists the words whose search goes on, and `step` takes an action for each of those."""

    def __init__(self, queries: Queries, rules: Rules, reward: Reward | None = None) -> None:
        self.queries, self.rules, self.reward = queries, rules, reward
        self.live = torch.arange(len(queries.word), device=queries.word.device)
        self.windows = start_windows(queries.alpha, rules.start_side)  # (n, 4)
        self.history = self.windows.new_zeros(len(self.live), HISTORY, len(ACTIONS))  # v_h, the newest action first
        self.trail, self.moves = [self.windows], torch.zeros_like(self.live)
        with full_precision(self.live.device):
            self.tau = reward.similarity(self.live, self.windows) if reward else self.windows.new_zeros(len(self.live))

    def state(self, rows: Tensor) -> Tensor:
        """(len(rows), S): b and v_h, and then our context."""
        queries, windows = self.queries.take(rows), self.windows[rows]
        parts = [F.normalize(queries.pool(windows, self.rules.bins), dim=-1), self.history[rows].flatten(1)]
        if self.rules.context:  # ours: the paper's agent knows nothing of its word, or of what is outside its window
            time = self.moves[rows, None] / self.rules.max_steps
            parts += [view(queries.maps, windows), windows, windows[:, 2:] - windows[:, :2], time]
        return torch.cat(parts, 1)

    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Returns each live episode's reward, and whether it ended. At the last step, any action is the trigger."""
        rows = self.live
        if len(self.trail) == self.rules.max_steps:
            actions = torch.full_like(actions, TRIGGER)
        ended = actions == TRIGGER
        self.live, taken = rows[~ended], actions[~ended]
        self.windows = self.windows.index_put((self.live,), move(self.windows[self.live], taken))
        self.history[self.live] = torch.cat([F.one_hot(taken, len(ACTIONS))[:, None], self.history[self.live, :-1]], 1)
        self.moves[self.live] += 1
        self.trail.append(self.windows)
        return self._pay(rows, ended, self.reward) if self.reward else self.tau[rows], ended

    def _pay(self, rows: Tensor, ended: Tensor, reward: Reward) -> Tensor:
        tau = reward.similarity(rows, self.windows[rows])
        rewards = torch.where(ended, trigger_reward(tau, reward.eta), move_reward(self.tau[rows], tau))
        if reward.bonus and ended.any():
            rewards[ended] += reward.bonus(rows[ended], self.windows[rows[ended]])
        self.tau[rows] = tau
        return rewards

    def paths(self) -> list[Tensor]:
        """For each word, its windows (1 + moves, 4) from the first to the last."""
        return [path[: 1 + moves] for path, moves in zip(torch.stack(self.trail, 1), self.moves.tolist(), strict=True)]
