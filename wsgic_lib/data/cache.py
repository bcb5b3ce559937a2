"""The frozen backbone's output, computed once a photo and memory-mapped.

A backbone has its own folder, named by its fingerprint. There `features.f16` holds one row a photo, and `keys.bin`
the SHA-256 of each row's file. Both only grow, and a key is written after its row: whatever has a key is whole.
"""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor
from tqdm.auto import tqdm

from wsgic_lib.backbone import Backbone
from wsgic_lib.data.photos import open_photo
from wsgic_lib.device import full_precision
from wsgic_lib.errors import InputError
from wsgic_lib.files import cache_folder, file_key

VERSION = 1  # raise it when the layout or the preprocessing changes
KEY_BYTES = 32
BATCH = 16
RESERVE = 2 * 10**9  # of the disk, left for checkpoints and everything else


def run_backbone(backbone: Backbone, photos: Sequence[Path]) -> Tensor:
    with ThreadPoolExecutor(torch.get_num_threads()) as pool, full_precision(backbone.mean.device):
        return backbone(list(pool.map(lambda path: backbone.pixels(open_photo(path)), photos))).cpu()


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
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in (self.table, self.index):
            path.touch()

    def rows(self) -> dict[bytes, int]:
        stored = self.index.read_bytes()
        count = min(len(stored) // KEY_BYTES, self.table.stat().st_size // self.row_bytes)
        return {stored[row * KEY_BYTES : (row + 1) * KEY_BYTES]: row for row in range(count)}

    def absent(self, photos: Sequence[Path]) -> set[bytes]:
        return set(map(file_key, photos)) - self.rows().keys()

    def room(self) -> int:
        """The bytes that may be added: what the disk has to spare, or what $WSGIC_CACHE_GB leaves."""
        spare = shutil.disk_usage(self.folder).free - RESERVE
        if limit := os.environ.get("WSGIC_CACHE_GB"):
            used = sum(path.stat().st_size for path in self.folder.parent.glob("*/features.f16"))
            try:
                spare = min(spare, int(float(limit) * 1e9) - used)
            except (ValueError, OverflowError):
                raise InputError(f"WSGIC_CACHE_GB={limit}: expected a number of gigabytes") from None
        return max(spare, 0)

    def add(self, new: list[tuple[bytes, Path]], rows: dict[bytes, int], progress: bool) -> None:
        with self.table.open("ab") as table, self.index.open("ab") as index:
            table.truncate(len(rows) * self.row_bytes)  # drops what an interrupted run left half written
            index.truncate(len(rows) * KEY_BYTES)
            for start in tqdm(range(0, len(new), BATCH), "features", unit="batch", disable=not (progress and new)):
                keys, paths = zip(*new[start : start + BATCH], strict=True)
                table.write(run_backbone(self.backbone, paths).numpy().data)
                table.flush()
                os.fsync(table.fileno())
                for key in keys:
                    index.write(key)
                    rows[key] = len(rows)
                index.flush()


def cached_features(backbone: Backbone, photos: Sequence[Path], progress: bool = True) -> Features:
    """Runs the backbone on the photos whose bytes it has not seen, and maps the rows of all of them, if they fit."""
    shelf, keys = Shelf(backbone), [file_key(path) for path in photos]
    with FileLock(shelf.folder / "lock"):
        rows = shelf.rows()
        new = list({key: path for key, path in zip(keys, photos, strict=True) if key not in rows}.items())
        if len(new) * shelf.row_bytes > shelf.room():
            return LiveFeatures(backbone, photos)
        shelf.add(new, rows, progress)
    return Features(
        np.memmap(shelf.table, np.float16, "r", shape=(len(rows), *shelf.shape)), [rows[key] for key in keys]
    )
