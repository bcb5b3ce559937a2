"""COCO (Lin et al., 2014), in its own JSON.

Captions come from `annotations/captions_<part>.json`, and photos from `<part>/`. Boxes come from
`annotations/instances_<part>.json`, which only `references` and `classes` open.
"""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from pydantic import Field, FiniteFloat, PositiveInt

from wsgic_lib.data.instances import reference_caption
from wsgic_lib.data.karpathy import karpathy_splits, read_karpathy
from wsgic_lib.data.large_json import read_json
from wsgic_lib.data.records import Dataset, Reference
from wsgic_lib.data.splits import SPLITS, check_split, listed_splits, read_ids
from wsgic_lib.errors import InputError
from wsgic_lib.files import read_text
from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.text.tokens import spaced

_Length = Annotated[FiniteFloat, Field(ge=0)]


@dataclass(slots=True)
class _Image:
    id: int | str
    file_name: str
    width: PositiveInt
    height: PositiveInt


@dataclass(slots=True)
class _Caption:
    image_id: int | str
    caption: str


@dataclass(slots=True)
class _Captions:
    images: list[_Image]
    annotations: list[_Caption]


@dataclass(slots=True)
class _Instance:
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]  # x, y, width, height; a crowd has one too


@dataclass(slots=True)
class _Category:
    id: int
    name: str


@dataclass(slots=True)
class _Instances:
    annotations: list[_Instance]
    categories: list[_Category]


class _Photo(NamedTuple):
    part: str  # such as "val2017"
    path: Path
    size: Size
    captions: tuple[str, ...]


File = TypeVar("File", _Captions, _Instances)


def _read(path: Path, shape: type[File]) -> File:
    return read_json(path, shape, "COCO's JSON", unused="segmentation")


def _photo_id(name: str) -> str:
    return Path(name).stem.rpartition("_")[2].lstrip("0") or "0"


def coco_id(name: str) -> str | None:
    match = re.fullmatch(r"(?:COCO_[a-z]+20\d\d_)?(\d{12})\.jpg", name)
    return f"coco:{int(match[1])}" if match else None


def caption_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("annotations/captions_*.json"))


class Coco(Dataset):
    """The splits are those of `train.txt`, `val.txt` and `test.txt`; else of Karpathy's JSON; else COCO's own parts."""

    format = "COCO"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._instances: dict[str, _Instances] = {}
        self._lists, path = listed_splits(folder), folder / "dataset_coco.json"
        self._karpathy = karpathy_splits(read_karpathy(path)) if path.exists() and not self._lists else None
        self.split_by = "its lists" if self._lists else path.name if self._karpathy else "COCO's own parts"

    def public_id(self, id: str) -> str | None:
        return coco_id(self._photos[id].path.name)

    def has(self, split: str) -> bool:
        if self._lists or self._karpathy:
            return bool(self._karpathy) or split in self._lists
        return any(photo.part.startswith(split) for photo in self._photos.values())

    def ids(self, split: str) -> list[str]:
        check_split(split)
        if self._lists or self._karpathy:
            ids = self._karpathy[split] if self._karpathy else read_ids(self.folder, split, self._listed_id)
            if missing := [id for id in ids if id not in self._photos]:
                raise InputError(
                    f"{self.folder}: id {missing[0]!r} of the {split} split has no captions in annotations/"
                )
            return ids
        if ids := [id for id, photo in self._photos.items() if photo.part.startswith(split)]:
            return ids
        parts = ", ".join(dict.fromkeys(photo.part for photo in self._photos.values()))
        raise InputError(
            f"{self.folder}: has no {split} split: there is no {split}.txt, and its captions are for {parts}"
        )

    def _listed_id(self, name: str) -> str:
        return name if name in self._photos else _photo_id(name)

    def captions(self, id: str) -> tuple[str, ...]:
        return tuple(map(spaced, self._photos[id].captions))

    def photo(self, id: str) -> Path | None:
        return path if (path := self._photos[id].path).is_file() else None

    def captions_without_photos(self) -> list[tuple[str, ...]]:
        """Those of the photos that the split lists leave out, and `captions_without_photos.tsv`."""
        every_list = len(self._lists) == len(SPLITS)  # else a photo that is left out may yet be a test photo
        listed = {id for split in self._lists for id in self.ids(split)}
        unlisted = [self.captions(id) for id in self._photos if every_list and id not in listed]
        path, groups = self.folder / "captions_without_photos.tsv", defaultdict(list)
        for number, line in enumerate(read_text(path).split("\n") if path.exists() else (), 1):
            id, _, caption = line.partition("\t")
            if id.strip().isdecimal() and caption.strip():
                groups[str(int(id))].append(caption.strip())
            elif line.strip() and (groups or number > 2):  # a title and a header may come first
                raise InputError(f"{path}: line {number} is not a numeric id, a tab and a caption")
        return unlisted + [tuple(captions) for id, captions in groups.items() if id not in self._photos]

    def classes(self) -> dict[str, str]:
        """The categories' names, and the further words of `coco_class_name.txt`: a line a class, its name first."""
        path = self.folder / "coco_class_name.txt"
        lines = read_text(path).lower().splitlines() if path.exists() else []
        lists = [[word.strip() for word in line.split(",") if word.strip()] for line in lines]
        part = max(photo.part for photo in self._photos.values())  # all have the same categories; val is small
        names = {category.name.lower() for category in self._instances_of(part).categories}
        found = {word: words[0] for words in reversed(lists) if words and words[0] in names for word in words}
        return found | {name: name for name in sorted(names)}

    def references(self, split: str) -> list[Reference]:
        classes, boxes = self.classes(), self.instances(split)
        return [
            Reference(
                id, self._photos[id].size, tuple(reference_caption(c, boxes[id], classes) for c in self.captions(id))
            )
            for id in self.ids(split)
        ]

    def instances(self, split: str) -> dict[str, dict[str, list[Box]]]:
        """For each photo and class, its boxes, named in a caption or not."""
        boxes: dict[str, dict[str, list[Box]]] = {id: {} for id in self.ids(split)}
        for part in sorted({self._photos[id].part for id in boxes}):
            names = {category.id: category.name.lower() for category in self._instances_of(part).categories}
            for thing in self._instances_of(part).annotations:
                if thing.category_id not in names:
                    raise InputError(f"{self.folder}: instances_{part}.json has no category {thing.category_id}")
                if (found := boxes.get(str(thing.image_id))) is not None:
                    x, y, width, height = thing.bbox
                    box = (x, y, x + max(width - 1, 0), y + max(height - 1, 0))
                    found.setdefault(names[thing.category_id], []).append(box)
        return boxes

    def _instances_of(self, part: str) -> _Instances:
        if part not in self._instances:
            self._instances[part] = _read(self.folder / "annotations" / f"instances_{part}.json", _Instances)
        return self._instances[part]

    @cached_property
    def _photos(self) -> dict[str, _Photo]:
        """Those that have a caption."""
        photos: dict[str, _Photo] = {}
        for path in caption_files(self.folder):
            part, content, captions = path.stem.removeprefix("captions_"), _read(path, _Captions), defaultdict(list)
            for entry in content.annotations:
                if entry.caption.strip():
                    captions[str(entry.image_id)].append(entry.caption)
            for image in content.images:
                if texts := tuple(captions[str(image.id)]):
                    file = self.folder / part / Path(image.file_name).name
                    old = photos.get(id := str(image.id))
                    # COCO's own 2014 and 2017 parts list the same photos, under two names.
                    if old and old.path != file and (coco_id(file.name) or "") != coco_id(old.path.name):
                        raise InputError(f"{path}: {file} and {old.path} both have id {id}; give each photo its own")
                    photos[id] = _Photo(part, file, (image.width, image.height), texts)
            if strays := captions.keys() - {str(image.id) for image in content.images}:
                logging.getLogger(__name__).warning(
                    "%s: the captions of %d ids, such as %s, are of no listed image", path, len(strays), min(strays)
                )
        if not photos:
            raise InputError(f"{self.folder}: no photo in annotations/ has a caption")
        return photos
