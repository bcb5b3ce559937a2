"""A run's folder: made for a new run, or checked before an old one goes on."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wsgic_lib.config import CONFIG, WEIGHTS, Config
from wsgic_lib.data.cache import file_key
from wsgic_lib.data.records import Corpus
from wsgic_lib.errors import InputError
from wsgic_lib.files import atomic, read_text
from wsgic_lib.models import FAMILIES
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary
from wsgic_lib.training.checkpoints import CHECKPOINT, History
from wsgic_lib.training.recipe import Recipe

HISTORY = "history.json"


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Keeps a second process from training into the same folder."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another process is training into this folder") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a run's folder ({error.strerror})") from None
    with lock:
        yield


def configure(folder: Path, recipe: Recipe, corpus: Corpus) -> Config:
    """The run's config: the one in `folder` if it is this same run, or else a new one. Nothing is overwritten."""
    digest = hashlib.sha256(json.dumps(corpus.captions).encode())
    for record in corpus.records:
        digest.update(file_key(record.image))
    started = [name for name in (CHECKPOINT, WEIGHTS, HISTORY) if (folder / name).exists()]
    if (folder / CONFIG).exists():
        old = Config.read(folder)
        changes = list(_changes(old.recipe.model_dump(), recipe.model_dump()))
        changes += ["other training data"] if old.data != digest.hexdigest() else []
        if changes:
            raise InputError(f"{folder}: holds a run with {', '.join(changes)}; choose another folder")
    if started and not (CHECKPOINT in started and (folder / CONFIG).exists()):
        raise InputError(f"{folder}: holds {started[0]} but no run that can be resumed; choose another folder")
    if (folder / CONFIG).exists():
        return old
    vocabulary = Vocabulary.build((words(text) for photo in corpus.captions for text in photo), recipe.min_count)
    if not vocabulary.words:
        raise InputError(f"no word occurs {recipe.min_count} times in the training captions: lower min_count")
    labels = FAMILIES[recipe.model.family].labels(recipe, corpus, vocabulary)
    return Config(recipe=recipe, data=digest.hexdigest(), vocabulary=vocabulary.words, labels=tuple(labels))


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        before, now = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _changes(before, now, f"{prefix}{key}.")
        elif before != now:
            yield f"{prefix}{key}={before} (not {now})"


def write_history(folder: Path, history: History) -> None:
    with atomic(folder / HISTORY) as draft:
        draft.write_text(json.dumps(history, indent=1))


def read_history(folder: str | Path) -> History:
    """A row an epoch: the training losses, the validation scores and the seconds taken."""
    history: History = json.loads(read_text(Path(folder, HISTORY)))
    return history
