"""One epoch on a tenth of the photos and on all of them, from cached features: time, and memory besides the cache."""

import tempfile
from pathlib import Path

import typer

from benchmarks.memory import peak_gigabytes
from benchmarks.record import record
from wsgic_lib import open_dataset
from wsgic_lib.training.runs import read_history


def main(data: Path) -> None:
    dataset, sizes = open_dataset(data), {}
    for share in (10, 1):
        train, val = (len(dataset.ids(split)) // share for split in ("train", "val"))
        changes = [f"--set={change}" for change in ("epochs=1", f"train_photos={train}", f"val_photos={val}")]
        with tempfile.TemporaryDirectory() as run:
            peak = peak_gigabytes("train", "ablation", "--data", data, "--out", run, *changes)
            sizes[train] = {"gigabytes": peak, "seconds": read_history(run)[0]["seconds"]}
    record("scaling", {"seed": 0, "sizes": sizes})


if __name__ == "__main__":
    typer.run(main)
