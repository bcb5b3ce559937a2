"""A reward, during the search, for naming what the photo shows, and a fine for saying anything twice."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.search import Bonus
from wsgic_lib.text.lexicon import CLOSED
from wsgic_lib.text.vocabulary import END

BEST_NOUNS = 12
PER_WORD = 0.6  # every word lowers a caption's probability, so without this the shortest would win
REPEAT = -4.0
ALIKE = 0.65  # the cosine of "hat" and "cap" is 0.72, and that of "boy" and "girl" 0.54


def echo_table(words: Sequence[str], noun_of: Tensor, noun_vectors: Tensor) -> Tensor:
    """(|Σ|, |Σ|): whether word j would repeat word i. "cap" repeats "hats" and "red" repeats "red"; "a" never does."""
    unit = F.normalize(noun_vectors, dim=-1)
    echoes = F.pad(unit @ unit.T > ALIKE, (0, 1, 0, 1))[:, noun_of][noun_of]
    echoes.diagonal().copy_(torch.tensor([word not in CLOSED for word in words]))
    return echoes


def noun_bonus(logits: Tensor, prior: Tensor, noun_of: Tensor, echoes: Tensor, weight: float) -> Bonus:
    """logits: (B, M), for the first M nouns, and prior: (L,) are log-odds. noun_of: (|Σ|,), a word's noun or else L."""
    M, L = logits.shape[1], len(prior)
    lift = F.logsigmoid(logits) - F.logsigmoid(prior[:M])  # log p(noun | photo) / p(noun)
    gain = (lift - lift.topk(min(BEST_NOUNS, M)).values[:, -1:]).clamp(min=0)  # zero but for the best few
    first_time = weight * F.pad(gain, (0, L + 1 - M))[:, None, noun_of] + PER_WORD  # (B, 1, |Σ|)
    first_time[..., END] = 0

    def bonus(words: Tensor, photos: Tensor) -> Tensor:  # (B, K, t) to (B, K, |Σ|)
        said = F.embedding(words, echoes.view(torch.uint8)).amax(2).bool()  # much faster on bytes than on booleans
        return torch.where(said, PER_WORD + REPEAT, first_time[photos])

    return bonus
