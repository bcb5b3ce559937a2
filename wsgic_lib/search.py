"""Choosing the words of a caption, for a batch of photos at once."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from wsgic_lib.network import Network
from wsgic_lib.text.vocabulary import END, PAD, START, UNKNOWN


class Written(NamedTuple):
    words: Tensor  # (B, T) word ids, then END if it came in time, then PAD
    probabilities: Tensor  # (B, T), of each word given those before it
    maps: Tensor  # (B, T, N)


@torch.no_grad()
def greedy(network: Network, memory: Any, max_words: int) -> Written:
    """Takes the likeliest word at each step. `<unk>` is never written, nor an empty caption."""
    state = network.start(memory, captions=1)
    word = torch.full(state[0].shape[:2], START, device=state[0].device)  # (B, 1)
    ended = torch.zeros_like(word, dtype=torch.bool)
    steps = []
    for t in range(max_words):
        c, s, state = network.step(memory, state, word)
        p = network.output(c).float().softmax(-1)  # (B, 1, |Σ|)
        p[..., [PAD, START, UNKNOWN, *([] if t else [END])]] = -1
        probability, word = p.max(-1)
        word = word.masked_fill(ended, PAD)
        steps.append((word, probability, s))
        ended |= word == END
        if ended.all():
            break
    return Written(*(torch.cat(column, 1) for column in zip(*steps, strict=True)))
