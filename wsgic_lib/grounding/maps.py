"""From a word's attention over patches to its box (Cai et al., Eq. 2 and 5)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.device import full_precision
from wsgic_lib.grounding.boxes import Box, Size, central_box, rescale, union
from wsgic_lib.grounding.regions import find_regions

FRAME = (224, 224)  # boxes are cut at this size and scaled to the photo, so a large photo costs no more
MAPS_A_BATCH = 64


def stretch(old: int, new: int) -> Tensor:
    """Linear interpolation as an (old, new) matrix."""
    return F.interpolate(torch.eye(old)[None], new, mode="linear")[0]


def upsample(grid: np.ndarray, size: Size) -> np.ndarray:
    """Φ of Eq. 2: (..., rows, columns) weights become (..., H, W) maps from 0 to 1. A flat map is 1 everywhere."""
    s = torch.tensor(np.ascontiguousarray(grid, np.float32))
    s -= s.amax((-2, -1), keepdim=True)  # so that rounding cannot ripple a flat map
    with full_precision(s.device):
        m = stretch(s.shape[-2], size[1]).T @ s @ stretch(s.shape[-1], size[0])  # bilinear: down, then across
    low, high = m.amin((-2, -1), keepdim=True), m.amax((-2, -1), keepdim=True)
    low = torch.where(high > low, low, low - 1)
    return m.sub_(low).div_(high - low).numpy()


def brightness(grid: np.ndarray, size: Size, rho: float) -> np.ndarray:
    """The map for drawing, bent so that the cut at ρ is equally dim for every model."""
    return upsample(grid, size) ** (np.log(0.25) / np.log(rho))


def maps_to_boxes(
    grids: Sequence[np.ndarray], sizes: Sequence[Size], rhos: Sequence[float], share: float = 1.0
) -> list[Box]:
    """For each map, the box around the largest region where it exceeds its ρ, in a photo of its size.

    With `share` below one, a box takes in every region at least that share of the largest, as "two dogs" needs.
    """
    boxes = []
    for start in range(0, len(grids), MAPS_A_BATCH):
        part = slice(start, start + MAPS_A_BATCH)
        K = upsample(np.stack(grids[part]), FRAME) > np.array(rhos[part], np.float32)[:, None, None]  # Eq. 5
        regions = find_regions(K)
        for n, size in enumerate(sizes[part]):
            areas, found = regions.area[regions.mask == n], regions.box[regions.mask == n]
            if not len(areas):
                boxes.append(central_box(size))
                continue
            kept = areas >= share * areas.max() if share < 1 else [areas.argmax()]
            boxes.append(rescale(union(found[kept].tolist()), FRAME, size))
    return boxes


def map_to_box(grid: np.ndarray, size: Size, rho: float, share: float = 1.0) -> Box:
    """`maps_to_boxes`, for one map."""
    return maps_to_boxes([grid], [size], [rho], share)[0]
