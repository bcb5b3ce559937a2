"""The relation rules against 200 model-labelled captions that were not used to write them."""

import json
from collections import Counter
from pathlib import Path

import typer

from benchmarks.record import RESULTS, record
from wsgic_lib import open_dataset
from wsgic_lib.data.records import Dataset
from wsgic_lib.text.relations import RelationLabels, relations_in


def agreement(dataset: Dataset) -> dict[str, float]:
    """A label is right only if all of its words are: "standing" does not match "standing on"."""
    entries = json.loads((RESULTS.parent / "relation_labels.json").read_text())["labels"]
    right = found = wanted = 0
    for entry in entries:
        ours = Counter(relations_in(dataset.captions(entry["image_id"])[entry["caption"]]))
        right += (ours & Counter(entry["relations"])).total()
        found, wanted = found + ours.total(), wanted + len(entry["relations"])
    scores = {"precision": right / found, "recall": right / wanted, "f1": 2 * right / (found + wanted)}
    return {"captions": len(entries), "labels": wanted} | {name: 100 * score for name, score in scores.items()}


def main(data: Path) -> None:
    dataset = open_dataset(data)
    labels = RelationLabels.select(map(dataset.captions, dataset.ids("train")))
    record("relation-labels", agreement(dataset) | {"coverage": labels.coverage})


if __name__ == "__main__":
    typer.run(main)
