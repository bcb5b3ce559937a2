"""What an exercise is made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Exercise(NamedTuple):
    reference: Callable[..., Any]  # the library's own function, where it has one. Its source is the solution
    hint: str
    cases: Sequence[tuple[Any, ...]]  # the arguments of each, the simplest first
    mistakes: dict[str, Callable[..., Any]]  # likely wrong answers, each under what to ask a learner who gives it
