"""What PAGNet's beam search adds to the words' log-probabilities. The paper does not say how it searches."""

import torch
from torch import Tensor

from wsgic_lib.search import Bonus
from wsgic_lib.text.vocabulary import END

REPEAT_FINE = 2.0
FREQUENT = 100  # a word before this id may be said twice, unless it is a noun


def length_bonus(noun_of: Tensor, nouns: int, pay: float) -> Bonus:
    """A beam favours short captions, so each word is paid. Repeats would earn that cheaply: they are fined."""
    ids = torch.arange(len(noun_of), device=noun_of.device)
    is_noun = noun_of < nouns
    meaning = torch.where(is_noun, noun_of, nouns + ids)  # "dog" and "dogs" have one
    wages, fines = pay * (ids != END), REPEAT_FINE * (is_noun | (ids >= FREQUENT))

    def bonus(words: Tensor, photos: Tensor) -> Tensor:
        said = wages.new_zeros(*words.shape[:2], nouns + len(ids)).scatter_(2, meaning[words], 1)
        return wages - fines * said[..., meaning]

    return bonus
