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
        padded, T = F.pad(words, (0, ORDERS)).flatten(), words.shape[-1]
        start = (padded != PAD).nonzero()[:, 0]  # of the n-grams: padding is not looked up
        place, weights = torch.zeros_like(start), self.log_photos.new_zeros(ORDERS, len(padded))
        for n, (keys, idf) in enumerate(zip(self.keys, self.idf, strict=True)):
            last = padded.gather(0, start + n)
            key = place * BASE + last
            found = torch.searchsorted(keys, key).clamp(max=len(keys) - 1)
            known = keys.gather(0, found) == key
            weight = torch.where(known, idf.gather(0, found), self.log_photos)  # unseen: as if seen once
            weights[n].scatter_(0, start, weight * (last != PAD))
            place = torch.where(known, found, -1)
        return weights.view(ORDERS, *words.shape[:-1], -1)[..., :T]

    @torch.inference_mode()
    def __call__(self, captions: Tensor, references: Tensor) -> Tensor:
        """captions: (B, K, T). references: (B, C, T'). Both are padded with PAD. Returns (B, K), from 0 to 10."""
        (_, K, T), longest = captions.shape, max(captions.shape[-1], references.shape[-1])
        both = torch.cat([F.pad(x, (0, longest - x.shape[-1])) for x in (captions, references)], 1)
        repeats, squared = counts(both, both), self.weights(both).square()  # (4, B, K + C, T)
        norm, their_norm = (repeats * squared).sum(-1).sqrt().tensor_split([K], -1)  # (4, B, K) and (4, B, C)
        own, squared = repeats[:, :, :K, :T], squared[:, :, :K, :T]
        theirs = counts(captions[:, :, None], references[:, None])  # (4, B, K, C, T)
        shared = torch.minimum(own[:, :, :, None], theirs).mul_(theirs)  # clipped: repeats do not pay
        # An n-gram that is said twice is met at two words, so each of them carries half of its term.
        dot = (shared.double() @ (squared / own.clamp(min=1))[..., None])[..., 0]  # (4, B, K, C)
        cosine = dot / (norm[..., None] * their_norm[:, :, None]).clamp(min=1e-300)
        length, their_length = (captions != PAD).sum(-1), (references != PAD).sum(-1)
        penalty = torch.exp(-((length[..., None] - their_length[:, None]).double() ** 2) / (2 * SIGMA**2))
        return 10 * (cosine.mean(0) * penalty).sum(-1) / (their_length > 0).sum(-1, keepdim=True).clamp(min=1)


def counts(words: Tensor, others: Tensor) -> Tensor:
    """(4, ..., T): how often the n-gram that starts at each of `words` (..., T) occurs in `others` (..., T')."""
    batch = torch.broadcast_shapes(words.shape[:-1], others.shape[:-1])
    # The batch goes last, so that each operation runs along one long row.
    a, b = (x.int().expand(*batch, -1).movedim(-1, 0).contiguous() for x in (words, others))
    run = same = torch.eq(a[:, None], b, out=a.new_empty(len(a), *b.shape)).short()  # (T, T', ...), 0 or 1
    found = same.new_zeros(ORDERS, *a.shape)
    for n in range(min(ORDERS, len(a), len(b))):
        run = run[:-1, :-1] * same[n:, n:] if n else run  # and the next words agree too
        found[n, : len(run)] = run.sum(1, dtype=run.dtype)
    return found.movedim(1, -1).to(torch.int32, memory_format=torch.contiguous_format)
