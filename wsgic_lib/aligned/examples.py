"""What `aligned` trains on: batches of real photos, and batches of imagined ones."""

import torch
from torch import Tensor

from wsgic_lib.aligned.imagine import describe, predict
from wsgic_lib.training.batches import Examples


class WithImagined(Examples):
    """The real photos come first. Those after them have captions only."""

    def imagine(self, word_vectors: Tensor, count: int) -> None:
        """From now on an epoch has `count` imagined photos besides the real ones."""
        photos = self.features.summaries().float()
        self.predicted, self.count = predict(describe(self.ids, word_vectors), photos), count
        self.unexplained = photos - self.predicted[: len(photos)]

    def shuffled(self, size: int) -> list[Tensor]:
        real = len(self.features)
        imagined = real + torch.randperm(len(self) - real)[: self.count]
        batches = [*torch.randperm(real).split(size), *imagined.split(size)]
        return [batches[n] for n in torch.randperm(len(batches))]

    def features_of(self, photos: Tensor) -> Tensor:
        if photos[0] < len(self.features):
            return super().features_of(photos)
        noise = self.unexplained[torch.randint(len(self.unexplained), photos.shape)]
        return (self.predicted[photos] + noise)[:, None]  # (B, 1, D)
