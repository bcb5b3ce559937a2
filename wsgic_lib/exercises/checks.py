"""`check("iou", my_iou)`: is this answer to a chapter's exercise right, and if not, why not?"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from wsgic_lib.errors import InputError
from wsgic_lib.exercises import beyond, pagnet, start, topdown
from wsgic_lib.exercises.compare import fault, run, same
from wsgic_lib.exercises.exercise import Exercise

EXERCISES = start.EXERCISES | topdown.EXERCISES | pagnet.EXERCISES | beyond.EXERCISES


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the answer is right. In a notebook it shows its message, above a folded hint and solution."""

    right: bool
    message: str
    exercise: Exercise

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        solution = textwrap.dedent(inspect.getsource(self.exercise.reference))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p style="overflow-wrap:anywhere">{escape(self.message)}</p>'
            f"<details><summary>Hint</summary><p>{escape(self.exercise.hint)}</p></details>"
            f'<details><summary>Solution</summary><pre style="white-space:pre-wrap">{escape(solution)}</pre>'
            "</details></div>"
        )


def check(name: str, function: Callable[..., Any]) -> Verdict:
    if name not in EXERCISES:
        raise InputError(f"there is no exercise {name!r}: choose from {', '.join(EXERCISES)}")
    exercise = EXERCISES[name]
    for arguments in exercise.cases:
        message, answer = fault(function, arguments, run(exercise.reference, arguments))
        if message:
            likely = (
                why
                for why, wrong in exercise.mistakes.items()
                if answer is not None and same(answer, run(wrong, arguments))
            )
            return Verdict(False, f"{message} {next(likely, '')}".strip(), exercise)
    return Verdict(True, f"Right, on all {len(exercise.cases)} inputs.", exercise)
