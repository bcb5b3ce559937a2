"""A run's folder: made for a new run, or checked before an old one goes on."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wsgic_lib.catalogue import model_folder
from wsgic_lib.config import CONFIG, WEIGHTS, Config
from wsgic_lib.data.records import Corpus
from wsgic_lib.data.seen import SEEN, write_seen
from wsgic_lib.errors import InputError
from wsgic_lib.files import contents, file_key, read_text
from wsgic_lib.models import FAMILIES
from wsgic_lib.parts import Parts
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary
from wsgic_lib.training.checkpoints import CHECKPOINT, History
from wsgic_lib.training.recipe import Recipe

HISTORY, LOCK = "history.json", ".lock"


def configure(folder: Path, recipe: Recipe, corpus: Corpus, parts: Parts | None = None) -> Config:
    """The run's config: the one in `folder` if it is this same run, or else a new one. Nothing is written."""
    digest = hashlib.sha256(json.dumps(corpus.captions).encode())
    starter = [model_folder(recipe.start)] if recipe.start else []
    for path in [record.image for record in corpus.records] + [model / WEIGHTS for model in starter]:
        digest.update(file_key(path))
    own = tuple(name for name in (parts or Parts()).given() if name != "box_rule")  # training makes no boxes
    if old := _same_run(folder, recipe, digest.hexdigest()):
        if own or old.parts:  # nothing can tell whether a function is the one that it was
            raise InputError(f"{folder}: a run with parts of your own is not resumed; choose an empty folder")
        return old
    found = Vocabulary.build((words(text) for photo in corpus.captions for text in photo), recipe.min_count)
    if starter:
        old = Config.read(starter[0])
        if "attention" in set(old.parts) - set(own):
            raise InputError(f"{recipe.start}: was trained with your own attention; give it again, in parts")
        new = found.words if recipe.objective == "cross-entropy" else ()  # a reward cannot teach a word never drawn
        vocabulary, labels = tuple(dict.fromkeys(old.vocabulary + new)), old.labels
    elif found.words:
        vocabulary, labels = found.words, tuple(FAMILIES[recipe.model.family].labels(recipe, corpus, found))
    else:
        raise InputError(f"no word occurs {recipe.min_count} times in the training captions: lower min_count")
    return Config(recipe=recipe, data=digest.hexdigest(), vocabulary=vocabulary, labels=labels, parts=own)


@contextmanager
def claim(folder: Path, config: Config) -> Iterator[None]:
    """Keeps a second process from training into the same folder."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another process is training into this folder") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a run's folder ({error.strerror})") from None
    with lock:
        _same_run(folder, config.recipe, config.data)  # another may have come and gone since `configure` looked
        yield


def begin(folder: Path, config: Config, corpus: Corpus) -> None:
    """Writes what does not change during a run."""
    if fresh := not (folder / CHECKPOINT).exists():
        config.write(folder)
    if fresh or not (folder / SEEN).exists():
        write_seen(folder, corpus.seen)


def _same_run(folder: Path, recipe: Recipe, data: str) -> Config | None:
    """None for a folder that is empty or absent. Anything in it but this run is refused."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, and cannot be used as a run's folder")
    if str(folder).encode(errors="replace").decode() != str(folder):
        raise InputError(f"{folder}: weights cannot be read from a path that is not UTF-8; choose another folder")
    names = contents(folder) - {LOCK, f".{CONFIG}.part"}
    if not names:
        return None
    if CONFIG not in names:
        raise InputError(f"{folder}: holds {min(names)} but no run that can be resumed; choose an empty folder")
    old = Config.read(folder)
    # `start` is a path, which may change. The weights that it led to are in the digest.
    changes = list(_changes(old.recipe.model_dump(exclude={"start"}), recipe.model_dump(exclude={"start"})))
    if not changes and names <= {CONFIG, SEEN}:  # no epoch was finished, perhaps for a photo that is now mended
        return None
    if old.data != data:
        started_from_weights = recipe.start or old.recipe.start
        changes.append("other training data or starting weights" if started_from_weights else "other training data")
    if changes:
        raise InputError(f"{folder}: holds a run with {', '.join(changes)}; choose another folder")
    if (started := names & {WEIGHTS, HISTORY}) and CHECKPOINT not in names:
        raise InputError(f"{folder}: holds {min(started)} but no run that can be resumed; choose another folder")
    return old


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        before, now = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _changes(before, now, f"{prefix}{key}.")
        elif before != now:
            yield f"{prefix}{key}={before} (not {now})"


def read_history(folder: str | Path) -> History:
    """A row an epoch: the training losses, the validation scores and the seconds taken."""
    history: History = json.loads(read_text(Path(folder, HISTORY).expanduser()))
    return history
