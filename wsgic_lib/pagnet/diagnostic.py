"""Tests the agent apart from its reward, by paying it with the true boxes of generated scenes; and the other way round.

This is the one place where a box reaches training. It reads no data but the scenes, and saves nothing.
"""

from itertools import combinations

import torch
from torch import Tensor, nn

from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.datasets import open_dataset
from wsgic_lib.device import seeded
from wsgic_lib.pagnet.captioner import PagnetCaptioner
from wsgic_lib.pagnet.dqn import Learner, QNetwork, exploration, play
from wsgic_lib.pagnet.episodes import Episodes, Judge, Queries, Reward, state_width
from wsgic_lib.pagnet.settings import Rules
from wsgic_lib.pagnet.similarity import overlap
from wsgic_lib.training.trainer import rate_factor


def scene_words(model: PagnetCaptioner, split: str, photos: int | None = None) -> tuple[Queries, Tensor]:
    """A query for each noun of the scenes' captions, and its true window (n, 4)."""
    scenes = open_dataset("scenes")
    records, references = scenes.records(split)[:photos], scenes.references(split)[:photos]
    features = cached_features(model.backbone, [record.image for record in records], progress=False)
    queries, _ = model.read(features[:], [record.captions for record in records])
    boxes = torch.tensor([m.box for reference in references for c in reference.captions for m in c.mentions])
    assert len(boxes) == len(queries.word)
    return queries, ((boxes + torch.tensor([0, 0, 1, 1])) / references[0].size[0]).to(model.device)


def train_agent(queries: Queries, reward: Reward, rules: Rules, rounds: int = 300, seed: int = 0) -> nn.Module:
    """Q-learning from scratch. A round plays 100 words, and then learns from the replay 20 times."""
    device = queries.V.device
    with seeded(seed, device):
        q = QNetwork(state_width(rules, queries.V.shape[-1]), 128).to(device)
        optimizer = torch.optim.Adam(q.parameters(), fused=True)
        learner = Learner(q, gamma=0.9, capacity=50_000, batch=128, target_every=100)
        for n in range(rounds):
            first = int(torch.randint(max(len(queries.word) - 99, 1), ()))
            words = slice(first, first + 100)
            episodes = Episodes(queries.part(words), rules, reward.part(words))
            play(q, episodes, exploration(n / rounds, 0.1), learner.replay)
            optimizer.param_groups[0]["lr"] = 3e-3 * rate_factor("cosine", (n + 0.5) / rounds)
            for _ in range(20):
                optimizer.zero_grad()
                learner.loss().backward()
                optimizer.step()
    return q


def bonus_alone(reward: Reward, weight: float) -> Reward:
    """A reward with a flat τ, and Eq. 12's 3 taken back, so that its bonus is all that can be earned."""
    bonus = reward.bonus or (lambda rows, windows: 0.0 * rows)
    return Reward(lambda rows, windows: 0.0 * rows, -1, lambda rows, windows: weight * bonus(rows, windows) - 3)


def share_centred(windows: Tensor, truth: Tensor) -> float:
    """The percentage of windows whose centre is inside the true one."""
    centres = (windows[:, :2] + windows[:, 2:]) / 2
    return 100 * float(((centres > truth[:, :2]) & (centres < truth[:, 2:])).all(1).float().mean())


def share_right(windows: Tensor, truth: Tensor) -> float:
    """The percentage of windows whose IoU with the true one is above a half."""
    return 100 * float((overlap(truth)(torch.arange(len(truth)), windows) > 0.5).float().mean())


def last_windows(q: nn.Module, queries: Queries, rules: Rules, epsilon: float = 0.0) -> Tensor:
    """Where the agent ends. With ε = 1 it is a random policy."""
    episodes = Episodes(queries, rules)
    play(q, episodes, epsilon)
    return episodes.windows


@torch.no_grad()
def best_windows(tau: Judge, words: int, device: torch.device, steps: int = 7) -> tuple[Tensor, Tensor]:
    """Tests a reward apart from the agent: for each word, the best window with edges on a grid, and its τ."""
    spans = list(combinations(range(steps + 1), 2))
    windows = torch.tensor([(x1, y1, x2, y2) for x1, x2 in spans for y1, y2 in spans], device=device) / steps
    rows = torch.arange(words, device=device)
    scores, best = torch.stack([tau(rows, window.expand(words, 4)) for window in windows]).max(0)
    return windows[best], scores
