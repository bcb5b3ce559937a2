"""The paper's similarity τ: a cosine, in the space where regions and words agree most (Hotelling, 1936)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def whitener(covariance: Tensor, ridge: float) -> Tensor:
    """Σ^(-1/2). The ridge, a share of the mean variance, keeps directions with almost none from being blown up."""
    values, vectors = torch.linalg.eigh(covariance)
    return vectors * (values.clamp(min=0) + ridge * values.mean() + 1e-12).rsqrt() @ vectors.T


class CCA(nn.Module):
    region_mean: Tensor
    word_mean: Tensor
    from_region: Tensor  # (C, k)
    from_word: Tensor  # (E, k)

    def __init__(self, channels: int, word_width: int, directions: int = 32) -> None:
        super().__init__()
        for side, width in {"region": channels, "word": word_width}.items():
            self.register_buffer(f"{side}_mean", torch.zeros(width))
            self.register_buffer(f"from_{side}", torch.zeros(width, min(directions, channels, word_width)))

    def fit(self, b: Tensor, y: Tensor, ridge: float = 0.01) -> None:
        """From pairs: b (n, C) and y (n, E). With no boxes to be had, b is a whole photo and y a noun said of it."""
        self.region_mean[:], self.word_mean[:] = b.mean(0), y.mean(0)
        b, y = b - self.region_mean, y - self.word_mean
        white_b, white_y = whitener(b.T @ b / len(b), ridge), whitener(y.T @ y / len(y), ridge)
        left, correlations, right = torch.linalg.svd(white_b @ (b.T @ y / len(b)) @ white_y, full_matrices=False)
        k = self.from_word.shape[1]  # each direction counts by how well the two sides agree along it
        self.from_region[:] = (white_b @ left * correlations)[:, :k]
        self.from_word[:] = (white_y @ right.T * correlations)[:, :k]

    def forward(self, b: Tensor, y: Tensor) -> Tensor:
        """τ(b, y), from -1 to 1."""
        return F.cosine_similarity((b - self.region_mean) @ self.from_region, (y - self.word_mean) @ self.from_word, -1)
