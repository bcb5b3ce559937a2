"""Opens a data set, by folder or by name."""

from pathlib import Path

from filelock import FileLock

from wsgic_lib.data.coco import Coco, caption_files
from wsgic_lib.data.entities import Entities
from wsgic_lib.data.records import Dataset
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.errors import InputError
from wsgic_lib.files import cache_folder

Source = str | Path | Dataset
SCENES_VERSION = 1  # raise it when the generator changes


def open_dataset(source: Source) -> Dataset:
    """A Flickr30k Entities or COCO folder, or "scenes" for the generated scenes (a folder is "./scenes")."""
    if not isinstance(source, str | Path):
        return source
    if source == "scenes":
        folder = cache_folder() / f"scenes-{SCENES_VERSION}"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            return Entities(folder if folder.is_dir() else generate_scenes(folder))
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise InputError(f"{source}: no such folder")
    return Coco(folder) if caption_files(folder) else Entities(folder)
