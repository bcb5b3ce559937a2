"""Module III's MIL classifier (Song et al., Eq. 15): it learns what is in a box from what is said of a photo."""

from torch import Tensor, nn

from wsgic_lib.network import label_loss


class MIL(nn.Sequential):
    """From boxes' pooled features (n, C) to the probability of each of K nouns (n, K)."""

    def __init__(self, channels: int, width: int, nouns: int) -> None:
        first, second = nn.Linear(channels, width), nn.Linear(width, width)
        super().__init__(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(width, nouns), nn.Softmax(-1))


def mil_loss(instances: Tensor, photo: Tensor, labels: Tensor) -> Tensor:
    """Eq. 15. instances: (n, K), each from photo[i]. labels: (B, K), 1 where the photo's caption has the noun.

    A photo is a bag of boxes. It shows a noun if any one of them does, so its score is their maximum.
    """
    p = labels.new_zeros(labels.shape).scatter_reduce(0, photo[:, None].expand_as(instances), instances.float(), "amax")
    return label_loss(p.logit(eps=1e-6), labels)
