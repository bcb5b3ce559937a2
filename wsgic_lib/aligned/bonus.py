"""A reward, during the search, for naming what the photo shows.

A decoder that takes the likeliest words says "a man is standing on a rock" of half the world. The bonus pays for a noun
by how much likelier this photo makes it, once.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.search import Bonus
from wsgic_lib.text.vocabulary import END

P = dict(top=12, word=0.3, repeat=2.0, prior=1.0, cap=9.0)


def noun_bonus(logits: Tensor, prior: Tensor, noun_of: Tensor, weight: float) -> Bonus:
    lift = F.logsigmoid(logits) - P["prior"] * F.logsigmoid(prior)  # (B, L)
    gain = (lift - lift.topk(min(P["top"], lift.shape[1])).values[:, -1:]).clamp(min=0, max=P["cap"])

    def bonus(words: Tensor) -> Tensor:
        said = torch.zeros(*words.shape[:2], len(prior) + 1, dtype=torch.bool).scatter_(2, noun_of[words], True)
        by_noun = torch.where(said[..., :-1], -P["repeat"], weight * gain[:, None])
        scores = F.pad(by_noun, (0, 1))[..., noun_of] + P["word"]
        scores[..., END] = 0
        return scores

    return bonus
