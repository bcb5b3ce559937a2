"""The exercises of chapters 1 to 3."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wsgic_lib.exercises.exercise import Exercise
from wsgic_lib.grounding.boxes import Box, area, central_box, intersection, iou, union
from wsgic_lib.metrics.grounding import macro_mean


def kept_words(captions: Sequence[Sequence[str]], min_count: int) -> list[str]:
    counts = Counter(word for caption in captions for word in caption)
    return sorted(word for word, count in counts.items() if count >= min_count)


def contrast(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x[y].mean(0) - x[~y].mean(0)


def _shrunk(box: Box) -> Box:
    return box[0], box[1], box[2] - 1, box[3] - 1


def _unclamped_iou(a: Box, b: Box) -> float:
    shared = (min(a[2], b[2]) - max(a[0], b[0]) + 1) * (min(a[3], b[3]) - max(a[1], b[1]) + 1)
    return shared / (area(a) + area(b) - shared)


EXERCISES = {
    "union": Exercise(
        union,
        "The left and top edges are the smallest of their kind, and the other two the largest.",
        [([(0, 0, 4, 4), (2, 3, 9, 5)],), ([(5, 1, 6, 9), (2, 4, 3, 5), (4, 4, 8, 6)],), ([(1, 2, 3, 4)],)],
        {
            "That is where they overlap. Are min and max swapped?": lambda boxes: [
                pick(edge) for pick, edge in zip((max, max, min, min), zip(*boxes, strict=True), strict=True)
            ],
            "Did you take whole corners? Each edge may come from another box.": lambda b: (*min(b)[:2], *max(b)[2:]),
        },
    ),
    "central_box": Exercise(
        central_box,
        "Each margin is half of what is left over. The last pixel of a side of 100 is number 99.",
        [((100, 100), 1.0), ((100, 100), 0.8), ((200, 50), 0.5)],
        {
            "A box includes its edges: is the last pixel width - 1?": lambda size, share: np.add(
                central_box(size, share), (0, 0, 1, 1)
            ),
            "Is the size read as (width, height)?": lambda size, share: central_box(size[::-1], share),
        },
    ),
    "kept_words": Exercise(
        kept_words,
        "collections.Counter counts the words of all the captions at once.",
        [
            ([["a", "dog"], ["a", "cat"]], 2),
            ([["dog", "bites", "dog"], ["a", "cat"], ["a", "hat"]], 2),
            ([["b", "a"]], 1),
        ],
        {
            "Is a word kept when it occurs exactly min_count times?": lambda texts, n: kept_words(texts, n + 1),
            "Does a word that is twice in one caption count twice?": lambda texts, n: kept_words(
                [list(set(t)) for t in texts], n
            ),
        },
    ),
    "contrast": Exercise(
        contrast,
        "x[y] has the rows of the photos with the word, and x[~y] the others.",
        [
            (np.array([[4.0, 1], [0, 1]]), np.array([True, False])),
            (np.array([[4.0, 1], [2, 3], [0, 1], [1, 0], [2, 2]]), np.array([True, True, False, False, False])),
        ],
        {
            "What every photo has should cancel. Did you subtract the other group?": lambda x, y: x[y].mean(0),
            "The groups differ in size. Did you take sums, and not means?": lambda x, y: x[y].sum(0) - x[~y].sum(0),
        },
    ),
    "iou": Exercise(
        iou,
        "The overlap runs from the larger of the left edges to the smaller of the right ones, and may be empty.",
        [
            ((0, 0, 9, 9), (5, 0, 14, 9)),
            ((0, 0, 9, 9), (20, 20, 29, 29)),
            ((0, 0, 9, 4), (2, 1, 3, 2)),
            ((3, 3, 3, 3),) * 2,
        ],
        {
            "A box includes both edges: is its width x2 - x1 + 1?": lambda a, b: iou(_shrunk(a), _shrunk(b)),
            "These boxes are apart. Did two negative sides multiply into an area?": _unclamped_iou,
            "Is the overlap counted twice in the union?": lambda a, b: intersection(a, b) / (area(a) + area(b)),
        },
    ),
    "macro_mean": Exercise(
        macro_mean,
        "Take each class's share of hits first. A class with no entry still counts in the divisor.",
        [({"dog": [True, True, False, True], "ball": [False]}, 2), ({"dog": [True], "cat": [False, True]}, 4), ({}, 3)],
        {
            "That is the mean over words. Does each class weigh the same?": lambda outcomes, _: (
                100 * sum(map(sum, outcomes.values())) / max(sum(map(len, outcomes.values())), 1)
            ),
            "Does a class that was never said add a zero?": lambda outcomes, _: macro_mean(outcomes, len(outcomes)),
            "Is it a percentage?": lambda outcomes, classes: macro_mean(outcomes, classes) / 100,
        },
    ),
}
