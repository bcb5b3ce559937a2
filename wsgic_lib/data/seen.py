"""Which photos a model trained on, so that it is never scored on them by mistake. Public splits overlap one another."""

import hashlib
import json
from pathlib import Path

from wsgic_lib.data.records import Dataset
from wsgic_lib.files import atomic, file_key, read_text

SEEN = "trained_on.txt"


def seen_keys(dataset: Dataset, id: str) -> set[str]:
    """Two photos are one if they share a key: a public id, or a name with the same captions or the same bytes.

    A name alone is not enough, since two sets may each have a 1.jpg.
    """
    if public := dataset.public_id(id):
        return {public}
    facts = [sorted(dataset.captions(id)), *([file_key(photo).hex()] if (photo := dataset.photo(id)) else [])]
    return {hashlib.sha256(json.dumps([id, fact]).encode()).hexdigest()[:16] for fact in facts}


def read_seen(folder: Path | None) -> set[str]:
    return set(read_text(folder / SEEN).split()) if folder and (folder / SEEN).exists() else set()


def write_seen(folder: Path, keys: set[str]) -> None:
    with atomic(folder / SEEN) as draft:
        draft.write_text("".join(f"{key}\n" for key in sorted(keys)))
