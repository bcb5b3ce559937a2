"""What the search and the training loop ask of a model.

Tensors have a photo axis B and a caption axis C, so a photo is encoded once for all of its captions.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.parts import Parts
from wsgic_lib.processes import whole_batch
from wsgic_lib.text.vocabulary import PAD, START

State = tuple[Tensor, ...]  # each (B, C, ...)


class Batch(NamedTuple):
    """All that training sees."""

    features: Tensor  # (B, 1 + N, D), from the frozen backbone
    words: Tensor  # (B, C, T) word ids, then END, then PAD
    labels: Tensor  # (B, L), 0 or 1: which relations, or which nouns, the photo's captions use
    agreement: Tensor | None = None  # (B, C), from 0 to 1: of each caption with the photo's others


def shift(words: Tensor) -> Tensor:
    """In each place, the word before it."""
    return F.pad(words[..., :-1], (1, 0), value=START)


def draw(logits: Tensor) -> Tensor:
    """A random word for each row of (..., |Σ|): the first at which the softmax's running total passes a dart."""
    totals = logits.float().softmax(-1).cumsum(-1)
    dart = (1 - torch.rand_like(totals[..., :1])) * totals[..., -1:]  # above zero, so a word with no chance is missed
    return (totals < dart).sum(-1)


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Binary cross-entropy, summed over labels and averaged over photos."""
    return whole_batch(
        F.binary_cross_entropy_with_logits(logits.float(), labels.float(), reduction="none").sum(1)
    ).mean()


class Network(nn.Module, ABC):
    """The trained part of a model."""

    parts = Parts()
    own_words = 0.0  # scheduled sampling: in training, the chance of reading its own draw in place of the true word

    @abstractmethod
    def encode(self, features: Tensor) -> Any:
        """The memory: what the decoder needs of each photo, and does not change from word to word."""

    def select(self, memory: Any, photos: Tensor) -> Any:
        """The memory of these photos alone. A memory is a named tuple, each of whose parts is (B, ...) or None."""
        return memory._make(part if part is None else part[photos] for part in memory)

    @abstractmethod
    def start(self, memory: Any, captions: int) -> State: ...

    @abstractmethod
    def step(self, memory: Any, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """From the previous words (B, C): c_t (B, C, d) and the new state."""

    @abstractmethod
    def logits(self, c: Tensor) -> Tensor:
        """c_t (..., d) to a logit for each word (..., |Σ|)."""

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms. Training minimises their sum."""

    def relation_logits(self, memory: Any) -> Tensor | None:
        """(B, N_c), if the model predicts relations."""
        return None

    def teacher_force(self, memory: Any, words: Tensor) -> tuple[Tensor, list[State]]:
        """Reads captions (B, C, T). Position t of c (B, C, T, d), and state t, are about word t."""
        state = self.start(memory, words.shape[1])
        outputs: list[Tensor] = []
        states = []
        for previous in shift(words).unbind(-1):
            if self.training and self.own_words and outputs:
                own = (torch.rand(previous.shape, device=words.device) < self.own_words) & (previous != PAD)
                previous = torch.where(own, draw(self.logits(outputs[-1]).detach()), previous)
            c, state = self.step(memory, state, previous)
            outputs.append(c)
            states.append(state)
        return torch.stack(outputs, 2), states

    def cross_entropy(self, c: Tensor, words: Tensor) -> Tensor:
        """L_XE: summed over a caption's words, averaged over captions."""
        real = words != PAD
        logits = self.logits(c[real])  # once for all steps, and never for padding
        each = F.cross_entropy(logits.float(), words[real], reduction="none")
        return whole_batch(each).sum() / whole_batch(real[..., 0].flatten()).sum()
