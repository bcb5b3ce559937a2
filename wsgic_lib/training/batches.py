"""Captions and their photos' cached features, as batches of tensors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wsgic_lib.data.cache import Features
from wsgic_lib.network import Batch
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import END, PAD, Vocabulary


class Stage(NamedTuple):
    """One pass of training. The loop calls each step, and minimises the sum of the named terms that it returns.

    A term with no gradient is only logged. A part of the network that no term reaches stays exactly as it is.
    """

    name: str
    steps: Sequence[Callable[[], dict[str, Tensor]]]
    done: int  # how many passes of this kind came before
    total: int  # and how many the run has: the learning rate follows their ratio


def pad_captions(photos: Sequence[Sequence[list[int]]], max_words: int | None = None) -> Tensor:
    """(B, C, T) from each photo's captions. A caption that is cut gets no END: it has not ended."""
    rows = [
        [[*ids, END] if max_words is None or len(ids) <= max_words else ids[:max_words] for ids in p] for p in photos
    ]
    C, T = max(map(len, rows)), max(len(ids) for photo in rows for ids in photo)
    padded = [[ids + [PAD] * (T - len(ids)) for ids in photo + [[]] * (C - len(photo))] for photo in rows]
    return torch.from_numpy(np.array(padded, np.int64))  # NumPy reads lists much faster


class Examples:
    """One split, ready to be batched. Features stay on disk until a batch asks for them."""

    def __init__(
        self,
        captions: Sequence[Sequence[str]],
        features: Features,
        labels: Tensor,
        vocabulary: Vocabulary,
        max_words: int,
    ) -> None:
        self.captions, self.features, self.labels, self.max_words = captions, features, labels, max_words
        self.ids = [[vocabulary.encode(words(caption)) for caption in photo] for photo in captions]

    def __len__(self) -> int:
        return len(self.captions)

    def shuffled(self, size: int) -> list[Tensor]:
        """The photos of each batch of one epoch."""
        return list(torch.randperm(len(self)).split(size))

    def features_of(self, photos: Tensor) -> Tensor:
        return self.features[photos.tolist()]

    def batch(self, photos: Tensor, device: torch.device) -> Batch:
        ids = pad_captions([self.ids[row] for row in photos.tolist()], self.max_words)
        return Batch(self.features_of(photos).to(device), ids.to(device), self.labels[photos].to(device))
