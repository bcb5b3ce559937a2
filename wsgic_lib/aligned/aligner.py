"""The part that points: from any phrase's vector to a map over the patches.

A query is a phrase's vector from CLIP's text tower, less that of an average noun.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.aligned.backbone import J


def split(features: Tensor) -> tuple[Tensor, Tensor]:
    """(B, 1 + N, J + D) to the patches' vectors from CLIP (B, N, J) and from DINOv2 (B, N, D), of about unit length."""
    return features[:, 1:, :J], F.normalize(features[:, 1:, J:].float(), dim=-1)


def smooth(votes: Tensor, dino: Tensor, temperature: float) -> Tensor:
    """Each patch takes the mean vote (B, Q, N) of the patches that look like it."""
    alike = (dino @ dino.mT / temperature).softmax(-1)  # (B, N, N); a row sums to one
    return votes @ alike.mT


def pool(votes: Tensor, temperature: float = 0.15) -> Tensor:
    """A photo's vote from its patches' (..., N): a soft maximum, which says "somewhere"."""
    return ((votes / temperature).softmax(-1) * votes).sum(-1)


class Aligner(nn.Module):
    """Carries a query into DINOv2's space, whose patches follow outlines better than CLIP's but have no names."""

    def __init__(self, dino_width: int) -> None:
        super().__init__()
        self.to_dino = nn.Linear(J, dino_width, bias=False)

    def forward(self, queries: Tensor, dino: Tensor) -> Tensor:
        """queries: (B, Q, J), or (Q, J) for all photos. Returns each patch's vote: (B, Q, N)."""
        return (F.normalize(self.to_dino(queries), dim=-1) @ dino.mT).float()

    def loss(self, nouns: Tensor, dino: Tensor, weights: Tensor) -> Tensor:
        """Multiple-instance learning: a noun must pick, from the batch, the photos whose captions use it.

        nouns: (Q, J). weights: (B, Q), zero where the photo's captions do not use the noun. Nothing says which patch.
        """
        picked = (25 * pool(self(nouns, dino))).log_softmax(0)  # (B, Q)
        return -(picked * weights).sum() / weights.sum().clamp(min=torch.finfo().tiny)
