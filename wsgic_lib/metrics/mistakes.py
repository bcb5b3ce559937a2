"""What kind of mistake each word is, and whether captions take sides on gender."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from wsgic_lib.data.records import Mention, Reference
from wsgic_lib.grounding.boxes import Box, Size, area, intersection, iou
from wsgic_lib.metrics.grounding import Prediction, hit
from wsgic_lib.text.lemmas import lemmas
from wsgic_lib.text.tokens import words

KINDS = ("right", "wrong word", "wrong thing", "part only", "too large")
SIZES = {"under 5%": 0.05, "5% to 25%": 0.25, "over 25%": float("inf")}  # of the photo's area
GENDERED = {"female": {"woman", "girl", "lady"}, "male": {"man", "boy", "guy"}}


def box_mistake(box: Box | None, mention: Mention) -> str:
    if box is None or hit(box, mention):
        return "right" if box else "wrong thing"
    shared = intersection(box, mention.box)
    covered, pure = shared / area(mention.box), shared / area(box)  # how much of the thing, and of the box, is shared
    if max(covered, pure) < 0.5:
        return "wrong thing"
    return "too large" if covered > pure else "part only"


def written_mistake(said: Prediction, reference: Reference) -> str | None:
    """Against the kindest reference. None for a word that a reference has, but with no box to judge it by."""
    mentions = [m for caption in reference.captions for m in caption.mentions if m.label == said.label]
    if mentions:
        return box_mistake(said.box, max(mentions, key=lambda m: iou(said.box or m.box, m.box)))
    return None if any(said.label in lemmas(token) for c in reference.captions for token in c.tokens) else "wrong word"


def size_class(box: Box, frame: Size) -> str:
    return next(name for name, most in SIZES.items() if area(box) < most * frame[0] * frame[1])


def given_mistakes(
    references: Iterable[Reference], given: Iterable[Sequence[Sequence[Prediction]]]
) -> dict[str, Counter[str]]:
    """For the reference captions' own phrases: the kinds of mistake, for each size and each type of thing."""
    groups: dict[str, Counter[str]] = defaultdict(Counter, {name: Counter() for name in SIZES})
    for reference, grounded in zip(references, given, strict=True):
        for caption, said in zip(reference.captions, grounded, strict=True):
            boxes = {p.position: p.box for p in said}
            for mention in caption.mentions:
                for group in (size_class(mention.box, reference.size), *mention.types):
                    groups[group][box_mistake(boxes.get(mention.index), mention)] += 1
    return dict(groups)


def gender(captions: Iterable[str]) -> str:
    """Which gendered words these captions use: "female", "male", "both" or "neither". It says nothing of the people."""
    used = {lemma for caption in captions for word in words(caption) for lemma in lemmas(word)}
    found = [name for name, nouns in GENDERED.items() if used & nouns]
    return "both" if len(found) == 2 else found[0] if found else "neither"
