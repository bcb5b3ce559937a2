"""Peak memory of `wsgic train`, besides the mapped cache, and of `wsgic caption`, on few photos and on many."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import typer

from benchmarks.record import record
from wsgic_lib import open_dataset


def peak_gigabytes(*arguments: object, with_files: bool = False) -> float:
    """Resident memory of a `wsgic` command, with or without the pages that are backed by files. Linux only."""
    peak = 0
    with psutil.Popen([sys.executable, "-m", "wsgic_lib", *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - (0 if with_files else memory.shared))
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"wsgic {arguments} failed")
    return peak / 1e9


def training_peak(data: Path, photos: int, epochs: int = 1) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        changes = [f"--set=epochs={epochs}", f"--set=train_photos={photos}"]
        return peak_gigabytes("train", "flickr8k", "--data", data, "--out", scratch, *changes)


def main(data: Path) -> None:
    photos = [record.image for record in open_dataset(data).records("train")]
    peaks = {f"`wsgic train flickr8k`, {n:,} photos": training_peak(data, n) for n in (len(photos) // 10, len(photos))}
    peaks |= {
        f"`wsgic caption`, {n:,} photos": peak_gigabytes("caption", *photos[:n], with_files=True) for n in (10, 1000)
    }
    record("memory", {"gigabytes": peaks})


if __name__ == "__main__":
    typer.run(main)
