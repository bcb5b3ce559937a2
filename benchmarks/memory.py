"""Peak memory of `wsgic train`, besides the mapped cache, on few photos and on many."""

import tempfile
from pathlib import Path

import typer

from benchmarks.record import record
from benchmarks.timing import wsgic_command
from wsgic_lib import open_dataset


def peak_gigabytes(*arguments: object) -> float:
    """Resident memory of a `wsgic` command, without the pages that are backed by files."""
    return wsgic_command(*arguments, with_files=False).gigabytes


def training_peak(data: Path, photos: int, epochs: int = 1) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        changes = [f"--set=epochs={epochs}", f"--set=train_photos={photos}"]
        return peak_gigabytes("train", "flickr8k", "--data", data, "--out", scratch, *changes)


def main(data: Path) -> None:
    photos = [record.image for record in open_dataset(data).records("train")]
    peaks = {f"`wsgic train flickr8k`, {n:,} photos": training_peak(data, n) for n in (len(photos) // 10, len(photos))}
    record("memory", {"gigabytes": peaks})


if __name__ == "__main__":
    typer.run(main)
