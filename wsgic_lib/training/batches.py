"""Records and their cached features, as batches of tensors."""

from collections.abc import Sequence

import torch
from torch import Tensor

from wsgic_lib.data.cache import Features
from wsgic_lib.data.records import Record
from wsgic_lib.network import Batch
from wsgic_lib.text.relations import multi_hot
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import END, PAD, Vocabulary


def pad_captions(photos: Sequence[Sequence[list[int]]], max_words: int | None = None) -> Tensor:
    """(B, C, T) from each photo's captions. A caption that is cut gets no END: it has not ended."""
    rows = [[[*ids, END] if max_words is None or len(ids) <= max_words else ids[:max_words] for ids in p] for p in photos]
    C, T = max(map(len, rows)), max(len(ids) for photo in rows for ids in photo)
    return torch.tensor([[ids + [PAD] * (T - len(ids)) for ids in photo + [[]] * (C - len(photo))] for photo in rows])


class Examples:
    """One split, ready to be batched. Features stay on disk until a batch asks for them."""

    def __init__(
        self,
        records: Sequence[Record],
        features: Features,
        vocabulary: Vocabulary,
        relations: Sequence[str],
        max_words: int,
    ) -> None:
        self.records, self.features, self.max_words = records, features, max_words
        self.captions = [[vocabulary.encode(words(caption)) for caption in record.captions] for record in records]
        self.relations = torch.tensor([multi_hot(record.captions, relations) for record in records], dtype=torch.bool)

    def __len__(self) -> int:
        return len(self.records)

    def batch(self, photos: Tensor, device: torch.device) -> Batch:
        rows = photos.tolist()
        ids = pad_captions([self.captions[row] for row in rows], self.max_words)
        return Batch(self.features[rows].to(device), ids.to(device), self.relations[photos].to(device))
