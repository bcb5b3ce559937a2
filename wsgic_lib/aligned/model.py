"""The writer and the aligner, trained side by side."""

import torch
from torch import Tensor

from wsgic_lib.aligned.aligner import Aligner, pool, split
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.aligned.writer import Memory, Writer
from wsgic_lib.network import Batch
from wsgic_lib.processes import whole_batch


class Aligned(Writer):
    average_noun: Tensor  # (J,)
    smallness: Tensor  # (J,), the direction from the names of large things to those of small ones
    usual_vote: Tensor  # (M,), the mean of `patch_votes` over training photos

    def __init__(self, settings: AlignedSettings, feature_width: int, words: int, nouns: int) -> None:
        super().__init__(settings, feature_width, words, nouns)
        self.aligner = Aligner(feature_width - J)
        self.register_buffer("average_noun", torch.zeros(J))
        self.register_buffer("smallness", torch.zeros(J))
        self.register_buffer("usual_vote", torch.zeros(min(nouns, settings.paid_nouns)))

    def patch_votes(self, features: Tensor) -> Tensor:
        """(B, M): for each of the M most frequent nouns, what CLIP's best patch and the aligner's say of it."""
        nouns, parts = self.noun_vectors[: len(self.usual_vote)], map(split, features.split(8))  # (8, M, N) at a time
        return torch.cat(
            [10.6 * (nouns @ clip.mT).amax(-1) + 5.9 * pool(self.aligner(nouns, dino)) for clip, dino in parts]
        )

    def likely_nouns(self, features: Tensor, memory: Memory) -> Tensor:
        """Log-odds (B, M). A summary overlooks small things, so the patches have a say too.

        The numbers here and above are a logistic regression's, fitted to the nouns of the validation captions.
        """
        from_summary = (0.66 * memory.noun_logits + 0.34 * self.noun_prior)[:, : len(self.usual_vote)]
        return from_summary + self.patch_votes(features) - self.usual_vote - 0.25

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses = super().losses(batch)
        if batch.features.shape[1] > 1:  # imagined photos have no patches
            used = whole_batch(batch.labels).any(0)
            weights = batch.labels[:, used] * (-self.noun_prior[used] / 2).exp()  # a rare noun counts more
            losses["mil"] = self.aligner.loss(self.noun_vectors[used], split(batch.features)[1], weights)
        return losses
