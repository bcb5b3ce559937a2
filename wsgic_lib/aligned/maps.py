"""From the patches' votes to a map. Nothing here is trained."""

import math

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from wsgic_lib.aligned.settings import AlignedSettings


def unit_range(maps: Tensor) -> Tensor:
    maps = maps - maps.amin(-1, keepdim=True)
    return maps / maps.amax(-1, keepdim=True).clamp(min=1e-12)


def smooth(votes: Tensor, likeness: Tensor, temperature: float) -> Tensor:
    """Each patch takes the mean vote (Q, N) of the patches that look like it. likeness: (N, N) cosines."""
    return votes @ (likeness / temperature).softmax(-1).mT


def to_maps(votes: Tensor, likeness: Tensor, settings: AlignedSettings) -> Tensor:
    """(Q, N) votes to (Q, N) maps from 0 to 1."""
    maps = unit_range(smooth(votes, likeness, settings.smoothing))
    like_the_peak = unit_range((maps / 0.05).softmax(-1) @ likeness)  # the rest of the thing that the peak is on
    maps = unit_range(maps + settings.peak_pull * like_the_peak)
    offset = torch.linspace(-1, 1, math.isqrt(maps.shape[-1]), device=maps.device) ** 2
    return unit_range(maps - settings.centre_pull * (offset[:, None] + offset).flatten())


def choose(grid: np.ndarray, clue: np.ndarray, cut: float, margin: float) -> np.ndarray:
    """Where a map has several regions, dims those that fit the rest of the phrase clearly worse than the best.

    `clue` holds the votes for what the phrase adds to its noun: for "man in red", "man in red" less "man".
    """
    regions, count = ndimage.label(grid > cut, structure=np.ones((3, 3)))
    if count < 2:
        return grid
    areas = np.bincount(regions.ravel())[1:]
    nearest = ndimage.distance_transform_edt(regions == 0, return_distances=False, return_indices=True)
    owner = regions[tuple(nearest)] - 1  # a region takes its surroundings with it: a face, the shirt below
    fits = np.bincount(owner.ravel(), (grid * clue).ravel()) / np.bincount(owner.ravel(), grid.ravel())
    worse = fits < fits[areas >= 0.3 * areas.max()].max() - margin
    return np.where(worse[owner], 0.4 * grid, grid)
