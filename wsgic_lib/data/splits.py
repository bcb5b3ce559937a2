"""Which photos are for training, validation and test: from lists with an id or a file's name a line, or by lot."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from wsgic_lib.errors import InputError
from wsgic_lib.files import read_text

SPLITS = ("train", "val", "test")
Splits = dict[str, list[str]]  # the ids of each


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"unknown split {split!r}: choose from {', '.join(SPLITS)}")


def listed_splits(folder: Path) -> list[str]:
    return [split for split in SPLITS if (folder / f"{split}.txt").exists()]


def read_ids(folder: Path, split: str, id_of: Callable[[str], str]) -> list[str]:
    check_split(split)
    path = folder / f"{split}.txt"
    ids = list(dict.fromkeys(map(id_of, read_text(path).split())))
    if not ids:
        raise InputError(f"{path}: lists no photos")
    return ids


def split_by_lot(ids: Iterable[str]) -> Splits:
    """About 80 : 10 : 10, by a hash of each name, so that adding photos to a set of any real size moves none.

    From three photos on, no split is empty. Fewer are all for training.
    """
    lots = {id: hashlib.sha256(id.casefold().encode()).digest()[0] / 256 for id in ids}
    order, most = sorted(lots, key=lambda id: (lots[id], id)), len(lots) // 3
    test = min(max(sum(lot < 0.1 for lot in lots.values()), 1), most)
    val = min(max(sum(lot >= 0.9 for lot in lots.values()), 1), most)
    parts = {"test": order[:test], "val": order[len(order) - val :], "train": order[test : len(order) - val]}
    return {split: sorted(parts[split]) for split in SPLITS}
