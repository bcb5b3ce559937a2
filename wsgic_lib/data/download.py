"""Fetches a public data set, as `sources.yaml` describes it. The folder appears whole, or not at all."""

import filecmp
import logging
import os
import shutil
import zipfile
import zlib
from fnmatch import fnmatch
from pathlib import Path, PureWindowsPath

import pooch
from filelock import FileLock
from pydantic import Field, NonNegativeInt, TypeAdapter, ValidationError
from tqdm.auto import tqdm

from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import amount, contents, data_root, own_data, read_yaml
from wsgic_lib.settings import Settings

OUR_FILES = ("train.txt", "val.txt", "test.txt", "credits.csv")  # that the repository has under data/NAME
RECEIPT = "DOWNLOADED.txt"  # says where the files came from, and under which terms


class File(Settings):
    url: str = Field(pattern=r"^https?://.+/[\w-][\w.-]*$")
    bytes: NonNegativeInt  # roughly, for the check of free disk
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    unpack: tuple[str, ...] = ()  # patterns for the members to take from a zip. With none, the file is kept as it is

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


class Download(Settings):
    terms: str
    files: tuple[File, ...]


def sources() -> dict[str, Download]:
    """Ours, or those in the file that $WSGIC_SOURCES names, as for a mirror."""
    path = Path(os.environ.get("WSGIC_SOURCES") or Path(__file__).with_name("sources.yaml"))
    try:
        return TypeAdapter(dict[str, Download]).validate_python(read_yaml(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None


def _need(size: int, folder: Path, what: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(f"{what} needs {amount(size)} of disk in {folder}, and {amount(free)} is free")


def _fetch(file: File, folder: Path, progress: bool) -> Path:
    """A file that an earlier try finished is not fetched again."""
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(file.url, file.sha256, file.name, folder, progressbar=progress and file.bytes > 10**6)
    except ValueError:
        raise InputError(f"{file.url}: its checksum is wrong, so it is damaged or has been changed") from None
    except OSError as error:  # those of requests are among them
        raise InputError(f"{file.url}: could not be downloaded ({error})") from None
    path = folder / file.name
    with path.open("rb") as opened:
        start = opened.read(200)
    if not start or start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        path.unlink()
        raise InputError(f"{file.url}: the server sent nothing, or a web page, in place of the file")
    return path


def _unpack(archive: Path, file: File, folder: Path, progress: bool) -> None:
    """zipfile checks each member's CRC, and makes no links."""
    try:
        with zipfile.ZipFile(archive) as opened:
            for name in opened.namelist():
                if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
                    raise zipfile.BadZipFile(f"{name} would be unpacked outside the folder")
            if not file.unpack and opened.testzip():
                raise zipfile.BadZipFile("a member fails its check")
            if absent := [
                pattern for pattern in file.unpack if not any(fnmatch(n, pattern) for n in opened.namelist())
            ]:
                raise zipfile.BadZipFile(f"it holds no {absent[0]}")
            wanted = [m for m in opened.infolist() if any(fnmatch(m.filename, pattern) for pattern in file.unpack)]
            _need(sum(member.file_size for member in wanted), folder, file.name)
            for member in tqdm(wanted, f"unpacking {file.name}", unit="file", disable=not (progress and wanted)):
                opened.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        archive.unlink()
        raise InputError(f"{file.url}: not a whole zip file of the data ({error})") from None


def download(name: str, root: str | Path | None = None, progress: bool = True) -> Path:
    """Returns the folder `root/name`, which is fetched unless it has been. `root` is by default $WSGIC_DATA."""
    if name not in (known := sources()):
        raise InputError(f"unknown data set {name!r}: choose from {', '.join(known)}")
    source, root = known[name], Path(root or data_root()).expanduser()
    target = (root / name).resolve() if (root / name).is_symlink() else root / name  # to a larger disk, say
    root, work = target.parent, target.with_name(f".{name}.part")
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f".{name}.lock"):
        if (target / RECEIPT).exists():
            return target
        ours = {path.name: path for path in own_data().glob(f"{name}/*") if path.name in OUR_FILES}
        if other := [
            n for n in contents(target) if not (n in ours and filecmp.cmp(ours[n], target / n, shallow=False))
        ]:
            raise InputError(f"{target}: holds {min(other)}, which a download could overwrite; choose another folder")
        fetched, draft = work / "files", work / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        _need(sum(f.bytes * (1 + (not (fetched / f.name).exists())) for f in source.files), root, name)
        draft.mkdir(parents=True)
        try:
            for path in ours.values():
                shutil.copyfile(path, draft / path.name)
            for file in source.files:
                path = _fetch(file, fetched, progress)
                if path.suffix == ".zip":
                    _unpack(path, file, draft, progress)
                if not file.unpack:
                    shutil.copyfile(path, draft / file.name)
            lines = [source.terms, "", *(file.url for file in source.files)]
            (draft / RECEIPT).write_text("\n".join(lines) + "\n", encoding="utf-8")
            if target.exists():  # it holds our split lists and nothing else
                shutil.rmtree(target)
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(work)
    return target
