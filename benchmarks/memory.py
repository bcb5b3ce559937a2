"""Peak memory of `wsgic train`, besides the mapped cache, for a tenth of the photos and for all of them."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import typer

from benchmarks.record import record
from wsgic_lib import open_dataset


def peak_gigabytes(*arguments: object) -> float:
    """Resident memory of a `wsgic` command, less the pages that are backed by files. Linux only."""
    peak = 0
    with psutil.Popen([sys.executable, "-m", "wsgic_lib", *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"wsgic {arguments} failed")
    return peak / 1e9


def training_peak(data: Path, photos: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        for path in data.resolve().iterdir():
            if path.name != "train.txt":
                Path(scratch, path.name).symlink_to(path)
        Path(scratch, "train.txt").write_text("\n".join(open_dataset(data).ids("train")[:photos]))
        return peak_gigabytes("train", "flickr8k", "--data", scratch, "--out", f"{scratch}/run", "--set", "epochs=1")


def main(data: Path) -> None:
    count = len(open_dataset(data).ids("train"))
    record("training-memory", {"gigabytes": {photos: training_peak(data, photos) for photos in (count // 10, count)}})


if __name__ == "__main__":
    typer.run(main)
