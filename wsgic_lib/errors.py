"""The one error that users are meant to see."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Something that the user supplied is wrong. The message is one line, and names the thing and the cause."""


def first_problem(error: "ValidationError") -> str:
    """A pydantic error as one line: where, then what."""
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"]))
    what = problem["msg"].removeprefix("Value error, ")
    return f"{where}: {what}" if where else what
