"""How well each training caption agrees with the other captions of its photo.

People write "two dogs play in the snow", and also "Rex has had enough". The writer is told which kind it is reading,
so it can learn English from both, and then be asked for the first.
"""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from scipy.stats import rankdata
from torch import Tensor


def _grams(ids: list[int]) -> set[tuple[int, ...]]:
    return {tuple(ids[i : i + n]) for n in (1, 2, 3) for i in range(len(ids) - n + 1)}


def agreement(photos: Sequence[Sequence[list[int]]]) -> Tensor:
    """(photos, captions): each caption's rank among all of them, from 0 to 1, by the rare phrases that it shares."""
    used = Counter(gram for captions in photos for gram in set().union(*map(_grams, captions)))
    scores = []
    for captions in photos:
        vectors = []  # of unit length, with an n-gram weighted by how few photos use it, as in CIDEr
        for grams in map(_grams, captions):
            weights = {gram: math.log((1 + len(photos)) / used[gram]) for gram in grams}
            length = math.hypot(*weights.values())
            vectors.append({gram: weight / length for gram, weight in weights.items()})
        total = Counter[tuple[int, ...]]()
        for vector in vectors:
            total.update(vector)
        others = max(len(captions) - 1, 1)
        scores += [math.fsum(w * (total[gram] - w) for gram, w in vector.items()) / others for vector in vectors]
    ranks = torch.tensor((rankdata(scores) - 0.5) / len(scores), dtype=torch.float32)
    return torch.nn.utils.rnn.pad_sequence(list(ranks.split([len(captions) for captions in photos])), batch_first=True)
