"""PAGNet's metric (Song et al., Sec. 4.2): average precision for each of Flickr30k Entities' eight types."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from wsgic_lib.data.records import Reference
from wsgic_lib.grounding.boxes import iou
from wsgic_lib.metrics.grounding import Prediction, earliest_mentions
from wsgic_lib.metrics.relations import average_precision

TYPES = ("people", "bodyparts", "animals", "clothing", "instruments", "vehicles", "scene", "other")


def detection_ap(outcomes: Sequence[tuple[float, bool]]) -> float:
    """From each word's score and whether its box is right. Every word has a true box, so every miss costs recall."""
    scores, right = map(np.array, zip(*outcomes, strict=True))
    return 100 * average_precision(scores, right) * float(right.mean()) if right.any() else 0.0


def average_precisions(
    references: Sequence[Reference], written: Sequence[Sequence[Prediction]], any_window: bool = False
) -> dict[str, float]:
    """Over the nouns that a written caption shares with each reference. "mAP" is the mean of the types that occur.

    With `any_window`, the paper's reading, a word is right if any window on the agent's path was.
    """
    outcomes = defaultdict(list)
    for reference, said in zip(references, written, strict=True):
        for caption in reference.captions:
            earliest = earliest_mentions(caption)
            for word in said:
                if mention := earliest.get(word.label):
                    boxes = (word.box, *word.path) if any_window else (word.box,)
                    right = any(box is not None and iou(box, mention.box) >= 0.5 for box in boxes)
                    for kind in mention.types:
                        outcomes[kind].append((word.score, right))
    scores = {kind: detection_ap(outcomes[kind]) for kind in TYPES if kind in outcomes}
    return scores | {"mAP": fmean(scores.values())} if scores else {}
