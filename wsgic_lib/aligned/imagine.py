"""Photo vectors for captions that have no photo, so that the writer can learn from them too.

On real pairs, a linear map from a photo's words predicts a part of its vector. An imagined photo is that prediction,
plus what was left unexplained in a real photo drawn at random.
"""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional as F

COMMON = 0.01  # a word with this share of all text counts half
RIDGE = 3.0


def describe(photos: Sequence[Sequence[list[int]]], word_vectors: Tensor) -> Tensor:
    """A unit vector (photos, J) for each photo: the sum of its words' vectors, common words counting less."""
    bags = [list(chain(*captions)) for captions in photos]
    ids, starts = torch.tensor(list(chain(*bags))), torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
    weights = COMMON / (COMMON + ids.bincount() / len(ids))
    return F.normalize(F.embedding_bag(ids, word_vectors, starts, mode="sum", per_sample_weights=weights[ids]), dim=-1)


def predict(texts: Tensor, photos: Tensor) -> Tensor:
    """texts: (n + m, J). photos: (n, D), those of the first n texts. Returns a photo for each text: (n + m, D)."""
    n, J = len(photos), texts.shape[1]
    t, v = F.normalize(texts - texts[:n].mean(0), dim=-1), photos - photos.mean(0)
    # Ridge regression, drawn not to zero but to "CLIP's part of a photo is like its text", true of new things too.
    prior = (t[:n] * v[:, :J]).sum(1).mean() * torch.eye(J, v.shape[1])
    A = torch.linalg.solve(t[:n].T @ t[:n] + RIDGE * torch.eye(J), t[:n].T @ v + RIDGE * prior)
    return photos.mean(0) + t @ A
