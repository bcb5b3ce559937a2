"""The assertion that assignments are written with."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from wsgic_lib.exercises import compare

_LIBRARY = str(Path(__file__).parent.parent)


def own_work(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, which fails if it calls into `wsgic_lib`, under whatever name."""

    def watched(*arguments: Any) -> Any:
        borrowed, before = [], sys.getprofile()

        def notice(frame: FrameType, event: str, _: Any) -> None:
            if event == "call" and frame.f_code.co_filename.startswith(_LIBRARY):
                borrowed.append(frame.f_code.co_name)

        sys.setprofile(notice)
        try:
            answer = function(*arguments)
        finally:
            sys.setprofile(before)
        if borrowed:
            raise AssertionError(f"it calls the library's {borrowed[0]}. Write your own")
        return answer

    watched.__name__ = getattr(function, "__name__", "your function")
    return watched


def verify(function: Callable[..., Any], *arguments: Any, gives: Any, hint: str = "") -> None:
    """Raises AssertionError, with the input and the hint, unless the function gives this by its own work."""
    message, answer = compare.fault(own_work(function), arguments, gives)
    if message:
        raise AssertionError(f"{message} About this input: {hint}" if hint and answer is not None else message)
