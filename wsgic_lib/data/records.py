"""What a data set hands out. Training gets `Record`s; only scoring gets `Reference`s."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Box


@dataclass(frozen=True, slots=True)
class Record:
    """A photo and its captions. There is no field for a box, so no box can reach training."""

    id: str
    image: Path
    captions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Corpus:
    """All that a model may learn from."""

    records: list[Record]
    without_photos: list[tuple[str, ...]] = field(default_factory=list)  # the captions of each absent photo
    seen: set[str] = field(default_factory=set)  # what identifies these photos, and those of the starting model

    @property
    def captions(self) -> list[tuple[str, ...]]:
        return [record.captions for record in self.records] + self.without_photos


@dataclass(frozen=True, slots=True)
class Mention:
    """A token of a reference caption that has a box."""

    index: int
    label: str  # its class
    box: Box
    others: tuple[Box, ...] = ()  # also right, where the data does not say which instance is meant
    types: tuple[str, ...] = ()  # Entities gives a phrase one or more of eight, such as "people" and "clothing"


@dataclass(frozen=True, slots=True)
class ReferenceCaption:
    tokens: tuple[str, ...]
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """The right answers for one photo."""

    id: str
    size: tuple[int, int]  # width and height of the frame that the boxes are in, which need not be the file's
    captions: tuple[ReferenceCaption, ...]


class Dataset(ABC):
    folder: Path
    format: str
    split_by: str  # what decides the splits

    @abstractmethod
    def ids(self, split: str) -> list[str]: ...

    @abstractmethod
    def captions(self, id: str) -> tuple[str, ...]: ...

    @abstractmethod
    def photo(self, id: str) -> Path | None:
        """None if it is missing."""

    @abstractmethod
    def references(self, split: str) -> list[Reference]:
        """In the order of `records`."""

    @abstractmethod
    def classes(self) -> dict[str, str]:
        """The words that grounding is scored on, and the class of each."""

    def public_id(self, id: str) -> str | None:
        """What the photo is called in every copy of a public set."""
        return None

    def has(self, split: str) -> bool:
        return True

    def records(self, split: str) -> list[Record]:
        refuse_missing(self, [split])
        return [Record(id, photo, self.captions(id)) for id in self.ids(split) if (photo := self.photo(id))]

    def captions_without_photos(self) -> list[tuple[str, ...]]:
        """More text to train on: for each photo that is absent and in no held-out split, its captions."""
        return []


def refuse_missing(dataset: Dataset, splits: list[str]) -> None:
    ids = [id for split in splits for id in dataset.ids(split)]
    if missing := [id for id in ids if not dataset.photo(id)]:
        names = ", ".join(missing[:20]) + ", ... (wsgic data check lists all)" * (len(missing) > 20)
        raise InputError(
            f"{dataset.folder}: {len(missing)} of its {len(ids)} {' and '.join(splits)} photos are missing: {names}"
        )
