"""The frozen backbone's output, computed once a photo and memory-mapped.

A backbone has its own folder, named by its fingerprint. There `features.f16` holds one row a photo, and `keys.bin`
the SHA-256 of each row's file. Both only grow, and a key is written after its row: whatever has a key is whole.
"""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor
from tqdm.auto import tqdm

from wsgic_lib.backbone import Backbone
from wsgic_lib.data.photos import open_photo
from wsgic_lib.errors import InputError
from wsgic_lib.files import cache_folder

VERSION = 1  # raise it when the layout or the preprocessing changes
KEY_BYTES = 32
BATCH = 16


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


def file_key(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def cached_features(backbone: Backbone, photos: Sequence[Path], progress: bool = True) -> Features:
    """Runs the backbone on the photos whose bytes it has not seen, and maps the rows of all of them."""
    folder = cache_folder() / f"features-{VERSION}" / backbone.fingerprint
    folder.mkdir(parents=True, exist_ok=True)
    shape = (1 + backbone.patches, backbone.width)
    row_bytes = 2 * shape[0] * shape[1]
    keys = [file_key(path) for path in photos]
    table_path, keys_path = folder / "features.f16", folder / "keys.bin"
    with FileLock(folder / "lock"), table_path.open("ab") as table, keys_path.open("ab") as index:
        count = min(index.tell() // KEY_BYTES, table.tell() // row_bytes)
        table.truncate(count * row_bytes)  # drops what an interrupted run left half written
        index.truncate(count * KEY_BYTES)
        stored = keys_path.read_bytes()
        rows = {stored[row * KEY_BYTES : (row + 1) * KEY_BYTES]: row for row in range(count)}
        new = list({key: path for key, path in zip(keys, photos, strict=True) if key not in rows}.items())
        for start in tqdm(range(0, len(new), BATCH), "features", unit="batch", disable=not (progress and new)):
            batch = new[start : start + BATCH]
            table.write(backbone([backbone.pixels(open_photo(path)) for _, path in batch]).cpu().numpy().data)
            table.flush()
            os.fsync(table.fileno())
            for key, _ in batch:
                index.write(key)
                rows[key] = len(rows)
            index.flush()
    return Features(np.memmap(table_path, np.float16, "r", shape=(len(rows), *shape)), [rows[key] for key in keys])
