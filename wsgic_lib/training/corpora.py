"""Gathers what a run learns from, and keeps every held-out photo out of it."""

from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.data.datasets import Source, open_dataset
from wsgic_lib.data.records import Corpus, Dataset, refuse_missing
from wsgic_lib.errors import InputError
from wsgic_lib.training.recipe import Recipe


def _held_out(datasets: list[Dataset]) -> dict[tuple[str, tuple[str, ...]], str]:
    """Where each photo is held out. Two sets may use one id for different photos, so the key has its captions too."""
    found = {}
    for dataset in datasets:
        for split in filter(dataset.has, ("val", "test")):
            for id in dataset.ids(split):
                found[id, dataset.captions(id)] = f"the {split} split of {dataset.folder}"
    return found


def corpora(data: Source | list[Source] | tuple[Source, ...], recipe: Recipe) -> tuple[Corpus, Corpus]:
    """For training, and for validation."""
    datasets = [open_dataset(source) for source in (data if isinstance(data, list | tuple) else [data])]
    if not datasets:
        raise InputError("there is no data set to train on")
    for dataset in datasets:
        refuse_missing(dataset, ["train", *filter(dataset.has, ["val"])])
    records = [record for dataset in datasets for record in dataset.records("train")[: recipe.train_photos]]
    if not records:
        raise InputError(f"{datasets[0].folder}: its train split has no photos")
    held_out = _held_out(datasets)
    for record in records:
        if where := held_out.get((record.id, record.captions)):
            raise InputError(f"training photo {record.id} is also in {where}: take it out of one of the two lists")
    imagines = isinstance(recipe.model, AlignedSettings) and recipe.model.imagined > 0
    texts = [captions for dataset in datasets if imagines for captions in dataset.captions_without_photos()]
    secret = {captions for _, captions in held_out}
    validation = datasets[0].records("val")[: recipe.val_photos] if datasets[0].has("val") else []
    return Corpus(records, [text for text in texts if text not in secret]), Corpus(validation)
