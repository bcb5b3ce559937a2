"""Two kinds of τ for Eq. 11-12: the paper's, which asks if a window is pure, and one that also asks if it is whole."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.pagnet.cca import CCA
from wsgic_lib.pagnet.episodes import Judge, Queries

FINE = 4  # a map is cut at this many points a cell


def cosine(cca: CCA, queries: Queries, vectors: Tensor) -> Judge:
    """The paper's τ(b, y). `vectors` has a y for each word id."""
    return lambda rows, windows: cca(queries.take(rows).pool(windows), vectors[queries.word[rows]])


def overlap(targets: Tensor) -> Judge:
    """The IoU with each word's target (n, 4): it falls if the window takes in anything else, or leaves anything out."""

    def tau(rows: Tensor, windows: Tensor) -> Tensor:
        both = torch.stack([windows, targets[rows]])
        shared = (both[..., 2:].amin(0) - both[..., :2].amax(0)).clamp(min=0).prod(1)
        return shared / ((both[..., 2:] - both[..., :2]).prod(2).sum(0) - shared)

    return tau


def mark_out(maps: Tensor, cuts: Tensor | float) -> tuple[Tensor, Tensor]:
    """Cuts maps (n, m) at a share of their range. Returns the masks (n, FINE × side, FINE × side) and their boxes."""
    side = math.isqrt(maps.shape[1])
    fine = F.interpolate(maps.view(-1, 1, side, side), scale_factor=FINE, mode="bilinear").flatten(1)
    low, high = fine.aminmax(dim=1)
    masks = (fine >= (low + cuts * (high - low))[:, None]).view(-1, FINE * side, FINE * side)
    used = torch.stack([masks.any(1), masks.any(2)], 1).byte()  # (n, 2, points): columns, then rows
    return masks, torch.cat([used.argmax(2), FINE * side - used.flip(2).argmax(2)], 1) / (FINE * side)
