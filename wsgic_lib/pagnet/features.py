"""The fitted part of Module I: the 1 × 1 convolution that makes V, and a map for each word.

The paper trains Module I "separately", and does not say on what. The maps are ours: they are what the agent looks at.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Reduce(nn.Module):
    """A 1 × 1 convolution is one linear layer, applied to every cell. This one is fitted by PCA, then left alone."""

    centre: Tensor
    weight: Tensor

    def __init__(self, concat: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(concat))
        self.register_buffer("weight", torch.zeros(concat, channels))

    def fit(self, photos: Tensor, cells: Tensor) -> None:
        """Keeps the directions in which photos (n, D) differ most. A sample of cells (n', D) sets the scales."""
        depth = torch.linspace(0.5, 1, cells.shape[1], device=cells.device)  # block 5 says more than block 3
        spread = cells.std(0, correction=0)
        scale = depth / (spread + 0.01 * spread.mean() + 1e-6)
        self.centre[:] = photos.mean(0)
        x = (photos - self.centre) * scale
        weight = scale[:, None] * torch.linalg.eigh(x.T @ x).eigenvectors[:, -self.weight.shape[1] :]
        self.weight[:] = weight / ((cells - self.centre) @ weight).std(correction=0).clamp(min=1e-3)

    def forward(self, features: Tensor) -> Tensor:
        """The backbone's output (..., D) to V (..., C)."""
        return ((features.float() - self.centre) @ self.weight).float()


class WordMaps(nn.Module):
    """A word's logit in a cell is a dot product of the two, plus how usual that place is for that word."""

    def __init__(self, channels: int, word_width: int, m: int, width: int = 64) -> None:
        super().__init__()
        self.of_cell = nn.Sequential(nn.Linear(channels, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))
        self.neighbours = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.of_word = nn.Sequential(nn.Linear(word_width, 4 * width), nn.ReLU())
        self.query, self.place = nn.Linear(4 * width, width), nn.Linear(4 * width, m)
        for tensor in (*self.place.parameters(), *self.neighbours.parameters()):
            nn.init.zeros_(tensor)

    def cells(self, V: Tensor) -> Tensor:
        """(B, m, C) to (B, m, width): the half that is the same for every word."""
        x, side = self.of_cell(F.layer_norm(V, V.shape[-1:])), math.isqrt(V.shape[1])
        return x + self.neighbours(x.relu().mT.unflatten(-1, (side, side))).flatten(2).mT

    def forward(self, cells: Tensor, y: Tensor) -> Tensor:
        """Logits (B, Q, m), for unit word vectors y (B, Q, E) or (Q, E)."""
        word = self.of_word(4 * y)
        return (self.query(word) @ cells.mT / 4 + self.place(word)).float()
