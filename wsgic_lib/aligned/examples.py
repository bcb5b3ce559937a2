"""What `aligned` trains on: batches of real photos, and batches of imagined ones."""

from functools import cached_property

import torch
from torch import Tensor

from wsgic_lib.aligned.agreement import agreement
from wsgic_lib.aligned.imagine import describe, predict
from wsgic_lib.network import Batch
from wsgic_lib.training.batches import Examples


class AlignedExamples(Examples):
    """The real photos come first. Any after them have captions only."""

    imagined = 0
    asked = 0.9  # the agreement that the writer will be asked for

    def imagine(self, word_vectors: Tensor, count: int) -> None:
        """From now on an epoch has up to `count` imagined photos besides the real ones."""
        photos = self.features.summaries().float()
        self.predicted, self.imagined = predict(describe(self.ids, word_vectors), photos), count
        self.unexplained = photos - self.predicted[: len(photos)]

    def shuffled(self, size: int) -> list[Tensor]:
        real = len(self.features)
        self.donors = torch.randint(real, (len(self),))  # the real photo that lends each imagined one its noise
        imagined = real + torch.randperm(len(self) - real)[: self.imagined]
        batches = [photos for photos in (*torch.randperm(real).split(size), *imagined.split(size)) if len(photos)]
        return [batches[n] for n in torch.randperm(len(batches))]

    def features_of(self, photos: Tensor) -> Tensor:
        if photos[0] < len(self.features):
            return super().features_of(photos)
        return (self.predicted[photos] + self.unexplained[self.donors[photos]])[:, None]  # (B, 1, D)

    def batch(self, photos: Tensor, device: torch.device) -> Batch:
        batch = super().batch(photos, device)
        return batch._replace(agreement=self._agreement[photos, : batch.words.shape[1]].to(device))

    @cached_property
    def _agreement(self) -> Tensor:
        """A photo's only caption has no others to agree with. It is then the very kind that is wanted."""
        alone = torch.tensor([len(captions) == 1 for captions in self.ids])
        return agreement(self.ids).masked_fill(alone[:, None], self.asked)
