"""Gathers what a run learns from, and keeps every held-out photo out of it."""

from contextlib import suppress

from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.data.records import Corpus, Dataset
from wsgic_lib.errors import InputError
from wsgic_lib.training.recipe import Recipe


def _held_out(datasets: list[Dataset]) -> dict[tuple[str, tuple[str, ...]], str]:
    """Where each photo is held out. Two sets may use one id for different photos, so the key has its captions too."""
    found = {}
    for dataset in datasets:
        for split in ("val", "test"):
            with suppress(InputError):  # a set need not have these splits
                for id in dataset.ids(split):
                    found[id, dataset.captions(id)] = f"the {split} split of {dataset.folder}"
    return found


def corpora(datasets: list[Dataset], recipe: Recipe) -> tuple[Corpus, Corpus]:
    """For training, and for validation."""
    if not datasets:
        raise InputError("there is no data set to train on")
    records, held_out = [record for dataset in datasets for record in dataset.records("train")], _held_out(datasets)
    for record in records:
        if where := held_out.get((record.id, record.captions)):
            raise InputError(f"training photo {record.id} is also in {where}: take it out of one of the two lists")
    imagines = isinstance(recipe.model, AlignedSettings) and recipe.model.imagined > 0
    texts = [captions for dataset in datasets if imagines for captions in dataset.captions_without_photos()]
    secret = {captions for _, captions in held_out}
    return Corpus(records, [text for text in texts if text not in secret]), Corpus(datasets[0].records("val"))
