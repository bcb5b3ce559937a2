"""Functions of your own, in place of a model's."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Box, Size


class Parts(NamedTuple):
    """Give one to `wsgic.load` or `wsgic.train`. A part that is None stays the library's."""

    # top-down, Eq. 3: queries (..., C, d_h) and keys (..., 2 + N, d_h), to weights (..., C, 2 + N)
    attention: Callable[[Tensor, Tensor], Tensor] | None = None
    # Any model: a word's map (rows, columns) and the photo's (width, height), to its box in pixels
    box_rule: Callable[[np.ndarray, Size], Box] | None = None
    # pagnet: states (n, S), to the value of each action (n, 15). The best is taken
    policy: Callable[[Tensor], Tensor] | None = None
    # Training pagnet's agent: τ (k,), from k queries and a window for each (k, 4)
    similarity: Callable[[Any, Tensor], Tensor] | None = None
    # Self-critical training: a number, from a sampled caption and its photo's human captions
    reward: Callable[[str, Sequence[str]], float] | None = None

    def given(self) -> list[str]:
        return [name for name, part in self._asdict().items() if part is not None]

    def refuse_unused(self, family: str, objective: str | None) -> None:
        """`objective` is None outside training."""
        used = {
            "attention": family == "top-down",
            "box_rule": True,
            "policy": family == "pagnet",
            "similarity": family == "pagnet" and objective == "cross-entropy",
            "reward": objective == "self-critical",
        }
        if idle := [name for name in self.given() if not used[name]]:
            doing = f"{objective} training of " if objective else ""
            raise InputError(f"{doing}a {family} model has no use for a {idle[0]}")


def checked_box(box: Any) -> Box:
    try:
        x1, y1, x2, y2 = map(float, box)
    except (TypeError, ValueError):
        raise InputError(f"box_rule must return (x1, y1, x2, y2), not {box!r}") from None
    if not (x1 <= x2 and y1 <= y2 and math.isfinite(x1 + y1 + x2 + y2)):
        raise InputError(f"box_rule must return finite edges with x1 <= x2 and y1 <= y2, not {(x1, y1, x2, y2)}")
    return x1, y1, x2, y2
