"""How much a score would move if other photos had been drawn."""

import random
import statistics
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def bootstrap(
    score: Callable[[Sequence[T]], dict[str, float]], photos: Sequence[T], draws: int = 200
) -> dict[str, float]:
    """Half the width of each score's 95% interval: 1.96 standard deviations over sets drawn with replacement.

    Percentiles would not do: a drawn set has fewer distinct classes, which shifts every mean over classes.
    """
    rng = random.Random(0)
    rows = [score(rng.choices(photos, k=len(photos))) for _ in range(draws)]
    return {name: 1.96 * statistics.stdev(row[name] for row in rows) for name in rows[0]}
