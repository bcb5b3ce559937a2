"""A reward, during the search, for naming what the photo shows."""

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.search import Bonus
from wsgic_lib.text.vocabulary import END

PAID_NOUNS = 12
PER_WORD = 0.6  # every word lowers a caption's probability, so without this the shortest would win
REPEAT = -4.0


def noun_bonus(logits: Tensor, prior: Tensor, noun_of: Tensor, weight: float) -> Bonus:
    """logits: (B, L) and prior: (L,) are log-odds. noun_of: (|Σ|,), each word's noun, or L if it is none."""
    lift = F.logsigmoid(logits) - F.logsigmoid(prior)  # log p(noun | photo) / p(noun)
    gain = (lift - lift.topk(min(PAID_NOUNS, len(prior))).values[:, -1:]).clamp(min=0)  # zero but for the best few

    def bonus(words: Tensor) -> Tensor:
        said = words.new_zeros(*words.shape[:2], len(prior) + 1, dtype=torch.bool).scatter_(2, noun_of[words], True)
        by_noun = torch.where(said[..., :-1], REPEAT, weight * gain[:, None])  # (B, K, L)
        scores = F.pad(by_noun, (0, 1))[..., noun_of] + PER_WORD  # (B, K, |Σ|)
        scores[..., END] = 0
        return scores

    return bonus
