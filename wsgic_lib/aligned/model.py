"""The writer and the aligner, trained side by side."""

from torch import Tensor, zeros

from wsgic_lib.aligned.aligner import Aligner, split
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.aligned.writer import Writer
from wsgic_lib.network import Batch


class Aligned(Writer):
    average_noun: Tensor  # (J,)
    smallness: Tensor  # (J,), the direction from the names of large things to those of small ones

    def __init__(self, settings: AlignedSettings, feature_width: int, words: int, nouns: int) -> None:
        super().__init__(settings, feature_width, words, nouns)
        self.aligner = Aligner(feature_width - J)
        self.register_buffer("average_noun", zeros(J))
        self.register_buffer("smallness", zeros(J))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses = super().losses(batch)
        if batch.features.shape[1] > 1:  # imagined photos have no patches
            used = batch.labels.any(0)
            weights = batch.labels[:, used] * (-self.noun_prior[used] / 2).exp()  # a rare noun counts more
            losses["mil"] = self.aligner.loss(self.noun_vectors[used], split(batch.features)[1], weights)
        return losses
