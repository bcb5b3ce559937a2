"""The frozen backbone's output, computed once a photo and memory-mapped.

A backbone has its own folder, named by its fingerprint. There `features.f16` holds one row a photo, and `keys.bin`
the SHA-256 of each row's file. Both only grow, and a key is written after its row: whatever has a key is whole.
"""

import os
import shutil
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor
from tqdm.auto import tqdm

from wsgic_lib.backbone import Backbone
from wsgic_lib.data.photos import open_photo
from wsgic_lib.data.reading import read_photos
from wsgic_lib.device import full_precision
from wsgic_lib.errors import InputError
from wsgic_lib.files import cache_folder, can_write, file_key, nearest

VERSION = 1  # raise it when the layout or the preprocessing changes
KEY_BYTES = 32
BATCH = 16
RESERVE = 2 * 10**9  # of the disk, left for checkpoints and everything else


def run_backbone(backbone: Backbone, photos: Sequence[Path]) -> Tensor:
    with full_precision(backbone.mean.device):
        return backbone(list(read_photos(photos, lambda path: backbone.pixels(open_photo(path))))).cpu()


class Features:
    """`features[[3, 7]]` is a (2, 1 + N, D) tensor for photos 3 and 7. Only the rows asked for are read."""

    def __init__(self, table: np.ndarray, rows: list[int]) -> None:
        self.table, self.rows = table, np.array(rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, photos: list[int] | slice) -> Tensor:
        return torch.from_numpy(self.table[self.rows[photos]])

    def summaries(self) -> Tensor:
        """(photos, D): each photo's first row, which is about the whole of it."""
        return torch.from_numpy(self.table[self.rows, 0])


class LiveFeatures(Features):
    """The same numbers with no disk: the backbone runs whenever a photo is asked for."""

    def __init__(self, backbone: Backbone, photos: Sequence[Path]) -> None:
        self.backbone, self.photos, self.rows = backbone, photos, np.arange(len(photos))

    def __getitem__(self, photos: list[int] | slice) -> Tensor:
        paths = [self.photos[row] for row in self.rows[photos]]
        parts = [run_backbone(self.backbone, paths[n : n + BATCH]).numpy() for n in range(0, len(paths), BATCH)]
        return torch.from_numpy(np.concatenate(parts))  # under bfloat16 autocast, torch.cat refuses float16

    def summaries(self) -> Tensor:
        return self._summaries

    @cached_property
    def _summaries(self) -> Tensor:
        return torch.cat([self[n : n + BATCH][:, 0].clone() for n in range(0, len(self), BATCH)])


class Shelf:
    """One backbone's folder."""

    def __init__(self, backbone: Backbone) -> None:
        self.backbone, self.folder = backbone, cache_folder() / f"features-{VERSION}" / backbone.fingerprint
        self.table, self.index = self.folder / "features.f16", self.folder / "keys.bin"
        self.shape = (1 + backbone.patches, backbone.width)
        self.row_bytes = 2 * self.shape[0] * self.shape[1]

    def rows(self) -> dict[bytes, int]:
        if not (self.index.exists() and self.table.exists()):
            return {}
        stored = self.index.read_bytes()
        count = min(len(stored) // KEY_BYTES, self.table.stat().st_size // self.row_bytes)
        return {stored[row * KEY_BYTES : (row + 1) * KEY_BYTES]: row for row in range(count)}

    def absent(self, keys: Iterable[bytes]) -> set[bytes]:
        return set(keys) - self.rows().keys()

    def room(self) -> int:
        """The bytes that may be added: what the disk has to spare, or what $WSGIC_CACHE_GB leaves."""
        spare = shutil.disk_usage(nearest(self.folder)).free - RESERVE if can_write(self.folder) else 0
        if limit := os.environ.get("WSGIC_CACHE_GB"):
            used = sum(path.stat().st_size for path in self.folder.parent.glob("*/features.f16"))
            try:
                spare = min(spare, int(float(limit) * 1e9) - used)
            except (ValueError, OverflowError):
                raise InputError(f"WSGIC_CACHE_GB={limit}: expected a number of gigabytes") from None
        return max(spare, 0)

    def add(self, photos: dict[bytes, Path], progress: bool) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"), self.table.open("ab") as table, self.index.open("ab") as index:
            rows = self.rows()  # another process may have added some while this one waited
            new = [(key, path) for key, path in photos.items() if key not in rows]
            table.truncate(len(rows) * self.row_bytes)  # drops what an interrupted run left half written
            index.truncate(len(rows) * KEY_BYTES)
            for start in tqdm(range(0, len(new), BATCH), "features", unit="batch", disable=not (progress and new)):
                keys, paths = zip(*new[start : start + BATCH], strict=True)
                table.write(run_backbone(self.backbone, paths).numpy().data)
                table.flush()
                os.fsync(table.fileno())
                index.write(b"".join(keys))
                index.flush()


def cached_features(backbone: Backbone, photos: Sequence[Path], progress: bool = True) -> Features:
    """Runs the backbone on the photos whose bytes it has not seen, and maps the rows of all of them, if they fit."""
    shelf, keys = Shelf(backbone), [file_key(path) for path in photos]
    if absent := shelf.absent(keys):  # else nothing is locked or written
        if len(absent) * shelf.row_bytes > shelf.room():
            return LiveFeatures(backbone, photos)
        shelf.add(dict(zip(keys, photos, strict=True)), progress)
    rows = shelf.rows()
    return Features(
        np.memmap(shelf.table, np.float16, "r", shape=(len(rows), *shelf.shape)), [rows[key] for key in keys]
    )
