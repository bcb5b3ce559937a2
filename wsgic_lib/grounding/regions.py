"""The connected regions of many masks at once: what `scipy.ndimage.label` finds, but run by run, not pixel by pixel."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array


class Regions(NamedTuple):
    """R regions, mask after mask."""

    mask: np.ndarray  # (R,): which mask each is in
    area: np.ndarray  # (R,), in pixels
    box: np.ndarray  # (R, 4)


def find_regions(masks: np.ndarray) -> Regions:
    """masks: (n, H, W) booleans. Pixels that touch, even at a corner, are in one region."""
    # A run is an unbroken stretch of one row. A blank column and a blank row keep rows and masks apart.
    padded = np.pad(masks, ((0, 0), (0, 1), (1, 0)))
    pixels, row = padded.ravel(), padded.shape[2]
    start, stop = (np.flatnonzero(pixels[1:] != pixels[:-1]) + 1).reshape(-1, 2).T
    # Each run is joined to those that it touches in the row below: from number `first`, and `count` of them.
    first = np.searchsorted(stop, start + row)
    count = np.searchsorted(start, stop + row, side="right") - first
    offsets = np.append(0, count.cumsum())
    below = np.arange(offsets[-1]) + np.repeat(first - offsets[:-1], count)
    graph = csr_array((np.ones(len(below)), below, offsets), shape=(len(start), len(start)))
    _, region = csgraph.connected_components(graph, directed=False)

    order = region.argsort(kind="stable")
    heads = np.flatnonzero(np.diff(region[order], prepend=-1))  # where each region's runs begin
    (mask, y, x), length = np.unravel_index(start[order], padded.shape), (stop - start)[order]
    low, high = np.minimum.reduceat, np.maximum.reduceat
    box = np.stack([low(x - 1, heads), low(y, heads), high(x + length - 2, heads), high(y, heads)], 1)
    return Regions(mask[heads], np.add.reduceat(length, heads), box)
