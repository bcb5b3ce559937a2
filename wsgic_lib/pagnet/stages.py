"""How PAGNet's Modules I and III are trained (Song et al., Sec. 3.5). Module II's pass is every model's."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.network import label_loss
from wsgic_lib.pagnet.dqn import Learner, exploration, play
from wsgic_lib.pagnet.episodes import Episodes, Judge, Queries, Reward
from wsgic_lib.pagnet.examples import PagnetExamples
from wsgic_lib.pagnet.mil import mil_loss
from wsgic_lib.pagnet.model import Pagnet
from wsgic_lib.pagnet.roi import bin_weights, roi_pool
from wsgic_lib.pagnet.similarity import cosine, mark_out, overlap
from wsgic_lib.training.batches import Stage

OWN_CUT = 0.6  # where Module I's own map is cut, to make the agent's target


def map_stage(network: Pagnet, examples: PagnetExamples, noun_ids: list[int]) -> Stage:
    """Module I. A word's map imitates `aligned`'s. With no teacher, its mean must say if the captions use it."""
    device, opinions = network.vectors.device, examples.opinions

    def step(photos: Tensor) -> dict[str, Tensor]:
        batch = examples.batch(photos, device)
        cells = network.word_maps.cells(network.reduce(batch.features[:, 1:]))
        if not opinions:
            logits = network.word_maps(cells, network.vectors[noun_ids]).mean(-1)  # (B, K)
            return {"maps": label_loss(logits, batch.labels)}
        wanted = examples.wanted(photos, batch.words)
        photo, words = wanted.nonzero()[:, 0].contiguous(), batch.words[wanted]
        targets = opinions.maps[opinions.find(photos[photo.cpu()], words)].to(device).float()
        logits = network.map_logits(cells, photo, words)
        return {"maps": F.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / max(targets.numel(), 1)}

    passes = [torch.randperm(len(examples.practice)).split(8) for _ in range(network.settings.map_passes)]
    return Stage("maps", [partial(step, photos) for batches in passes for photos in batches], 0, 1)


def instances(network: Pagnet, queries: Queries, windows: Tensor) -> Tensor:
    """(n, K): what the MIL classifier sees in each window."""
    return network.mil(roi_pool(queries.V, queries.photo, bin_weights(windows, queries.V.shape[1]))[:, 0])


def reward_for(network: Pagnet, queries: Queries, targets: Tensor | None = None) -> Reward:
    """Eq. 11-12 with the recipe's τ. Eq. 13 gives MIL no gradient to the agent, so its score is paid at the trigger."""
    settings = network.settings

    def mil_score(rows: Tensor, windows: Tensor) -> Tensor:
        p = F.pad(instances(network, queries.take(rows), windows), (0, 1))  # zero, for a word that is no label
        return settings.mil_weight * p.gather(1, network.noun_of[queries.word[rows], None])[:, 0]

    if own := network.parts.similarity:
        tau: Judge = lambda rows, windows: own(queries.take(rows), windows)  # noqa: E731
    elif settings.reward == "cca":
        tau = cosine(network.cca, queries, network.vectors)
    else:
        tau = overlap(mark_out(queries.maps, OWN_CUT)[1] if targets is None else targets)
    return Reward(tau, settings.eta, mil_score if settings.mil_weight else None)


def agent_stage(network: Pagnet, examples: PagnetExamples, size: int, done: int, total: int) -> Stage:
    """Module III. The replay starts empty: since the last pass, Module II has changed what the states would be."""
    settings, device, opinions = network.settings, network.vectors.device, examples.opinions
    learner = Learner(network.q, settings.gamma, settings.replay, settings.replay_batch, settings.target_every)

    def act(photos: Tensor, epsilon: float) -> dict[str, Tensor]:
        batch = examples.batch(photos, device)
        queries = network.read(batch.features, batch.words, examples.wanted(photos, batch.words))
        targets = None
        if opinions:  # `aligned`'s
            targets = opinions.boxes[opinions.find(photos[queries.photo.cpu()], queries.word)].to(device)
        episodes = Episodes(queries, settings.rules, reward_for(network, queries, targets))
        play(network.q, episodes, epsilon, learner.replay)
        terms = {"td": learner.loss(), "tau": episodes.tau.mean()}
        if settings.mil_weight:  # Eq. 13
            boxes = instances(network, queries, episodes.windows)
            terms["mil"] = settings.mil_weight * mil_loss(boxes, queries.photo, batch.labels.float())
        return terms

    batches = examples.with_nouns(size)
    steps: list[Callable[[], dict[str, Tensor]]] = []
    for n, photos in enumerate(batches):
        epsilon = exploration((done + n / len(batches)) / total, settings.epsilon)
        steps += [partial(act, photos, epsilon), *[lambda: {"td": learner.loss()}] * (settings.updates - 1)]
    return Stage("boxes", steps, done, total)
