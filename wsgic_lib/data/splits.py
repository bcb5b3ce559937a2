"""Split lists: `train.txt`, `val.txt` and `test.txt`, with an id or a file's name on each line."""

from collections.abc import Callable
from pathlib import Path

from wsgic_lib.errors import InputError
from wsgic_lib.files import read_text

SPLITS = ("train", "val", "test")


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"unknown split {split!r}: choose from {', '.join(SPLITS)}")


def read_ids(folder: Path, split: str, id_of: Callable[[str], str]) -> list[str]:
    check_split(split)
    path = folder / f"{split}.txt"
    ids = list(dict.fromkeys(map(id_of, read_text(path).split())))
    if not ids:
        raise InputError(f"{path}: lists no photos")
    return ids
