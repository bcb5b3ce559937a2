"""Runs a learner's function on a small input, and says how its answer differs from the right one."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor


def plain(value: Any) -> Any:
    """Tensors, arrays and tuples as lists, so that it does not matter which a learner returns."""
    if isinstance(value, Tensor | np.ndarray | np.generic):
        return value.tolist()
    return [plain(part) for part in value] if isinstance(value, list | tuple) else value


def same(a: Any, b: Any) -> bool:
    a, b = plain(a), plain(b)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, int | float) and isinstance(b, int | float):
        return a == b or abs(a - b) <= 1e-4 * (1 + min(abs(a), abs(b)))
    return type(a) is type(b) and a == b


def shown(value: Any) -> str:
    def rounded(x: Any) -> Any:
        return list(map(rounded, x)) if isinstance(x, list) else round(x, 3) if isinstance(x, float) else x

    text = repr(rounded(plain(value)))
    return text if len(text) <= 300 else f"{text[:300]}..."


def run(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """On a copy, so that a function that changes its input spoils no later check."""
    return function(*copy.deepcopy(arguments))


def fault(function: Callable[..., Any], arguments: Sequence[Any], expected: Any) -> tuple[str | None, Any]:
    """What is wrong, or None; and the function's answer."""
    name = getattr(function, "__name__", "your function")
    call = f"{name}({', '.join(map(shown, arguments))})"
    try:
        answer = run(function, arguments)
    except NotImplementedError:
        return f"{name} is not written yet.", None
    except Exception as error:
        return f"{call} raised {type(error).__name__}: {error}", None
    if same(answer, expected):
        return None, answer
    if answer is None:
        return f"{call} gave None: did you forget to return?", None
    if (
        isinstance(expected, Tensor | np.ndarray)
        and isinstance(answer, Tensor | np.ndarray)
        and answer.shape != expected.shape
    ):
        return f"{call} has shape {tuple(answer.shape)}, and should have {tuple(expected.shape)}.", answer
    return f"{call} gave {shown(answer)}, and should give {shown(expected)}.", answer


def floats(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
