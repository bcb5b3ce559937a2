"""Reading users' text files, writing our own without ever leaving half of one, and where caches go."""

import codecs
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_cache_path

from wsgic_lib.errors import InputError

MAX_TEXT_BYTES = 1 << 30
_PACKAGE = Path(__file__).parent
LITTER = {".DS_Store", ".ipynb_checkpoints", "Thumbs.db", "desktop.ini"}


def cache_folder() -> Path:
    """Holds only what can be made again: features and generated scenes."""
    return Path(os.environ.get("WSGIC_CACHE") or user_cache_path("wsgic"))


def own_data() -> Path:
    """Our split lists and recorded results: a clone's data/, which a wheel carries inside the package."""
    return _PACKAGE / "own_data" if (_PACKAGE / "own_data").is_dir() else _PACKAGE.parent / "data"


def data_root() -> Path:
    """Where data sets go: $WSGIC_DATA, by default a clone's data/, or else ./data."""
    default = own_data() if own_data().name == "data" else "data"
    return Path(os.environ.get("WSGIC_DATA") or default).expanduser()


def nearest(path: Path) -> Path:
    """The path itself if it exists, or else the closest folder above it that does."""
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def can_write(folder: Path) -> bool:
    return os.access(nearest(folder), os.W_OK)


def find_named(folder: Path, name: str) -> Path | None:
    """The file or folder of this name, in any letter case."""
    found = sorted(path for path in folder.iterdir() if path.name.casefold() == name)
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else None


def amount(size: float) -> str:
    """Bytes, for people."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def contents(folder: Path) -> set[str]:
    """The names in a folder, less what file browsers and Jupyter leave about. An absent folder has none."""
    return {path.name for path in folder.iterdir()} - LITTER if folder.is_dir() else set()


def decode(data: bytes, name: object) -> str:
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TEXT_BYTES >> 30} GiB")
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not YAML ({' '.join(str(error).split())})") from None


def file_key(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which then replaces `path` in one step."""
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # a failed write does not say which file it was
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
