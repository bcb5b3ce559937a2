"""The writer and the aligner, trained side by side."""

import torch
from torch import Tensor, zeros

from wsgic_lib.aligned.aligner import Aligner, split
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.aligned.writer import Memory, Writer
from wsgic_lib.network import Batch


class Aligned(Writer):
    average_noun: Tensor  # (J,)
    smallness: Tensor  # (J,), the direction from the names of large things to those of small ones
    usual_peak: Tensor  # (L,), the mean of `peaks` over training photos

    def __init__(self, settings: AlignedSettings, feature_width: int, words: int, nouns: int) -> None:
        super().__init__(settings, feature_width, words, nouns)
        self.aligner = Aligner(feature_width - J)
        self.register_buffer("average_noun", zeros(J))
        self.register_buffer("smallness", zeros(J))
        self.register_buffer("usual_peak", zeros(nouns))

    def peaks(self, features: Tensor) -> Tensor:
        """(B, L): CLIP's vote for each noun, in the patch where it is highest."""
        return torch.stack([(self.noun_vectors @ patches.float().T).amax(-1) for patches in features[:, 1:, :J]])

    def likely_nouns(self, features: Tensor, memory: Memory) -> Tensor:
        """Log-odds (B, L). A summary overlooks small things, so the patches have a say too.

        The three numbers are a logistic regression's, fitted to the nouns of the validation captions.
        """
        from_summary, from_patches = memory.noun_logits - self.noun_prior, self.peaks(features) - self.usual_peak
        return self.noun_prior + 0.78 * from_summary + 14 * from_patches - 0.15

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses = super().losses(batch)
        if batch.features.shape[1] > 1:  # imagined photos have no patches
            used = batch.labels.any(0)
            weights = batch.labels[:, used] * (-self.noun_prior[used] / 2).exp()  # a rare noun counts more
            losses["mil"] = self.aligner.loss(self.noun_vectors[used], split(batch.features)[1], weights)
        return losses
