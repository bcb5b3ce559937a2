"""Relation labels: the verbs and prepositions of a photo's captions (Cai et al., Section III-A2)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nltk import RegexpParser

from wsgic_lib.text.tagging import tag
from wsgic_lib.text.tokens import tokenize
from wsgic_lib.text.vocabulary import most_frequent

# A verb with the prepositions that follow it ("playing with"), or prepositions alone ("in front of").
_CHUNKER = RegexpParser("RELATION: {<VERB><PREP>*|<PREP>+}")


def relations_in(caption: str) -> list[str]:
    """In reading order, and in the caption's own form: "standing on", not "stand on"."""
    words = [token.word for token in tokenize(caption)]
    if not words:
        return []
    tree = _CHUNKER.parse(list(zip(words, tag(words), strict=True)))
    return [" ".join(word for word, _ in chunk) for chunk in tree.subtrees(lambda t: t.label() == "RELATION")]


@dataclass(frozen=True)
class RelationLabels:
    """The N_c most frequent relations of a set of photos."""

    counts: dict[str, int]  # how often each occurs in the captions, most frequent first
    coverage: float  # percentage of the photos that have at least one of them

    @classmethod
    def select(cls, photos: Iterable[Sequence[str]], top: int = 72) -> "RelationLabels":
        """`photos` gives each photo's captions."""
        found = [[relation for caption in captions for relation in relations_in(caption)] for captions in photos]
        counts = Counter(relation for relations in found for relation in relations)
        chosen = {relation: counts[relation] for relation in most_frequent(counts)[:top]}
        covered = sum(any(relation in chosen for relation in relations) for relations in found)
        return cls(chosen, 100 * covered / max(len(found), 1))


def multi_hot(captions: Iterable[str], labels: Sequence[str]) -> list[bool]:
    """z of Eq. 9: for each label, whether any caption of the photo has it."""
    found = {relation for caption in captions for relation in relations_in(caption)}
    return [label in found for label in labels]
