"""CIDEr-D (Vedantam et al., 2015) as a reward: on tensors of word ids, with the training set's document frequencies."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.text.vocabulary import PAD

ORDERS = 4  # n-grams of one to four words
SIGMA = 6.0  # of the penalty on a caption's length
BASE = 1 << 31  # an n-gram's key is (the place of its first n - 1 words) × BASE + its last word


class CiderD:
    """`CiderD(photos)(captions, references)` is what pycocoevalcap gives with the frequencies of `photos`."""

    def __init__(self, photos: Sequence[Sequence[list[int]]], device: torch.device | str = "cpu") -> None:
        """`photos` has each training photo's captions, as word ids."""
        flat = [list(chain.from_iterable([*ids, PAD] for ids in captions)) for captions in photos]
        words = torch.tensor(list(chain.from_iterable(flat)), device=device)
        photo = torch.repeat_interleave(torch.tensor([len(ids) for ids in flat], device=device))  # of each word
        self.log_photos = torch.tensor(len(photos), dtype=torch.float64, device=device).log()
        self.keys, self.idf = [], []  # for each n: the n-grams' keys in order, and log(photos / photos that have it)
        place = torch.zeros_like(words)
        for n in range(ORDERS):
            keys, place = (place * BASE + F.pad(words, (0, n))[n:]).unique(return_inverse=True)
            having = ((place * len(photos) + photo).unique() // len(photos)).bincount()
            self.keys.append(keys)
            self.idf.append(self.log_photos - having.double().log())

    def weights(self, words: Tensor) -> Tensor:
        """(4, ..., T): the idf of the n-gram that starts at each word, or 0 if the caption ends before it does."""
        place, weights = torch.zeros_like(words), []
        for n, (keys, idf) in enumerate(zip(self.keys, self.idf, strict=True)):
            last = F.pad(words, (0, n))[..., n:]
            key = place * BASE + last
            found = torch.searchsorted(keys, key).clamp(max=len(keys) - 1)
            known = keys[found] == key
            weights.append(torch.where(known, idf[found], self.log_photos) * (last != PAD))  # unseen: as if seen once
            place = torch.where(known, found, -1)
        return torch.stack(weights)

    def __call__(self, captions: Tensor, references: Tensor) -> Tensor:
        """captions: (B, K, T). references: (B, C, T'). Both are padded with PAD. Returns (B, K), from 0 to 10."""
        own, theirs = counts(captions, captions), counts(captions[:, :, None], references[:, None])
        squared = self.weights(captions) ** 2  # (4, B, K, T)
        # An n-gram that is said twice is met at two words, so each of them carries half of its term.
        shared = torch.minimum(own[:, :, :, None], theirs) * theirs  # (4, B, K, C, T), clipped: repeats do not pay
        dot = (shared.double() @ (squared / own.clamp(min=1))[..., None])[..., 0]  # (4, B, K, C)
        norm = (own * squared).sum(-1).sqrt()  # (4, B, K)
        their_norm = (counts(references, references) * self.weights(references) ** 2).sum(-1).sqrt()  # (4, B, C)
        cosine = dot / (norm[..., None] * their_norm[:, :, None]).clamp(min=1e-300)
        length, their_length = (captions != PAD).sum(-1), (references != PAD).sum(-1)
        penalty = torch.exp(-((length[..., None] - their_length[:, None]).double() ** 2) / (2 * SIGMA**2))
        return 10 * (cosine.mean(0) * penalty).sum(-1) / (their_length > 0).sum(-1, keepdim=True).clamp(min=1)


def counts(words: Tensor, others: Tensor) -> Tensor:
    """(4, ..., T): how often the n-gram that starts at each of `words` (..., T) occurs in `others` (..., T')."""
    same = F.pad(words, (0, ORDERS), value=-1)[..., None] == F.pad(others, (0, ORDERS), value=-2)[..., None, :]
    run, found = same[..., :-ORDERS, :-ORDERS], []
    for n in range(ORDERS):
        run = run & same[..., n : n - ORDERS, n : n - ORDERS]  # and the next words agree too
        found.append(run.sum(-1, dtype=torch.int16))
    return torch.stack(found).int()
