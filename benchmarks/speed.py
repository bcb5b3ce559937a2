"""Every speed beside its baseline, as ratios from one run. Needs `pip install ".[bench]"`."""

import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import typer

from benchmarks import jobs, tables
from benchmarks.record import record
from benchmarks.timing import ROUNDS, Job, Timing, command, joined, race, wsgic_command
from wsgic_lib.device import choose_device, fast_dtype
from wsgic_lib.grounding.boxes import iou

MODELS = ("top-down", "aligned", "pagnet")
Makers = dict[str, Callable[[], Job]]
Row = dict[str, Any]


def ratios(ours: Timing, baseline: Timing) -> list[float]:
    """The median, the least and the greatest, over the rounds."""
    each = [theirs / own for own, theirs in zip(ours.seconds, baseline.seconds, strict=True)]
    return [statistics.median(each), min(each), max(each)]


def row(job: str, against: str, ours: Timing, equal: Timing, baseline: Timing, agreement: str = "") -> Row:
    return {
        "job": job,
        "baseline": against,
        "milliseconds": [1000 * statistics.median(side.seconds) for side in (ours, baseline)],
        "gigabytes": [ours.gigabytes, baseline.gigabytes],
        "ratio": ratios(ours, baseline),
        "ratio_in_float32": ratios(equal, baseline),
        "agreement": agreement,
    }


def compare(ours: Makers, baselines: Makers, agreement: Callable[[Any, Any], str] | None = None) -> Iterator[Row]:
    """A baseline runs in float32. We run in that too, and in the fastest precision that the hardware has."""
    fastest = str(fast_dtype(choose_device())).removeprefix("torch.")
    found = race(
        {name: (make, "float32") for name, make in baselines.items()}
        | {f"{name} {kind}": (make, kind) for name, make in ours.items() for kind in {fastest, "float32"}}
    )
    for name in ours:
        for against in baselines:
            fast, equal, baseline = found[f"{name} {fastest}"], found[f"{name} float32"], found[against]
            yield row(
                name, against, fast, equal, baseline, agreement(equal.answer, baseline.answer) if agreement else ""
            )


def same_rewards(ours: list[float], theirs: list[float]) -> str:
    return f"they differ by at most {max(abs(a - b) for a, b in zip(ours, theirs, strict=True)):.0e}"


def same_captions(ours: list[str], theirs: list[str]) -> str:
    return f"{sum(a == b for a, b in zip(ours, theirs, strict=True))} of {len(ours)} captions are the same"


def same_boxes(ours: list, theirs: list) -> str:
    overlaps = list(map(iou, ours, theirs))
    return (
        f"{sum(overlap > 0.9 for overlap in overlaps)} of {len(ours)} boxes have an IoU above 0.9 with the baseline's"
    )


def whole_processes(photo: object) -> Iterator[Row]:
    commands = {
        "import torch": partial(command, "-c", "import torch"),
        "`wsgic --help`": partial(wsgic_command, "--help"),
    }
    for name in MODELS:
        commands[f"`wsgic caption`, `{name}`"] = partial(wsgic_command, "caption", photo, "--model", name)
    rounds = [{name: run() for name, run in commands.items()} for _ in range(1 + ROUNDS)][1:]
    baseline, *ours = (joined([each[name] for each in rounds]) for name in commands)
    for name, timing in zip(list(commands)[1:], ours, strict=True):
        yield row(name, "`import torch`", timing, timing, baseline) | {"ratio_in_float32": None}


def measure(data: str) -> Iterator[Row]:
    def pair(job: Callable[..., Job], name: str, against: str, *arguments: str) -> tuple[Makers, Makers]:
        return {name: partial(job, data, *arguments, True)}, {against: partial(job, data, *arguments, False)}

    yield from compare(
        {f"Caption and boxes, `{name}`": partial(jobs.caption, data, name) for name in MODELS},
        {name: partial(jobs.detect, data, name) for name in ("Faster R-CNN", "DETR")},
    )
    yield from compare(
        {"Ten epochs of `top-down`": partial(jobs.train, data)},
        {"The paper's recipe": partial(jobs.train_plainly, data)},
    )
    yield from compare(*pair(jobs.reward, "Self-critical reward", "pycocoevalcap"), same_rewards)
    for name in MODELS:
        yield from compare(*pair(jobs.beam_search, f"Beam search, `{name}`", "A photo at a time", name), same_captions)
    yield from compare(*pair(jobs.boxes, "Map to box", "A map at a time"), same_boxes)
    yield from whole_processes(jobs.records(data, 1)[0].image)


def main(data: str) -> None:
    with tempfile.TemporaryDirectory() as os.environ["WSGIC_CACHE"]:
        rows = []
        for found in measure(data):
            rows.append(found)
            typer.echo(f"{found['job']}, against {found['baseline']}: {found['ratio'][0]:.2f}", err=True)
    record(name := "speed-gpu" if jobs.GPU else "speed", {"rows": rows}, show=False)
    typer.echo(tables.speed(name))


if __name__ == "__main__":
    typer.run(main)
