"""Photos beside one file of captions: a user's table, Flickr8k's token file, or Karpathy's JSON."""

import math
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from wsgic_lib.data.album import Album
from wsgic_lib.data.coco import coco_id
from wsgic_lib.data.entities import flickr_id
from wsgic_lib.data.instances import reference_caption
from wsgic_lib.data.karpathy import karpathy_splits, read_karpathy
from wsgic_lib.data.photos import photo_size
from wsgic_lib.data.records import Dataset, Reference
from wsgic_lib.data.splits import SPLITS, Splits, check_split, listed_splits, split_by_lot
from wsgic_lib.data.table import read_table
from wsgic_lib.errors import InputError
from wsgic_lib.files import find_named, read_text
from wsgic_lib.grounding.boxes import Box
from wsgic_lib.text.lemmas import singular
from wsgic_lib.text.tokens import MAX_TOKENS, spaced, words

SPLIT_NAMES = {"training": "train", "validation": "val", "valid": "val", "dev": "val", "testing": "test"}
FLICKR8K_LISTS = {
    "train": "Flickr_8k.trainImages.txt",
    "val": "Flickr_8k.devImages.txt",
    "test": "Flickr_8k.testImages.txt",
}
EDGES = ("x1", "y1", "x2", "y2")


class Captioned(Dataset):
    """The splits are those of `train.txt`, `val.txt` and `test.txt`; else the file's own; else drawn by lot."""

    def __init__(self, folder: Path, file: Path) -> None:
        self.folder, self.file = folder, file
        self.album = Album(find_named(folder, "images") or folder)
        self._names: dict[str, str] = {}  # of the photo's file, for each id
        self._captions: dict[str, list[str]] = defaultdict(list)
        own = self.read()
        if not self._captions:
            raise InputError(f"{file}: has no captions")
        self._splits = self.read_lists({split: folder / f"{split}.txt" for split in listed_splits(folder)})
        self.split_by = "its lists" if self._splits else "its publishers or its split column" if own else "lot"
        self._splits = self._splits or own or split_by_lot(self._captions)

    @abstractmethod
    def read(self) -> Splits:
        """Calls `add` for each caption in the file. Returns the splits that the file gives, if any."""

    def add(self, id: str, name: str, caption: str, where: str) -> None:
        if len(text := spaced(caption).split()) > MAX_TOKENS:
            raise InputError(f"{self.file}: {where}: the caption is longer than the limit of {MAX_TOKENS} tokens")
        if words(caption):
            if self._names.setdefault(id, name) != name:
                raise InputError(f"{self.file}: {where}: {name} and {self._names[id]} would both be photo {id}")
            self._captions[id].append(" ".join(text))

    def read_lists(self, paths: dict[str, Path]) -> Splits:
        ids = {self.album.id(name): id for id, name in self._names.items() if paths} | {id: id for id in self._names}
        splits: Splits = {}
        for split, path in paths.items():
            names = filter(None, map(str.strip, read_text(path).splitlines()))
            splits[split] = list(dict.fromkeys(ids.get(name) or ids.get(self.album.id(name), name) for name in names))
            if unknown := [id for id in splits[split] if id not in self._captions]:
                raise InputError(f"{path}: {unknown[0]} has no caption in {self.file.name}")
        return splits

    def ids(self, split: str) -> list[str]:
        check_split(split)
        return [id for id in self._splits.get(split, []) if id in self._captions]

    def captions(self, id: str) -> tuple[str, ...]:
        return tuple(self._captions[id])

    def photo(self, id: str) -> Path | None:
        return self.album.find(self._names[id])

    def public_id(self, id: str) -> str | None:
        return coco_id(self._names[id]) or flickr_id(self._names[id])

    def classes(self) -> dict[str, str]:
        return {word: word for boxes in self._boxes.values() for word in boxes}

    def references(self, split: str) -> list[Reference]:
        classes, references = self.classes(), []
        for record in self.records(split):
            boxes, size = self._boxes.get(record.image, {}), photo_size(record.image)
            for x1, y1, x2, y2 in (box for found in boxes.values() for box in found):
                if x1 >= size[0] or y1 >= size[1] or max(x2, y2) <= 1 or min(x2, y2) < 0:
                    raise InputError(f"boxes.csv: {(x1, y1, x2, y2)} is not a box in the pixels of {record.id}, {size}")
            captions = tuple(reference_caption(caption, boxes, classes) for caption in record.captions)
            references.append(Reference(record.id, size, captions))
        return references

    @cached_property
    def _boxes(self) -> dict[Path, dict[str, list[Box]]]:
        """`boxes.csv`, if there is one. Training never opens it."""
        path, boxes = find_named(self.folder, "boxes.csv"), defaultdict[Path, dict[str, list[Box]]](dict)
        for line, row in read_table(path, ("image", "word", *EDGES)) if path else ():
            try:
                x1, y1, x2, y2 = (float(row[edge].replace(",", ".")) for edge in EDGES)
            except ValueError:
                raise InputError(f"{path}: line {line}: x1, y1, x2 and y2 must be numbers") from None
            if not (x1 <= x2 and y1 <= y2 and math.isfinite(x1 + y1 + x2 + y2)):
                raise InputError(f"{path}: line {line}: a box needs x1 <= x2 and y1 <= y2; these are edges, not sizes")
            if not ((photo := self.album.find(row["image"])) and (word := words(row["word"]))):
                raise InputError(f"{path}: line {line}: {'no word' if photo else 'no such photo as ' + row['image']}")
            boxes[photo].setdefault(" ".join([*word[-2:-1], singular(word[-1])]), []).append((x1, y1, x2, y2))
        return boxes


class CaptionTable(Captioned):
    format = "a caption table"

    def public_id(self, id: str) -> None:
        """A user's numbers may mean anything."""

    def read(self) -> Splits:
        chosen: dict[str, str] = {}
        for line, row in read_table(self.file, ("image", "caption")):
            if not row["image"]:
                raise InputError(f"{self.file}: line {line} names no image")
            id, split = self.album.id(row["image"]), row.get("split", "").casefold()
            self.add(id, id, row["caption"], f"line {line}")
            if split and (split := SPLIT_NAMES.get(split, split)) not in SPLITS:
                raise InputError(f"{self.file}: line {line}: split {split!r} is none of {', '.join(SPLITS)}")
            if split and chosen.setdefault(id, split) != split:
                raise InputError(f"{self.file}: line {line}: {id} is in two splits, {chosen[id]} and {split}")
        if chosen and (unplaced := [id for id in self._captions if id not in chosen]):
            raise InputError(f"{self.file}: {unplaced[0]} has no split, though other photos have")
        return _grouped(chosen.items())


def _grouped(pairs: Iterable[tuple[str, str]]) -> Splits:
    splits = defaultdict(list)
    for id, split in sorted(pairs):
        splits[split].append(id)
    return dict(splits)


class TokenFile(Captioned):
    format = "a token file"

    def read(self) -> Splits:
        for number, line in enumerate(read_text(self.file).split("\n"), 1):
            if match := re.match(r"(.+?)#\d+\s(.*)", line):
                if not match[1].endswith(".jpg.1"):  # Flickr8k has five captions of one photo that it lacks
                    self.add(Path(match[1]).stem, match[1], match[2], f"line {number}")
            elif line.strip():
                raise InputError(f"{self.file}: line {number} is not a name, # and a number, a tab and a caption")
        lists = {split: self.file.with_name(name) for split, name in FLICKR8K_LISTS.items()}
        return self.read_lists({split: path for split, path in lists.items() if path.exists()})


class KarpathyFile(Captioned):
    format = "Karpathy's JSON"

    def read(self) -> Splits:
        entries = read_karpathy(self.file)
        for entry in entries:
            for sentence in entry.sentences:
                self.add(entry.id, entry.filename, sentence.raw, entry.filename)
        return karpathy_splits(entries)
