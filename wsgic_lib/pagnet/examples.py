"""What PAGNet trains on: captions, and which of their words the agent is to find."""

from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from wsgic_lib.errors import InputError
from wsgic_lib.pagnet.teacher import Opinions
from wsgic_lib.text.nouns import things
from wsgic_lib.text.tokens import Token
from wsgic_lib.text.vocabulary import PAD
from wsgic_lib.training.batches import Examples

Things = list[list[list[tuple[int, Token]]]]  # for each photo and each caption, what `things` gives


def mark(found: Things, words: Tensor) -> Tensor:
    """(B, C, T): true for each of `words` that can name a thing."""
    places = [(b, c, t) for b, photo in enumerate(found) for c, caption in enumerate(photo) for t, _ in caption]
    wanted = torch.zeros_like(words, dtype=torch.bool)
    wanted[torch.tensor([p for p in places if p[2] < words.shape[2]], dtype=torch.long).view(-1, 3).unbind(1)] = True
    return wanted & (words != PAD)  # a long caption was cut


class PagnetExamples(Examples):
    practice: list[Path]  # the first photos: those that the agent trains on
    progress = False
    opinions: Opinions | None = None  # of `aligned`, on those photos

    @cached_property
    def things(self) -> Things:
        return [[things(caption) for caption in photo] for photo in self.captions[: len(self.practice)]]

    def nouns(self, photo: int) -> dict[int, str]:
        """The words that name things in a photo's captions, by id. One rare word stands for all that are <unk>."""
        return {
            ids[t]: token.word
            for ids, found in zip(self.ids[photo], self.things[photo], strict=True)
            for t, token in found
        }

    def with_nouns(self, size: int) -> list[Tensor]:
        """Shuffled batches of the practice photos that leave the agent something to find."""
        usable = [any(t < self.max_words for found in photo for t, _ in found) for photo in self.things]
        photos = torch.tensor(usable).nonzero()[:, 0]
        if not len(photos):
            raise InputError(f"no noun is among the first {self.max_words} words of any caption: raise max_words")
        return list(photos[torch.randperm(len(photos))].split(size))

    def wanted(self, photos: Tensor, words: Tensor) -> Tensor:
        return mark([self.things[photo] for photo in photos.tolist()], words)
