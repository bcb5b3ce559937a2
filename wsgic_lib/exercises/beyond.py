"""The exercises of chapters 14 to 16."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from wsgic_lib.aligned.aligner import pool
from wsgic_lib.aligned.maps import smooth
from wsgic_lib.exercises.compare import floats
from wsgic_lib.exercises.exercise import Exercise
from wsgic_lib.grounding.boxes import Box, area, intersection, iou


def covered_and_pure(box: Box, truth: Box) -> tuple[float, float]:
    shared = intersection(box, truth)
    return shared / area(truth), shared / area(box)


def wrong_words(said: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    mentioned = {word for reference in references for word in reference}
    return sum(word not in mentioned for word in said) / len(said)


def share_unknown(bias: Tensor, unknown: int, new: int) -> Tensor:
    return torch.cat([bias, (bias[unknown] - math.log(new)).repeat(new)])


def whole_batch_loss(means: Sequence[float], counts: Sequence[int]) -> float:
    return sum(mean * count for mean, count in zip(means, counts, strict=True)) / sum(counts)


_LIKENESS = floats([[1, 0.9, 0], [0.9, 1, 0.5], [0, 0.5, 1]])

EXERCISES = {
    "smooth": Exercise(
        smooth,
        "Row i of softmax(likeness / temperature) has the weights that patch i gives to all the patches.",
        [(floats([[1, 0, 0]]), _LIKENESS, 1.0), (floats([[1, 0, 0], [0, 2, 1]]), _LIKENESS, 0.2)],
        {
            "Each patch gave its vote away. Should it take a mean of others'?": lambda v, like, t: (
                v @ (like / t).softmax(-1)
            ),
            "Is the likeness divided by the temperature?": lambda v, like, t: smooth(v, like, 1 / t),
        },
    ),
    "pool": Exercise(
        pool,
        "The softmax of votes / temperature gives the weights. What they weigh is the votes themselves.",
        [(floats([0, 1]), 1.0), (floats([[0, 0.5, 0.2], [0.3, 0.3, 0.3]]), 0.15)],
        {
            "That is the hard maximum, which teaches one patch alone.": lambda votes, t: votes.amax(-1),
            "Are the weights applied to the votes as they came?": lambda votes, t: pool(votes / t, 1),
        },
    ),
    "covered_and_pure": Exercise(
        covered_and_pure,
        "Both have the shared area on top. A box includes its edges.",
        [((0, 0, 9, 9), (0, 0, 4, 9)), ((0, 0, 3, 3), (2, 2, 9, 9)), ((0, 0, 1, 1), (5, 5, 6, 6))],
        {
            "Are the two swapped? Covered is a share of the true box.": lambda box, truth: covered_and_pure(truth, box),
            "That is the IoU. Each has a divisor of its own.": lambda box, truth: [iou(box, truth)] * 2,
        },
    ),
    "wrong_words": Exercise(
        wrong_words,
        "Put all the references' words in one set.",
        [(["dog", "hat", "cat"], [["dog", "hat"]]), (["dog", "ball", "cat", "cat"], [["dog"], ["ball", "grass"]])],
        {
            "Is one reference enough to make a word right?": lambda said, references: wrong_words(said, references[:1]),
            "That is the share of right words.": lambda said, references: 1 - wrong_words(said, references),
        },
    ),
    "share_unknown": Exercise(
        share_unknown,
        "To divide a probability by n, subtract log n from its logit.",
        [(floats([0, 2]), 1, 1), (floats([1, 3, 0]), 1, 4)],
        {
            "Each new word has all of <unk>'s odds. Should they share them?": lambda b, u, n: torch.cat(
                [b, b[u].repeat(n)]
            ),
            "These are logits: dividing one does not divide its odds.": lambda b, u, n: torch.cat(
                [b, (b[u] / n).repeat(n)]
            ),
        },
    ),
    "whole_batch_loss": Exercise(
        whole_batch_loss,
        "Turn each mean back into a sum.",
        [([2.0, 4.0], [5, 5]), ([2.0, 4.0], [3, 5]), ([1.0, 0.0, 7.0], [1, 2, 1])],
        {
            "Does every caption weigh the same, whichever GPU has it?": lambda means, _: sum(means) / len(means),
            "That is the sum. Did you divide by the number of captions?": lambda m, n: whole_batch_loss(m, n) * sum(n),
        },
    ),
}
