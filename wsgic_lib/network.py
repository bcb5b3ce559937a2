"""What the search, the training loop and `Captioner` ask of a model.

Tensors have a photo axis B and a caption axis C, so a photo is encoded once for all of its captions.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.text.vocabulary import PAD, START

State = tuple[Tensor, ...]  # each (B, C, ...)


class Batch(NamedTuple):
    """All that training sees."""

    features: Tensor  # (B, 1 + N, D), from the frozen backbone
    words: Tensor  # (B, C, T) word ids, then END, then PAD
    relations: Tensor  # (B, N_c), 0 or 1


class Network(nn.Module, ABC):
    """The trained part of a model."""

    output: nn.Module  # c_t (..., d) to a logit for each word (..., |Σ|)

    @abstractmethod
    def encode(self, features: Tensor) -> Any:
        """The memory: what the decoder needs of each photo, and does not change from word to word."""

    @abstractmethod
    def start(self, memory: Any, captions: int) -> State: ...

    @abstractmethod
    def step(self, memory: Any, state: State, previous: Tensor) -> tuple[Tensor, Tensor, State]:
        """From the previous words (B, C): c_t (B, C, d), the maps (B, C, N), and the new state."""

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms. Training minimises their sum."""

    @abstractmethod
    def box(self, grid: np.ndarray, size: Size) -> Box:
        """A word's box in a photo of this size, from its map (rows, columns)."""

    def relation_logits(self, memory: Any) -> Tensor | None:
        """(B, N_c), if the model predicts relations."""
        return None

    def teacher_force(self, memory: Any, words: Tensor) -> tuple[Tensor, Tensor]:
        """Reads captions (B, C, T). Position t of c (B, C, T, d) and of the maps (B, C, T, N) is about word t."""
        previous = F.pad(words[..., :-1], (1, 0), value=START)
        state = self.start(memory, words.shape[1])
        outputs, maps = [], []
        for t in range(words.shape[-1]):
            c, s, state = self.step(memory, state, previous[..., t])
            outputs.append(c)
            maps.append(s)
        return torch.stack(outputs, 2), torch.stack(maps, 2)

    def cross_entropy(self, memory: Any, words: Tensor) -> Tensor:
        """L_XE: summed over a caption's words, averaged over captions."""
        c, _ = self.teacher_force(memory, words)
        real = words != PAD
        logits = self.output(c[real])  # once for all steps, and never for padding
        return F.cross_entropy(logits.float(), words[real], reduction="sum") / real[..., 0].sum()
