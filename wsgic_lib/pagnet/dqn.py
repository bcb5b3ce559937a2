"""Deep Q-learning (Mnih et al., 2015), as Module III uses it."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.device import full_precision
from wsgic_lib.pagnet.episodes import Episodes
from wsgic_lib.pagnet.mdp import ACTIONS, TRIGGER


class QNetwork(nn.Sequential):
    """Q(s, ·; θ_q): from states (n, S) to the value of each action (n, 15), through two hidden layers."""

    def __init__(self, state_width: int, width: int) -> None:
        first, second = nn.Linear(state_width, width), nn.Linear(width, width)
        super().__init__(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(width, len(ACTIONS)))


class Transitions(NamedTuple):
    state: Tensor  # (k, S)
    action: Tensor  # (k,)
    reward: Tensor  # (k,)
    next_state: Tensor  # (k, S), zero where the episode ended
    ended: Tensor  # (k,)


class Replay:
    """The newest `capacity` transitions. Drawing from them at random breaks up the likeness of successive steps."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: list[Tensor] = []

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, new: Transitions) -> None:
        self.columns = self.columns or [part.new_empty(self.capacity, *part.shape[1:]) for part in new]
        count = min(len(new.action), self.capacity)
        places = (self.added + torch.arange(count)) % self.capacity
        for column, part in zip(self.columns, new, strict=True):
            column[places] = part[len(part) - count :]
        self.added += count

    def sample(self, count: int) -> Transitions:
        places = torch.randint(len(self), (count,), device=self.columns[0].device)
        return Transitions(*(column.index_select(0, places) for column in self.columns))


def exploration(done: float, last: float) -> float:
    """ε, when the share `done` of training is over. It falls from one to `last` in the first fifth."""
    return max(last, 1 - 5 * done)


def epsilon_greedy(values: Tensor, epsilon: float) -> Tensor:
    """The best action of each row or, with probability ε, any action."""
    best = values.argmax(1)
    if not epsilon:
        return best
    return torch.where(torch.rand_like(values[:, 0]) < epsilon, torch.randint_like(best, len(ACTIONS)), best)


@torch.no_grad()
def play(
    q: Callable[[Tensor], Tensor], episodes: Episodes, epsilon: float = 0.0, replay: Replay | None = None
) -> Tensor:
    """Runs every episode to its end. Returns (n,): what the agent expected of the trigger, in each last window."""
    with full_precision(episodes.windows.device):  # bfloat16 is too coarse for a window's edges
        state, expected = episodes.state(episodes.live), torch.zeros_like(episodes.tau)
        while len(episodes.live):
            values = q(state)
            expected[episodes.live] = values[:, TRIGGER]
            actions = epsilon_greedy(values, epsilon)
            rewards, ended = episodes.step(actions)
            following = episodes.state(episodes.live)
            if replay is not None:
                replay.add(
                    Transitions(state, actions, rewards, torch.zeros_like(state).index_put((~ended,), following), ended)
                )
            state = following
    return expected


def td_loss(q: nn.Module, target: nn.Module, batch: Transitions, gamma: float) -> Tensor:
    """Eq. 14: the squared gap between Q(s, a) and r + γ max Q(s', a'). The second Q is the target network's."""
    with torch.no_grad():
        aim = batch.reward + gamma * target(batch.next_state).amax(1) * ~batch.ended
    return F.mse_loss(q(batch.state).gather(1, batch.action[:, None])[:, 0].float(), aim)


class Learner:
    """What Q-learning keeps besides the network: the replay, and a copy that changes only now and then."""

    def __init__(self, q: nn.Module, gamma: float, capacity: int, batch: int, target_every: int) -> None:
        self.q, self.target, self.replay = q, copy.deepcopy(q), Replay(capacity)
        self.gamma, self.batch, self.target_every, self.updates = gamma, batch, target_every, 0

    def loss(self) -> Tensor:
        if self.updates % self.target_every == 0:
            self.target.load_state_dict(self.q.state_dict())
        self.updates += 1
        return td_loss(self.q, self.target, self.replay.sample(self.batch), self.gamma)
