"""Flickr30k Entities (Plummer et al., 2015), in its official layout.

Captions come from `Sentences/<id>.txt`. Boxes come from `Annotations/<id>.xml`, which only `references` opens.
"""

import json
import re
import zipfile
import zlib
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from wsgic_lib.data.karpathy import karpathy_splits, read_karpathy
from wsgic_lib.data.photos import find_photos
from wsgic_lib.data.records import Dataset, Mention, Reference, ReferenceCaption
from wsgic_lib.data.splits import SPLITS, check_split, listed_splits, read_ids
from wsgic_lib.errors import InputError
from wsgic_lib.files import decode, read_text
from wsgic_lib.grounding.boxes import Box, union
from wsgic_lib.text.lemmas import class_of

PHOTO_FOLDERS = ("images", "flickr30k-images", "flickr30k_images", "Flicker8k_Dataset")
_PIECE = re.compile(r"\[/EN#(\d+)(\S*) ([^\[\]]+)\]|\S+")  # "[/EN#542/people A man]", or a plain token


class Phrase(NamedTuple):
    chain: str  # phrases that mean the same thing share a chain; chain "0" is not visual
    last: int  # index of its last token
    types: tuple[str, ...]


def parse_sentence(line: str) -> tuple[list[str], list[Phrase]]:
    tokens: list[str] = []
    phrases = []
    for piece in _PIECE.finditer(line):
        tokens += (piece[3] or piece[0]).split()
        if piece[1]:
            phrases.append(Phrase(piece[1], len(tokens) - 1, tuple(piece[2].split("/")[1:])))
    return tokens, phrases


def parse_annotation(xml: str) -> tuple[tuple[int, int], dict[str, Box]]:
    """The frame's size, and for each chain that has boxes their union, counted from 0 where the XML counts from 1."""
    root = ElementTree.fromstring(xml)
    width, height = (int(root.findtext(f"size/{side}", "")) for side in ("width", "height"))
    if min(width, height) < 1:
        raise ValueError(f"size {width} x {height}")
    chains = defaultdict(list)
    for thing in root.iterfind("object[bndbox]"):
        x1, y1, x2, y2 = (float(thing.findtext(f"bndbox/{edge}", "")) - 1 for edge in ("xmin", "ymin", "xmax", "ymax"))
        for name in thing.iterfind("name"):
            chains[(name.text or "").strip()].append((x1, y1, x2, y2))
    return (width, height), {chain: union(boxes) for chain, boxes in chains.items() if chain != "0"}


def _photo_id(name: str) -> str:
    """Flickr30k has `<id>.jpg`, and Flickr8k `<id>_<secret>.jpg`."""
    return re.sub(r"^(\d+)_[0-9a-fA-F]{10}$", r"\1", Path(name).stem)


def flickr_id(name: str) -> str | None:
    return f"flickr:{id}" if (id := _photo_id(name)).isdecimal() and len(id) > 4 else None


def has_entities(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("annotations.zip", "Sentences", "annotations/Sentences"))


class Entities(Dataset):
    """A folder with photos, `annotations.zip` or its contents, and split lists or else Karpathy's JSON."""

    format = "Flickr30k Entities"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unpacked = next(
            (path for path in (folder, folder / "annotations") if (path / "Sentences").is_dir()), None
        )
        path = folder / "dataset_flickr30k.json"
        self._karpathy = karpathy_splits(read_karpathy(path)) if path.exists() and not listed_splits(folder) else None
        self.split_by = path.name if self._karpathy else "its lists"

    def public_id(self, id: str) -> str | None:
        return flickr_id(id)

    def has(self, split: str) -> bool:
        return bool(self._karpathy) or split in listed_splits(self.folder)

    def ids(self, split: str) -> list[str]:
        check_split(split)
        return self._karpathy[split] if self._karpathy else read_ids(self.folder, split, _photo_id)

    def captions(self, id: str) -> tuple[str, ...]:
        return tuple(" ".join(tokens) for tokens, _ in self._sentences(id))

    def photo(self, id: str) -> Path | None:
        return self._photos.get(id)

    def captions_without_photos(self) -> list[tuple[str, ...]]:
        """Leaves out our splits' ids and, if their list is in the folder, Karpathy's validation and test ids."""
        taken = set(self._photos).union(*map(self.ids, filter(self.has, SPLITS)))
        if (path := self.folder / "split_ids_flickr30k_entities.json").exists():
            try:
                karpathy = json.loads(read_text(path))
                taken.update(map(str, karpathy["val"] + karpathy["test"]))
            except (json.JSONDecodeError, KeyError, TypeError):
                raise InputError(f'{path}: expected JSON with lists of ids under "val" and "test"') from None
        files = self._unpacked.glob("Sentences/*") if self._unpacked else map(Path, self._archive.namelist())
        ids = {file.stem for file in files if file.match("Sentences/[!.]*.txt")}
        return [self.captions(id) for id in sorted(ids - taken)]

    def references(self, split: str) -> list[Reference]:
        classes = self.classes()
        return [self._reference(id, classes) for id in self.ids(split)]

    def classes(self) -> dict[str, str]:
        path = next(iter(sorted(self.folder.glob("[!.]*class_name.txt"))), None)
        if path is None:
            raise InputError(
                f"{self.folder}: no flickr30k_class_name.txt, the list of scored words; it is in data/flickr30k/ "
                "of github.com/facebookresearch/grounded-video-description"
            )
        return {name: name for name in read_text(path).lower().split()}

    def _reference(self, id: str, classes: dict[str, str]) -> Reference:
        name = f"Annotations/{id}.xml"
        xml = self._read(name)
        try:
            size, boxes = parse_annotation(xml)
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"{self.folder}: {name} is malformed ({error})") from None
        captions = []
        for tokens, phrases in self._sentences(id):
            tokens = [token.lower() for token in tokens]
            mentions = [
                Mention(last, label, boxes[chain], types=types)
                for chain, last, types in phrases
                if chain in boxes and (label := class_of(tokens[last], classes))
            ]
            captions.append(ReferenceCaption(tuple(tokens), tuple(mentions)))
        return Reference(id, size, tuple(captions))

    def _sentences(self, id: str) -> list[tuple[list[str], list[Phrase]]]:
        name = f"Sentences/{id}.txt"
        sentences = [parse_sentence(line) for line in self._read(name).split("\n") if line.strip()]
        if not sentences:
            raise InputError(f"{self.folder}: {name} has no captions")
        if any("[/EN#" in token for tokens, _ in sentences for token in tokens):
            raise InputError(f"{self.folder}: {name} has a phrase whose bracket is not closed")
        return sentences

    def _read(self, name: str) -> str:
        if self._unpacked:
            return read_text(self._unpacked / name)
        try:
            return decode(self._archive.read(name), name)
        except KeyError:
            raise InputError(f"{self.folder / 'annotations.zip'}: holds no {name}") from None
        except (zipfile.BadZipFile, zlib.error) as error:
            raise self._damaged(error) from None

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(self.folder / "annotations.zip")
        except zipfile.BadZipFile as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.folder / 'annotations.zip'}: cut off or damaged ({error})")

    @cached_property
    def _photos(self) -> dict[str, Path]:
        return {_photo_id(path.name): path for name in PHOTO_FOLDERS for path in find_photos(self.folder / name)}
