"""The nouns that a model predicts of a photo. They come from its training captions, not from any list of classes."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from wsgic_lib.errors import InputError
from wsgic_lib.text.lemmas import class_of, lemmas
from wsgic_lib.text.tagging import tag
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary, most_frequent


def choose_nouns(photos: Iterable[Sequence[str]], vocabulary: Vocabulary, min_photos: int) -> list[str]:
    """Words that are nouns more often than not, in the singular, the most frequent first."""
    balance, used = Counter[str](), []
    for captions in photos:
        tagged = [pair for text in map(words, captions) for pair in zip(text, tag(text), strict=True)]
        for word, part in tagged:
            balance[word] += 1 if part == "NOUN" else -1
        used.append({word for word, part in tagged if part == "NOUN"})
    nouns = {word for word in vocabulary.words if balance[word] > 0}
    singular = {word: next((lemma for lemma in lemmas(word)[1:] if lemma in nouns), word) for word in nouns}
    counts = Counter(noun for found in used for noun in {singular[word] for word in found & nouns})
    if len(chosen := [noun for noun in most_frequent(counts) if counts[noun] >= min_photos]) < 2:
        raise InputError(f"fewer than two nouns are each used for {min_photos} training photos: lower model.noun_count")
    return chosen


def noun_of_each_word(vocabulary: Vocabulary, nouns: Sequence[str]) -> list[int]:
    """For each word id, its noun's place in `nouns`, or len(nouns) if it has none. "dog" and "dogs" share one."""
    places = {noun: place for place, noun in enumerate(nouns)}
    return [places.get(class_of(word, places) or "", len(nouns)) for word in vocabulary.tokens]


def nouns_used(photos: Sequence[Sequence[str]], vocabulary: Vocabulary, nouns: Sequence[str]) -> Tensor:
    """(photos, nouns): true where any of a photo's captions has the noun."""
    noun_of = torch.tensor(noun_of_each_word(vocabulary, nouns))
    used = torch.zeros(len(photos), len(nouns) + 1, dtype=torch.bool)
    for row, captions in zip(used, photos, strict=True):
        row[noun_of[vocabulary.encode(word for caption in captions for word in words(caption))]] = True
    return used[:, :-1]
