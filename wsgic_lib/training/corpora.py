"""Gathers what a run learns from, and keeps every held-out photo out of it."""

from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.catalogue import model_folder
from wsgic_lib.data.datasets import Source, open_dataset
from wsgic_lib.data.records import Corpus, refuse_missing
from wsgic_lib.data.seen import read_seen, seen_keys
from wsgic_lib.errors import InputError
from wsgic_lib.training.recipe import Recipe


def corpora(data: Source | list[Source] | tuple[Source, ...], recipe: Recipe) -> tuple[Corpus, Corpus]:
    """For training, and for validation. The second leaves out what the starting model was trained on."""
    datasets = [open_dataset(source) for source in (data if isinstance(data, list | tuple) else [data])]
    if not datasets:
        raise InputError("there is no data set to train on")
    held_out: dict[str, str] = {}  # where each photo is held out
    secret = set()  # and their captions
    for dataset in datasets:
        refuse_missing(dataset, ["train", *filter(dataset.has, ["val"])])
        for split in filter(dataset.has, ("val", "test")):
            for id in dataset.ids(split):
                held_out |= dict.fromkeys(seen_keys(dataset, id), f"the {split} split of {dataset.folder}")
                secret.add(dataset.captions(id))
    records, seen = [], read_seen(model_folder(recipe.start) if recipe.start else None)
    for dataset in datasets:
        for record in dataset.records("train")[: recipe.train_photos]:
            keys = seen_keys(dataset, record.id)
            if where := next(filter(None, map(held_out.get, keys)), None):
                raise InputError(f"training photo {record.id} is also in {where}: take it out of one of the two lists")
            records.append(record)
            seen |= keys
    if not records:
        raise InputError(f"{datasets[0].folder}: its train split has no photos")
    imagines = isinstance(recipe.model, AlignedSettings) and recipe.model.imagined > 0
    texts = [
        text for dataset in datasets if imagines for text in dataset.captions_without_photos() if text not in secret
    ]
    first = datasets[0]
    validation = [r for r in (first.records("val") if first.has("val") else []) if not seen_keys(first, r.id) & seen]
    return Corpus(records, texts, seen), Corpus(validation[: recipe.val_photos])
