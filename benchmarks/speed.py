"""Speed beside its baselines, as ratios from one run. Needs `pip install ".[bench]"`."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
import typer
from torchvision.models.detection import fasterrcnn_resnet50_fpn
from torchvision.transforms.functional import to_tensor
from transformers import AutoImageProcessor, DetrForObjectDetection

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.photos import find_photos, open_photo

MODELS = ("top-down", "aligned")
ROUNDS = 3
Job = Callable[[], object]


def median_seconds(jobs: dict[str, Job]) -> dict[str, float]:
    """The jobs take turns, so a slow minute of the machine falls on all of them. The first round only warms up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + ROUNDS):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


@torch.no_grad()
def photos_a_second(photos: list[Path]) -> dict[str, float]:
    """From files to results. The detectors run in float32 at their usual 800 pixels, and write no caption."""
    faster_rcnn = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None).eval()  # random weights
    detr = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    prepare = AutoImageProcessor.from_pretrained("facebook/detr-resnet-50")
    few, many = photos[:3], (photos * 32)[:32]
    jobs: dict[str, Job] = {
        "Faster R-CNN": lambda: [faster_rcnn([to_tensor(open_photo(photo))]) for photo in few],
        "DETR": lambda: [detr(**prepare(open_photo(photo), return_tensors="pt")) for photo in few],
    }
    jobs |= {name: lambda model=wsgic.load(name, "cpu"): model.caption(many) for name in MODELS}  # noqa: B008
    return {name: len(many if name in MODELS else few) / seconds for name, seconds in median_seconds(jobs).items()}


def process_seconds(photo: Path) -> dict[str, float]:
    commands = {"import torch": ["-c", "import torch"], "help": ["-m", "wsgic_lib", "--help"]}
    commands |= {name: ["-m", "wsgic_lib", "caption", str(photo), "--model", name] for name in MODELS}
    return median_seconds(
        {name: lambda c=c: subprocess.check_output([sys.executable, *c]) for name, c in commands.items()}
    )


def main(folder: Path) -> None:
    photos = find_photos(folder)
    record("speed", {"photos_a_second": photos_a_second(photos), "process_seconds": process_seconds(photos[0])})


if __name__ == "__main__":
    typer.run(main)
