"""JSON files of hundreds of megabytes, most of which we have no use for: COCO's outlines, and Karpathy's tokens."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import read_text

T = TypeVar("T")


def read_json(path: Path, shape: type[T], what: str, unused: str) -> T:
    """The field `unused` is dropped from each object as it is read, so the file is never held whole as objects."""

    def slim(entry: dict[str, Any]) -> dict[str, Any]:
        entry.pop(unused, None)
        return entry

    try:
        return TypeAdapter(shape).validate_python(json.loads(read_text(path), object_hook=slim))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not {what} (Invalid JSON: {error})") from None
    except ValidationError as error:
        raise InputError(f"{path}: not {what} ({first_problem(error)})") from None
