"""ROI pooling: a vector of fixed length from a window of any size.

A bin's value is the mean of the cells under it, each weighted by how much of it is covered. That is two small
matrix products, and it notices a move of less than a cell, which a maximum over whole cells would not.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

# The agent's view of a map, in widths of its window. The outermost bins reach the photo's edge, however far that is.
VIEW = (-99, -0.6, -0.25, 0, 0.15, 0.5, 0.85, 1, 1.25, 1.6, 99)


def cover(windows: Tensor, edges: Tensor, cells: int) -> tuple[Tensor, Tensor]:
    """Cuts each window at k + 1 `edges`. Returns how much of each column, and row, is in each bin: (n, k, cells)."""
    low, high = windows[:, :2, None], windows[:, 2:, None]
    cuts = (low + edges * (high - low)) * cells  # (n, 2, k + 1)
    before = (cuts[..., None] - torch.arange(cells, device=windows.device)).clamp(0, 1)
    columns, rows = before.diff(dim=2).unbind(1)
    return columns, rows


def bin_weights(windows: Tensor, m: int, bins: int = 1) -> Tensor:
    """(n, bins², m): how much of each of the m cells is in each bin of each window."""
    columns, rows = cover(windows, torch.linspace(0, 1, bins + 1, device=windows.device), math.isqrt(m))
    return (rows[:, :, None, :, None] * columns[:, None, :, None, :]).view(len(windows), bins**2, m)


def cells_inside(windows: Tensor, m: int) -> Tensor:
    """z of Eq. 10, (n, m): 1 where more than a fifth of the cell is in the window. At least one cell always is."""
    covered = bin_weights(windows, m)[:, 0]
    return ((covered > 0.2) | (covered == covered.amax(1, keepdim=True))).float()


def by_photo(photo: Tensor, rows: Tensor, photos: int, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Applies a function of (B, Q, ...) to rows (n, ...), of which row i is about photo[i]. `photo` must be sorted.

    The rows of a photo are laid side by side for one matrix product, so that its features are never copied for each.
    """
    slot = torch.arange(len(photo), device=photo.device) - torch.searchsorted(photo, photo)
    laid = rows.new_zeros(photos, int(slot.max()) + 1 if len(slot) else 1, *rows.shape[1:])
    laid[photo, slot] = rows
    return function(laid)[photo, slot]


def roi_pool(V: Tensor, photo: Tensor, weights: Tensor) -> Tensor:
    """Weighted means (n, k, C) of V (B, m, C). Window i has weights[i] (k, m), and is on photo[i]."""
    weights = weights / weights.sum(-1, keepdim=True).clamp(min=1e-30)
    return by_photo(photo, weights, len(V), lambda w: (w.flatten(1, 2) @ V).unflatten(1, w.shape[1:3]))


def view(maps: Tensor, windows: Tensor) -> Tensor:
    """Maps (n, m) as seen from their windows (n, 10²): sharply near the window's edges, coarsely far from them."""
    cells = math.isqrt(maps.shape[-1])
    columns, rows = (w / w.sum(-1, keepdim=True).clamp(min=0.1) for w in cover(windows, maps.new_tensor(VIEW), cells))
    return (rows @ maps.view(-1, cells, cells) @ columns.mT).flatten(1)
