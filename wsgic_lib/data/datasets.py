"""Opens a data set, by folder or by name."""

from pathlib import Path

from filelock import FileLock

from wsgic_lib.data.captioned import Captioned, CaptionTable, KarpathyFile, TokenFile
from wsgic_lib.data.coco import Coco, caption_files
from wsgic_lib.data.entities import Entities, has_entities
from wsgic_lib.data.karpathy import FILES
from wsgic_lib.data.records import Dataset
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.errors import InputError
from wsgic_lib.files import cache_folder, can_write, find_named

Source = str | Path | Dataset
TABLES = ("captions.csv", "captions.tsv", "captions.txt")
TOKEN_FILES = ("[!.]*.token", "[!.]*.token.txt", "Flickr8k_text/[!.]*.token.txt")
SCENES_VERSION = 1  # raise it when the generator changes


def open_dataset(source: Source) -> Dataset:
    """A folder in any layout that we read, or "scenes" for the generated scenes (a folder is "./scenes")."""
    if not isinstance(source, str | Path):
        return source
    if source == "scenes":
        folder = cache_folder() / f"scenes-{SCENES_VERSION}"
        if not folder.is_dir():
            if not can_write(folder):
                raise InputError(f"{folder.parent}: cannot be written to; name another folder in WSGIC_CACHE")
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                return Entities(folder if folder.is_dir() else generate_scenes(folder))
        return Entities(folder)
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise InputError(f"{source}: no such folder")
    if caption_files(folder):
        return Coco(folder)
    if has_entities(folder):
        return Entities(folder)
    readers: dict[type[Captioned], list[Path]] = {
        CaptionTable: [path for name in TABLES if (path := find_named(folder, name))],
        TokenFile: [path for pattern in TOKEN_FILES for path in folder.glob(pattern) if "lemma" not in path.name],
        KarpathyFile: [folder / name for name in FILES if (folder / name).exists()],
    }
    for reader, files in readers.items():
        if len(files) > 1:
            raise InputError(f"{folder}: holds both {files[0].name} and {files[1].name}; keep the one that is meant")
        if files:
            return reader(folder, files[0])
    raise InputError(
        f"{folder}: not a data set: it has no captions.csv, token file or Karpathy's JSON, "
        "and no annotations.zip, Sentences/ or COCO captions"
    )
