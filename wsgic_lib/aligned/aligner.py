"""The part that points: from any phrase's vector to a map over the patches.

A query is a phrase's vector from CLIP's text tower, less that of an average noun.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.aligned.backbone import J
from wsgic_lib.processes import whole_batch


def split(features: Tensor) -> tuple[Tensor, Tensor]:
    """(..., 1 + N, J + D) to the patches from CLIP (..., N, J) and from DINOv2 (..., N, D), of about unit length."""
    return features[..., 1:, :J].float(), F.normalize(features[..., 1:, J:].float(), dim=-1)


def pool(votes: Tensor, temperature: float = 0.15) -> Tensor:
    """A photo's vote from its patches' (..., N): a soft maximum, which says "somewhere"."""
    return ((votes / temperature).softmax(-1) * votes).sum(-1)


class Aligner(nn.Module):
    """Carries a query into DINOv2's space, whose patches follow outlines better than CLIP's but have no names."""

    def __init__(self, dino_width: int) -> None:
        super().__init__()
        self.to_dino = nn.Linear(J, dino_width, bias=False)

    def forward(self, queries: Tensor, dino: Tensor) -> Tensor:
        """queries: (Q, J). dino: (..., N, D). Returns each patch's vote: (..., Q, N)."""
        return (F.normalize(self.to_dino(queries), dim=-1) @ dino.mT).float()

    def loss(self, nouns: Tensor, dino: Tensor, weights: Tensor) -> Tensor:
        """Multiple-instance learning: a noun must pick, from the batch, the photos whose captions use it.

        nouns: (Q, J). weights: (B, Q), zero where the photo's captions do not use the noun. Nothing says which patch.
        """
        picked, weights = (25 * whole_batch(pool(self(nouns, dino)))).log_softmax(0), whole_batch(weights)  # (B, Q)
        return -(picked * weights).sum() / weights.sum().clamp(min=torch.finfo().tiny)
