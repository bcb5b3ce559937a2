"""Which photos a run trained on, so that it is never scored on them by mistake. Public splits overlap one another."""

import hashlib
import json
from pathlib import Path

from wsgic_lib.data.records import Record
from wsgic_lib.files import atomic, read_text

SEEN = "trained_on.txt"


def seen_key(record: Record) -> str:
    """The same for a resized copy of the photo, and not for another set's photo that has its id."""
    return hashlib.sha256(json.dumps([record.id, record.captions]).encode()).hexdigest()[:16]


def read_seen(folder: Path | None) -> set[str]:
    """Empty for a shipped model."""
    return set(read_text(folder / SEEN).split()) if folder and (folder / SEEN).exists() else set()


def write_seen(folder: Path, keys: set[str]) -> None:
    with atomic(folder / SEEN) as draft:
        draft.write_text("".join(f"{key}\n" for key in sorted(keys)))
