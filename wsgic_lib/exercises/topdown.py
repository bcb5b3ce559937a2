"""The exercises of chapters 4 to 10."""

import math
from collections.abc import Sequence
from statistics import pvariance, stdev, variance

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.aligned.maps import unit_range
from wsgic_lib.exercises.compare import floats
from wsgic_lib.exercises.exercise import Exercise
from wsgic_lib.grounding.boxes import Box
from wsgic_lib.metrics.relations import average_precision
from wsgic_lib.network import label_loss, shift
from wsgic_lib.text.vocabulary import START
from wsgic_lib.topdown.rgm import attend
from wsgic_lib.training.self_critical import mean_of_others, policy_loss


def patchify(image: Tensor, side: int) -> Tensor:
    rows = image.unflatten(0, (-1, side)).unflatten(2, (-1, side))  # (H / side, side, W / side, side)
    return rows.transpose(1, 2).reshape(-1, side * side)


def self_attention(x: Tensor) -> Tensor:
    return x + (x @ x.T / math.sqrt(x.shape[1])).softmax(-1) @ x


def word_map(u: Tensor, keys: Tensor) -> Tensor:
    return attend(u, keys)[..., 2:].sum(0)


def largest_region(mask: np.ndarray) -> Box:
    regions, _ = ndimage.label(mask, structure=np.ones((3, 3)))
    y, x = np.nonzero(regions == np.bincount(regions[mask]).argmax())
    return x.min(), y.min(), x.max(), y.max()


def beam_step(totals: Tensor, log_p: Tensor) -> tuple[Tensor, Tensor]:
    chosen = (totals[:, None] + log_p).flatten().topk(len(totals)).indices
    return chosen // log_p.shape[1], chosen % log_p.shape[1]


def gap_in_errors(a: Sequence[float], b: Sequence[float]) -> float:
    error = math.sqrt(variance(a) / len(a) + variance(b) / len(b))
    return (sum(a) / len(a) - sum(b) / len(b)) / error


def seeds_needed(sigma: float, gap: float) -> int:
    return math.ceil(8 * (sigma / gap) ** 2)  # from gap >= 2 σ √(2 / n)


_U = floats([[[2, 0], [0, 1]], [[1, 1], [0, 0]]])
_KEYS = floats([[[1, 0], [0, 0], [2, 0], [0, 1]], [[0, 0], [1, 1], [0, 1], [1, 0]]])
_MASK = np.array([[1, 0, 0, 0, 0], [0, 0, 1, 1, 1], [0, 0, 0, 1, 0]], bool)

EXERCISES = {
    "label_loss": Exercise(
        label_loss,
        "p = sigmoid(logit). Add up a photo's labels, and then take the mean of the photos.",
        [(floats([[2, -1]]), floats([[1, 0]])), (floats([[0, 1, 2], [3, -1, 0]]), floats([[1, 0, 1], [0, 0, 1]]))],
        {
            "Is the term for z = 0 there?": lambda x, z: -(z * F.logsigmoid(x)).sum(1).mean(),
            "Are the labels summed? That is their mean.": F.binary_cross_entropy_with_logits,
            "Did you take the mean over photos?": lambda x, z: len(x) * label_loss(x, z),
        },
    ),
    "average_precision": Exercise(
        average_precision,
        "Sort by falling score. At each true item, ask what share of the list so far is true.",
        [
            (np.array([0.9, 0.8, 0.7]), np.array([True, False, True])),
            (np.array([0.1, 0.4, 0.9, 0.6]), np.array([True, True, False, False])),
        ],
        {
            "Is the highest score first?": lambda scores, truth: average_precision(-scores, truth),
            "Is the mean over the true items alone?": lambda scores, truth: np.mean(
                truth[np.argsort(-scores)].cumsum() / np.arange(1, len(truth) + 1)
            ),
        },
    ),
    "patchify": Exercise(
        patchify,
        "View the image as (H / side, side, W / side, side), and bring the two axes of size `side` together.",
        [(torch.arange(8.0).view(2, 4), 2), (torch.arange(24.0).view(4, 6), 2)],
        {
            "Those are strips. A plain reshape does not cut squares.": lambda image, side: image.reshape(
                -1, side * side
            ),
            "Do the patches go along a row first?": lambda image, side: (
                patchify(image, side).unflatten(0, (len(image) // side, -1)).transpose(0, 1).flatten(0, 1)
            ),
        },
    ),
    "self_attention": Exercise(
        self_attention,
        "x @ x.T has every pair's score. Each row of weights must sum to one.",
        [(floats([[1, 0], [0, 2]]),), (floats([[1, 2, 0], [0, 1, 1]]),)],
        {
            "Is what was read added to x?": lambda x: self_attention(x) - x,
            "Are the scores divided by √D?": lambda x: x + (x @ x.T).softmax(-1) @ x,
            "Is the softmax along the last axis?": lambda x: x + (x @ x.T / x.shape[1] ** 0.5).softmax(0) @ x,
        },
    ),
    "attend": Exercise(
        attend,
        "keys.mT swaps the last two axes, whatever comes before them.",
        [(_U[0], _KEYS[0]), (_U, _KEYS)],
        {
            "Are the scores divided by √d?": lambda u, keys: (u @ keys.mT).softmax(-1),
            "Your columns sum to one, and your rows do not: which axis has the keys?": lambda u, keys: (
                u @ keys.mT / keys.shape[-1] ** 0.5
            ).softmax(-2),
        },
    ),
    "word_map": Exercise(
        word_map,
        "[REL] and [CLS] are the first two keys. They take their share of the softmax, and are dropped after it.",
        [(_U[:1], _KEYS[:1]), (_U, _KEYS)],
        {
            "Each head's row sums to one: were [REL] and [CLS] dropped before the softmax?": lambda u, keys: attend(
                u, keys[:, 2:]
            ).sum(0),
            "Are the heads summed? That is their mean.": lambda u, keys: word_map(u, keys) / len(u),
            "Did you drop the last two keys? The tokens come first.": lambda u, keys: attend(u, keys)[..., :-2].sum(0),
        },
    ),
    "unit_range": Exercise(
        unit_range,
        "amin(-1, keepdim=True) gives each row's lowest value. Mind the row that is flat.",
        [(floats([[1, 2, 5]]),), (floats([[0, 1, 2], [10, 30, 20]]),), (floats([[3, 3, 3]]),)],
        {
            "Does the lowest value become 0?": lambda maps: maps / maps.amax(-1, keepdim=True),
            "Is each map scaled on its own?": lambda maps: unit_range(maps.flatten()).view_as(maps),
        },
    ),
    "largest_region": Exercise(
        largest_region,
        "scipy.ndimage.label numbers the regions; give it structure=np.ones((3, 3)). Number 0 is the background.",
        [
            (_MASK,),
            (np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]], bool) | np.eye(3, 4, -1, dtype=bool),),
            (np.eye(3, dtype=bool),),
        ],
        {
            "That goes around the whole mask. Did you pick one region?": lambda mask: [
                pick(edge) for pick in (min, max) for edge in np.nonzero(mask)[::-1]
            ],
            "An array's rows are y, and a box starts with x.": lambda mask: largest_region(mask.T),
        },
    ),
    "shift": Exercise(
        shift,
        f"Drop the last word, and put <start>, whose id is {START}, in front.",
        [(torch.tensor([[7, 8, 2]]),), (torch.tensor([[[5, 2, 0], [6, 7, 2]]]),)],
        {
            "The end of the caption came round to its front. Should that be <start>?": lambda words: words.roll(1, -1),
            "Is the first input <start>? 0 is <pad>.": lambda words: F.pad(words[..., :-1], (1, 0)),
        },
    ),
    "beam_step": Exercise(
        beam_step,
        "Add each beam's total to its row, flatten, and take topk. // and % undo the flattening.",
        [
            (floats([-1, -3]), floats([[-1, -2, -4], [-0.1, -5, -6]])),
            (floats([-1, -9]), floats([[-3, -1, -2], [-0.5, -5, -6]])),
        ],
        {
            "Were the totals so far added?": lambda totals, log_p: beam_step(0 * totals, log_p),
            "You kept each beam's best word. May one beam have two children?": lambda totals, log_p: (
                torch.arange(len(totals)),
                log_p.argmax(1),
            ),
        },
    ),
    "mean_of_others": Exercise(
        mean_of_others,
        "Take the row's sum, less the sample's own reward.",
        [(floats([[3, 1, 2]]),), (floats([[1, 0], [4, 8]]),)],
        {
            "Is each sample left out of its own baseline?": lambda r: r.mean(1, keepdim=True).expand_as(r),
            "There are K - 1 others. Did you divide by K?": lambda r: (r.sum(1, keepdim=True) - r) / r.shape[1],
        },
    ),
    "policy_loss": Exercise(
        policy_loss,
        "Minimising it must raise log p where the reward is above the baseline.",
        [
            (floats([[-1, -4]]), floats([[3, 1]]), floats([[1, 3]])),
            (floats([[-1, -2], [-3, -5]]), floats([[1, 0], [2, 6]]), floats([[0.5, 0.5], [3, 3]])),
        ],
        {
            "That is what we maximise. A loss is its negative.": lambda p, r, b: -policy_loss(p, r, b),
            "Was the baseline subtracted?": lambda p, r, b: policy_loss(p, r, 0 * b),
        },
    ),
    "gap_in_errors": Exercise(
        gap_in_errors,
        "A mean's variance is the runs' variance over their number, and the two means' variances add.",
        [([5.0, 7.0], [1.0, 3.0]), ([4.0, 5.0, 9.0], [6.0, 8.0])],
        {
            "Does each variance divide by n - 1?": lambda a, b: (
                (np.mean(a) - np.mean(b)) / math.sqrt(pvariance(a) / len(a) + pvariance(b) / len(b))
            ),
            "That is the spread of one run. A mean of n is steadier.": lambda a, b: (
                (np.mean(a) - np.mean(b)) / math.hypot(stdev(a), stdev(b))
            ),
        },
    ),
    "seeds_needed": Exercise(
        seeds_needed,
        "Solve gap = 2 σ √(2 / n) for n.",
        [(1.0, 1.0), (0.7, 0.5), (1.0, 2.5)],
        {
            "Both groups are noisy: is the √2 there?": lambda sigma, gap: math.ceil(4 * (sigma / gap) ** 2),
            "Did you round up?": lambda sigma, gap: int(8 * (sigma / gap) ** 2),
        },
    ),
}
