"""What PAGNet's beam search adds to the words' log-probabilities. The paper does not say how it searches."""

import torch
from torch import Tensor

from wsgic_lib.search import Bonus
from wsgic_lib.text.vocabulary import END

REPEAT_FINE = 2.0


def length_bonus(noun_of: Tensor, nouns: int, pay: float) -> Bonus:
    """A beam favours short captions, so each word is paid a little. A noun said twice would earn that too cheaply."""
    wages = pay * (torch.arange(len(noun_of), device=noun_of.device) != END)

    def bonus(words: Tensor) -> Tensor:
        said = wages.new_zeros(*words.shape[:2], nouns + 1).scatter_(2, noun_of[words], 1)  # (B, K, nouns + 1)
        said[..., nouns] = 0  # the place of every word that is no noun
        return wages - REPEAT_FINE * said[..., noun_of]

    return bonus
