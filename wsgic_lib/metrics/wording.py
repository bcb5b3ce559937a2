"""Checks on captions, since F1 can be raised by listing nouns, and CIDEr by stopping in mid-phrase."""

from collections.abc import Mapping, Sequence
from statistics import mean

from wsgic_lib.text.lemmas import classes_of
from wsgic_lib.text.tokens import words

LOOSE_ENDS = {"a", "an", "the", "and", "with", "of", "in", "on", "at", "to", "for", "is", "are"}


def wording(
    captions: Sequence[str], references: Sequence[Sequence[str]], classes: Mapping[str, str]
) -> dict[str, float]:
    """Mean lengths in words; the percentage of class words that no reference has; and of captions left unfinished."""
    last = [word for caption in captions for word in words(caption)[-1:]]
    unmentioned = []
    for caption, truths in zip(captions, references, strict=True):
        mentioned = {label for truth in truths for label in classes_of(words(truth), classes)}
        unmentioned += [label not in mentioned for label in classes_of(words(caption), classes) if label]
    return {
        "length": float(mean(len(words(caption)) for caption in captions)),
        "reference_length": float(mean(len(words(truth)) for truths in references for truth in truths)),
        "unmentioned": 100 * sum(unmentioned) / max(len(unmentioned), 1),
        "ends_in_a_or_with": 100 * sum(word in ("a", "with") for word in last) / len(captions),
        "unfinished": 100 * sum(word in LOOSE_ENDS for word in last) / len(captions),
    }
