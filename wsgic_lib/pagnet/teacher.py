"""What the shipped `aligned` model, which was trained on no box, makes of each noun of PAGNet's training photos."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.aligned.captioner import AlignedCaptioner
from wsgic_lib.catalogue import PRETRAINED
from wsgic_lib.data.cache import cached_features
from wsgic_lib.pagnet.roi import bin_weights
from wsgic_lib.pagnet.similarity import mark_out


class Opinions(NamedTuple):
    """A row for each noun of each photo."""

    rows: dict[tuple[int, int], int]  # from a photo's number and a word's id
    boxes: Tensor  # (n, 4): the agent is paid for overlap with these
    maps: Tensor  # (n, m): Module I learns these, which are 1 on the thing and 1/2 in the rest of its box

    def find(self, photos: Tensor, words: Tensor) -> list[int]:
        return [self.rows[pair] for pair in zip(photos.tolist(), words.tolist(), strict=True)]


@torch.no_grad()
def ask_aligned(
    photos: Sequence[Path], nouns: Sequence[Mapping[int, str]], m: int, device: torch.device, progress: bool
) -> Opinions:
    """`nouns` has each photo's words by their ids. PAGNet's agent is given a word alone, so `aligned` is too."""
    from wsgic_lib.models import load  # which imports this module

    teacher = load(PRETRAINED / "aligned", device)
    assert isinstance(teacher, AlignedCaptioner)
    features = cached_features(teacher.backbone, photos, progress)
    names = sorted({name for photo in nouns for name in photo.values()})
    vectors = dict(zip(names, teacher.backbone.embed(names) - teacher.network.average_noun, strict=True))
    pairs = [(n, id) for n, photo in enumerate(nouns) for id in photo]
    found = Opinions(
        {pair: row for row, pair in enumerate(pairs)}, torch.zeros(len(pairs), 4), torch.zeros(len(pairs), m).half()
    )
    for n, photo in enumerate(nouns):
        if photo:
            queries = torch.stack([vectors[name] for name in photo.values()])[:, None].expand(-1, 3, -1)
            grids, _, cuts, _ = zip(*teacher.point(features[[n]][0].to(device), queries), strict=True)
            masks, boxes = mark_out(torch.from_numpy(np.stack(grids)).flatten(1), torch.tensor(cuts))
            thing = F.adaptive_avg_pool2d(masks.float(), math.isqrt(m)).flatten(1)
            rows = [found.rows[n, id] for id in photo]
            found.boxes[rows], found.maps[rows] = boxes, ((thing + bin_weights(boxes, m)[:, 0]) / 2).half()
    return found
