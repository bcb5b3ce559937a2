"""Two checks on captions, since F1 can be raised by listing nouns."""

from collections.abc import Mapping, Sequence
from statistics import mean

from wsgic_lib.text.lemmas import classes_of
from wsgic_lib.text.tokens import words


def wording(
    captions: Sequence[str], references: Sequence[Sequence[str]], classes: Mapping[str, str]
) -> dict[str, float]:
    """Mean lengths in words, and the percentage of class words whose class no reference of that photo has."""
    unmentioned = []
    for caption, truths in zip(captions, references, strict=True):
        mentioned = {label for truth in truths for label in classes_of(words(truth), classes)}
        unmentioned += [label not in mentioned for label in classes_of(words(caption), classes) if label]
    return {
        "length": float(mean(len(words(caption)) for caption in captions)),
        "reference_length": float(mean(len(words(truth)) for truths in references for truth in truths)),
        "unmentioned": 100 * sum(unmentioned) / max(len(unmentioned), 1),
    }
