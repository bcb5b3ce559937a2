"""References from boxes that are labelled with a class, and not tied to a caption's phrase."""

from collections.abc import Mapping, Sequence

from wsgic_lib.data.records import Mention, ReferenceCaption
from wsgic_lib.grounding.boxes import Box, union
from wsgic_lib.text.lemmas import classes_of
from wsgic_lib.text.tokens import tokenize


def reference_caption(caption: str, boxes: Mapping[str, Sequence[Box]], classes: Mapping[str, str]) -> ReferenceCaption:
    """Nothing says which instance a word means. Any one is right, as is their union."""
    tokens = tokenize(caption)
    labels = classes_of([token.word for token in tokens], classes)
    mentions = [
        Mention(index, label, union(boxes[label]), tuple(boxes[label]))
        for index, label in enumerate(labels)
        if label and label in boxes
    ]
    said = tuple(label or token.word for label, token in zip(labels, tokens, strict=True))  # no synonyms
    return ReferenceCaption(said, tuple(mentions))
