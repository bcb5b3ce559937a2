"""Choosing the words of a caption, for a batch of photos at once."""

from collections.abc import Callable
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.network import Network, draw
from wsgic_lib.settings import Settings
from wsgic_lib.text.vocabulary import END, PAD, START, UNKNOWN

MAX_WORDS = 24
# From the words so far, START first (B, K, 1 + t), and their photos' numbers (B,), to a score a word (B, K, |Σ|).
Bonus = Callable[[Tensor, Tensor], Tensor]


class Search(Settings):
    beam: int = Field(default=1, ge=1, le=64)  # 1 is greedy search
    bonus: float = Field(default=0.0, ge=0, le=10)  # `aligned`'s λ, for naming things; `pagnet`'s pay for a word


def forbidden(t: int) -> list[int]:
    """`<unk>` is never written, nor an empty caption."""
    return [PAD, START, UNKNOWN, *([] if t else [END])]


def sample(network: Network, memory: Any, count: int, max_words: int = MAX_WORDS) -> tuple[Tensor, Tensor]:
    """Draws K = `count` captions a photo. Returns their word ids (B, K, T), and log p (B, K) with its gradient."""
    state = network.start(memory, count)
    word = torch.full(state[0].shape[:2], START, device=state[0].device)
    words, log_p = [], torch.zeros_like(word, dtype=torch.float32)
    for t in range(max_words):
        if not (going := (word != END) & (word != PAD)).any():
            break
        c, state = network.step(memory, state, word)
        logits = network.logits(c[going]).float()  # (n, |Σ|), for the captions that have not ended
        logits[:, forbidden(t)] = -torch.inf
        drawn = draw(logits.detach())
        log_p = log_p.index_put((going,), -F.cross_entropy(logits, drawn, reduction="none"), accumulate=True)
        word = torch.full_like(word, PAD).index_put((going,), drawn)
        words.append(word)
    return torch.stack(words, -1), log_p


@torch.no_grad()
def beam_search(
    network: Network, memory: Any, beam: int = 1, bonus: Bonus | None = None, max_words: int = MAX_WORDS
) -> Tensor:
    """Keeps each photo's K = `beam` best captions at each step; K = 1 is greedy search.

    Returns (B, T) word ids, then END if it came in time, then PAD.
    """
    state = network.start(memory, captions=1)
    photos = torch.arange(len(state[0]), device=state[0].device)  # those whose search goes on
    answers = photos.new_full((len(photos), max_words), PAD)
    words = torch.full_like(photos, START)[:, None, None]  # (B, K, 1 + t), where K starts at one
    totals = torch.zeros_like(words[..., 0], dtype=torch.float32)  # (B, K)
    ended = torch.zeros_like(totals, dtype=torch.bool)
    for t in range(max_words):
        c, state = network.step(memory, state, words[..., -1])
        scores = network.logits(c).float().log_softmax(-1)  # (B, K, |Σ|)
        if bonus:
            scores += bonus(words, photos)
        scores[..., forbidden(t)] = -torch.inf
        scores[ended] = -torch.inf  # a caption that has ended keeps its place by adding PAD, at no cost
        scores[..., PAD][ended] = 0
        candidates = scores.add_(totals[..., None]).flatten(1)
        totals, chosen = candidates.topk(min(beam, candidates.shape[1]))
        parent, word = chosen // scores.shape[-1], chosen % scores.shape[-1]
        rows = torch.arange(len(photos), device=photos.device)[:, None]
        state = tuple(part[rows, parent] for part in state)
        words = torch.cat([words[rows, parent], word[..., None]], -1)
        ended = (word == END) | (word == PAD) | totals.isinf()
        if (done := ended.all(1) | (t == max_words - 1)).any():  # these photos leave the batch
            answers[photos[done], : t + 1] = best_caption(words[done], totals[done], ended[done])
            if not len(going := (~done).nonzero()[:, 0]):
                break
            photos, words, totals, ended = (x[going] for x in (photos, words, totals, ended))
            memory, state = network.select(memory, going), tuple(part[going] for part in state)
    return answers[:, : t + 1]


def best_caption(words: Tensor, totals: Tensor, ended: Tensor) -> Tensor:
    """From each photo's beam (B, K, 1 + T) to (B, T). One that ended is preferred to one that ran out of words."""
    whole = ended & totals.isfinite()
    best = totals.masked_fill(~whole & whole.any(1, keepdim=True), -torch.inf).argmax(1)
    return words.take_along_dim(best[:, None, None], 1)[:, 0, 1:]
