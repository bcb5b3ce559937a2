"""How well relation labels are predicted."""

import numpy as np


def average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """The mean, over the true items, of the precision among all that score at least as high. From 0 to 1."""
    positives = np.sort(scores[truth])
    true_above = len(positives) - np.searchsorted(positives, positives)
    all_above = len(scores) - np.searchsorted(np.sort(scores), positives)
    return float(np.mean(true_above / all_above))


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float | None:
    """scores and truth: (photos, N_c). The mean is over the labels that some photo has; None if none has any."""
    columns = zip(scores.T, truth.astype(bool).T, strict=True)
    precisions = [average_precision(column, has) for column, has in columns if has.any()]
    return 100 * float(np.mean(precisions)) if precisions else None
