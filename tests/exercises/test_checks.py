import math
import re

import nbformat
import numpy as np
import pytest
import torch
from scipy.stats import ttest_ind
from torch.nn import functional as F

from wsgic_lib import InputError
from wsgic_lib.exercises import check, verify
from wsgic_lib.exercises.checks import EXERCISES
from wsgic_lib.grounding.boxes import iou


def pixels(box):
    return {(x, y) for x in range(box[0], box[2] + 1) for y in range(box[1], box[3] + 1)}


def normalised(x):
    return x / x.sum(-1, keepdim=True)


def weights(u, keys):
    return normalised(torch.einsum("...cd,...nd->...cn", u, keys).div(u.shape[-1] ** 0.5).exp())


def bags(x, photo, count):
    return [
        [max([row[k] for row, p in zip(x.tolist(), photo, strict=True) if p == b] or [0]) for k in range(x.shape[1])]
        for b in range(count)
    ]


def flooded(mask):
    regions = []
    for y, x in np.argwhere(mask):
        near = [r for r in regions if any(max(abs(x - a), abs(y - b)) <= 1 for a, b in r)]
        regions = [r for r in regions if r not in near] + [{(x, y)}.union(*near)]
    xs, ys = zip(*max(regions, key=len), strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def best_pairs(totals, log_p):
    pairs = sorted(np.ndindex(log_p.shape), key=lambda pair: -(totals[pair[0]] + log_p[pair]))
    return list(zip(*pairs[: len(totals)], strict=True))


OTHER_WAYS = {
    "union": lambda boxes: [*np.min(boxes, 0)[:2], *np.max(boxes, 0)[2:]],
    "central_box": lambda size, share: [
        side * (1 + sign * share) / 2 - (sign > 0) for sign in (-1, 1) for side in size
    ],
    "kept_words": lambda texts, n: [
        str(w) for w, count in zip(*np.unique(np.concatenate(texts), return_counts=True), strict=True) if count >= n
    ],
    "contrast": lambda x, y: (y / y.sum() - ~y / (~y).sum()) @ x,
    "iou": lambda a, b: len(pixels(a) & pixels(b)) / len(pixels(a) | pixels(b)),
    "macro_mean": lambda outcomes, classes: (
        100 * np.mean([*map(np.mean, outcomes.values()), *[0] * (classes - len(outcomes))])
    ),
    "label_loss": lambda x, z: (F.softplus(x) - z * x).sum() / len(x),
    "average_precision": lambda scores, truth: np.mean([truth[scores >= s].mean() for s in scores[truth]]),
    "patchify": lambda image, side: F.unfold(image[None, None], side, stride=side)[0].T,
    "self_attention": lambda x: x + F.scaled_dot_product_attention(x, x, x),
    "attend": weights,
    "word_map": lambda u, keys: sum(weights(a, b)[:, 2:] for a, b in zip(u, keys, strict=True)),
    "unit_range": lambda maps: [
        np.interp(row, (min(row), max(row)), (0, max(row) > min(row))) for row in maps.tolist()
    ],
    "largest_region": flooded,
    "shift": lambda words: torch.cat([torch.ones_like(words[..., :1]), words], -1)[..., :-1],
    "beam_step": best_pairs,
    "mean_of_others": lambda r: r @ normalised(1 - torch.eye(r.shape[1])),
    "policy_loss": lambda p, r, b: float((b - r).flatten() @ p.flatten()) / p.numel(),
    "gap_in_errors": lambda a, b: ttest_ind(a, b, equal_var=False).statistic,
    "seeds_needed": lambda sigma, gap: next(n for n in range(1, 99) if gap >= 2 * sigma * math.sqrt(2 / n)),
    "additive_attention": lambda keys, query, w: normalised(torch.stack([w @ (k + query).tanh() for k in keys]).exp()),
    "update_attention": lambda a, z, again: (a.log() + z.log()).softmax(-1) if again else a.masked_fill(z == 0, 0),
    "move_reward": lambda x, y: [1 if b > a + 0.05 else -1 if b < a else 0 for a, b in zip(x, y, strict=True)],
    "td_target": lambda r, q, ended, gamma: torch.where(ended, r, r + gamma * q.max(1).values),
    "bag_scores": bags,
    "mil_loss": lambda x, photo, z: F.binary_cross_entropy(torch.tensor(bags(x, photo, len(z))), z) * z.shape[1],
    "smooth": lambda votes, like, t: (normalised((like / t).exp()) @ votes.T).T,
    "pool": lambda votes, t: (votes * (votes / t).exp()).sum(-1) / (votes / t).exp().sum(-1),
    "covered_and_pure": lambda a, b: [len(pixels(a) & pixels(b)) / len(pixels(box)) for box in (b, a)],
    "wrong_words": lambda said, texts: np.mean([all(word not in text for text in texts) for word in said]),
    "share_unknown": lambda bias, unknown, new: [*bias, *[(bias[unknown].exp() / new).log()] * new],
    "whole_batch_loss": lambda means, counts: np.repeat(means, counts).mean(),
}


def blank(*_):
    raise NotImplementedError


@pytest.mark.parametrize("name", EXERCISES)
def test_a_check_passes_right_answers_and_explains_wrong_ones(name):
    exercise = EXERCISES[name]
    assert check(name, exercise.reference)
    assert (verdict := check(name, OTHER_WAYS[name])), verdict
    assert not check(name, blank) and "not written yet" in repr(check(name, blank))
    assert "forget to return" in repr(check(name, lambda *_: None))
    assert len(exercise.mistakes) >= 2
    for why, wrong in exercise.mistakes.items():
        assert not (verdict := check(name, wrong))
        assert repr(verdict).endswith(why) and "should" in repr(verdict)


def test_each_exercise_is_in_one_chapter(root):
    text = "".join(cell.source for path in root.glob("book/*.ipynb") for cell in nbformat.read(path, 4).cells)
    assert sorted(re.findall(r'exercises\.check\("(\w+)", my_\1\)', text)) == sorted(EXERCISES)
    assert len(EXERCISES) >= 30


def test_a_verdict_folds_the_librarys_source_and_keeps_text_as_text():
    page = check("iou", lambda a, b: "<script>")._repr_html_()
    assert "<script>" not in page and "<details><summary>Solution" in page and "def iou(a: Box" in page


def test_an_answer_that_raises_is_not_a_number_or_changes_its_input_harms_nothing():
    assert "ZeroDivisionError" in repr(check("iou", lambda a, b: 1 / 0))
    assert not check("iou", lambda a, b: math.nan) and not check("iou", lambda a, b: math.inf)
    assert not check("shift", lambda words: words.zero_()) and EXERCISES["shift"].cases[0][0].any()
    with pytest.raises(InputError, match="no exercise"):
        check("iuo", iou)


def test_verify_refuses_the_librarys_work_under_any_name():
    box, alias = (0, 0, 9, 9), iou
    verify(OTHER_WAYS["iou"], box, box, gives=1)
    for borrowed in (iou, lambda a, b: alias(b, a)):
        with pytest.raises(AssertionError, match="calls the library's iou"):
            verify(borrowed, box, box, gives=1)
