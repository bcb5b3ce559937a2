"""F1_all, F1_loc and given-caption accuracy, as defined by Zhou et al., "Grounded Video Description" (2019)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wsgic_lib.data.records import Mention, Reference, ReferenceCaption
from wsgic_lib.grounding.boxes import Box, iou
from wsgic_lib.text.lemmas import lemmas


class Prediction(NamedTuple):
    position: int  # of the token in its caption
    label: str  # its class
    box: Box | None  # None: the word was said but not boxed, which is a miss
    score: float = 0.0
    path: tuple[Box, ...] = ()  # every window that an agent tried


Outcomes = dict[str, list[bool]]  # for each class


def hit(box: Box | None, mention: Mention) -> bool:
    return box is not None and any(iou(box, truth) > 0.5 for truth in (mention.box, *mention.others))


def earliest_mentions(caption: ReferenceCaption) -> dict[str, Mention]:
    """For each class, the mention that a written word of that class is compared with."""
    return {m.label: m for m in sorted(caption.mentions, key=lambda m: m.index, reverse=True)}


def macro_mean(outcomes: Outcomes, classes: int) -> float:
    """The sum of the classes' means, over the number of classes. A class with no outcome adds 0."""
    return 100 * sum(sum(hits) / len(hits) for hits in outcomes.values()) / classes if classes else 0.0


def f1_scores(references: Iterable[Reference], predictions: Mapping[str, Sequence[Prediction]]) -> dict[str, float]:
    """Precision, recall and F1. In `all` a wrong or unsaid word is a miss; `loc` judges only the right words."""
    tally: dict[str, Outcomes] = defaultdict(lambda: defaultdict(list))
    classes = set()

    def count(measure: str, label: str, outcome: bool, in_loc: bool) -> None:
        tally[f"{measure}_all"][label].append(outcome)
        if in_loc:
            tally[f"{measure}_loc"][label].append(outcome)

    for reference in references:
        submitted, said = reference.id in predictions, predictions.get(reference.id, ())
        first_said = {prediction.label: prediction.box for prediction in reversed(said)}
        for caption in reference.captions:  # each reference caption votes on its own
            earliest = earliest_mentions(caption)
            boxed = {mention.index for mention in caption.mentions}
            unboxed = {lemma for i, token in enumerate(caption.tokens) if i not in boxed for lemma in lemmas(token)}
            classes |= set(earliest) if submitted else set()
            for _, label, box, *_ in said:
                if label in earliest:
                    count("precision", label, hit(box, earliest[label]), in_loc=True)
                elif label not in unboxed:  # an invented word
                    count("precision", label, False, in_loc=False)
            for mention in caption.mentions:
                outcome = hit(first_said.get(mention.label), mention)
                count("recall", mention.label, outcome, in_loc=mention.label in first_said or not submitted)

    scores: dict[str, float] = {}
    for mode in ("all", "loc"):
        p, r = (macro_mean(tally[f"{measure}_{mode}"], len(classes)) for measure in ("precision", "recall"))
        scores |= {f"precision_{mode}": p, f"recall_{mode}": r, f"f1_{mode}": 2 * p * r / (p + r) if p + r else 0.0}
    return scores


def given_accuracy(
    references: Iterable[Reference], predictions: Mapping[str, Sequence[Sequence[Prediction]]]
) -> dict[str, float]:
    """For boxes on the reference captions themselves: the mean over classes, and the plain mean over phrases."""
    outcomes: Outcomes = defaultdict(list)
    for reference in references:
        grounded = predictions.get(reference.id, [()] * len(reference.captions))
        for caption, said in zip(reference.captions, grounded, strict=True):
            boxes = {prediction.position: prediction.box for prediction in reversed(said)}
            for mention in caption.mentions:
                outcomes[mention.label].append(hit(boxes.get(mention.index), mention))
    phrases = [outcome for hits in outcomes.values() for outcome in hits]
    return {
        "accuracy": macro_mean(outcomes, len(outcomes)),
        "phrase_accuracy": 100 * sum(phrases) / max(len(phrases), 1),
    }
