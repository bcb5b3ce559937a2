"""Karpathy and Fei-Fei's JSON (2015), which holds the splits that both papers use."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from wsgic_lib.data.large_json import read_json
from wsgic_lib.data.splits import SPLITS, Splits

FILES = ("dataset_coco.json", "dataset_flickr30k.json", "dataset_flickr8k.json")


class _Sentence(BaseModel):
    raw: str


class Entry(BaseModel):
    filename: str
    split: Literal["train", "restval", "val", "test"]  # restval is the rest of COCO's val2014, and is trained on
    sentences: list[_Sentence]
    cocoid: int | None = None

    @property
    def id(self) -> str:
        return Path(self.filename).stem if self.cocoid is None else str(self.cocoid)


class _File(BaseModel):
    images: list[Entry]


def read_karpathy(path: Path) -> list[Entry]:
    return read_json(path, _File, "Karpathy's JSON", unused="tokens").images


def karpathy_splits(entries: list[Entry]) -> Splits:
    return {split: [e.id for e in entries if e.split.replace("restval", "train") == split] for split in SPLITS}
