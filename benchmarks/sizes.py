"""Each command, call and widget on one item, on the usual size, and on ten times that."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import typer
from playwright.sync_api import sync_playwright

import wsgic_lib as wsgic
from benchmarks import inputs, tables
from benchmarks.record import record
from benchmarks.timing import ROUNDS, seconds, wsgic_command
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.pagnet.env import BoxSearchEnv
from wsgic_lib.viz import drawings, interactive
from wsgic_lib.viz.game import AgentWidget
from wsgic_lib.viz.widgets import PhotoWidget

MEGAPIXELS = (0.3, 2.4, 24)
TEXT = "a woman beside a flag"
SLIDE = """async () => {
  const slider = document.querySelector("input"), frame = () => new Promise(requestAnimationFrame), taken = [];
  for (let n = 0; n <= slider.max; n++) {
    const start = performance.now();
    slider.value = n;
    slider.dispatchEvent(new Event("input"));
    await frame();
    await frame();
    taken.push(performance.now() - start);
  }
  return Math.max(...taken) / 1000;
}"""


def commands(folder: Path) -> dict[str, tuple[tuple[int, ...], Callable[[int], tuple[object, ...]]]]:
    """For each job its sizes, and the arguments for a size. The tiny `scenes` model hides no cost of the rest."""
    scenes = cache(lambda train, test: generate_scenes(folder / f"scenes-{train}-{test}", train, 1, test))
    tiny, photo = ("--model", "scenes"), inputs.photo(folder, 0.3)

    def score(images: int) -> tuple[object, ...]:
        reference, submission = inputs.official_files(folder, images)
        return "score", "--reference", reference, "--submission", submission

    def caption(count: int, *options: object, megapixels: float = 0.3) -> tuple[object, ...]:
        return "caption", inputs.album(folder, count, megapixels), *options

    def evaluate(data: Path, *options: str) -> tuple[object, ...]:
        return "evaluate", "--data", data, *tiny, "--no-meteor", *options

    def train(photos: int) -> tuple[object, ...]:
        changes = "--set=epochs=1", "--set=min_count=1"
        return "train", "scenes", "--data", scenes(photos, 1), "--out", folder / f"run-{photos}", *changes

    return {
        "`caption`, `aligned`: photos": ((1, 10, 100), caption),
        "`caption`: photos in a folder": ((1, 1000, 10_000), lambda n: caption(n, *tiny)),
        "`caption`: 24-megapixel photos": ((1, 10, 100), lambda n: caption(n, *tiny, megapixels=24)),
        "`caption --out`: photos": ((1, 10, 100), lambda n: caption(n, *tiny, "--out", folder / f"drawn-{n}")),
        "`ground`, `aligned`: tokens": ((1, 100, 1000), lambda n: ("ground", photo, inputs.text(n))),
        "`score`: images": ((1, 500, 5000), score),
        "`evaluate`: scenes": ((1, 500, 5000), lambda n: evaluate(scenes(1, n))),
        "`evaluate --intervals`: scenes": ((1, 100, 1000), lambda n: evaluate(scenes(1, n), "--intervals")),
        "`evaluate` on two photos: photos in COCO's files": (
            (3, 12_000, 120_000),
            lambda n: evaluate(inputs.coco(folder, n)),
        ),
        "`relations`: photos in COCO's files": (
            (3, 12_000, 120_000),
            lambda n: ("relations", "--data", inputs.coco(folder, n)),
        ),
        "`data check`: scenes": ((1, 1000, 10_000), lambda n: ("data", "check", scenes(n, 1))),
        "`train`, one epoch: scenes": ((1, 1000, 10_000), train),
    }


def calls(photo: Path) -> Iterator[tuple[str, float]]:
    """Seconds, for a photo of any size."""
    model, pagnet, top_down = map(wsgic.load, ("aligned", "pagnet", "top-down"))
    result, searched = model.ground(photo, TEXT), pagnet.ground(photo, TEXT).words[0]
    widget, game = PhotoWidget(model), AgentWidget(BoxSearchEnv.from_caption(pagnet, photo, TEXT), photo)
    texts = cycle([TEXT, "a woman in an orange suit"])
    file = {"name": photo.name, "content": photo.read_bytes()}
    sliders = {
        "ρ": lambda: interactive.threshold_slider(photo, result.words[0]),
        "search": lambda: interactive.search_slider(photo, searched),
        "reading": lambda: interactive.reading_slider({"top-down": top_down}, photo, TEXT),
    }
    jobs: dict[str, Callable[[], Any]] = {
        "`caption`": lambda: model.caption(photo),
        "`ground`": lambda: model.ground(photo, TEXT),
        "`heatmap`": lambda: result.words[0].heatmap,
        "A result shows itself": result._repr_html_,
        "A result is drawn as a PNG": lambda: drawings.save_drawing(result, photo.with_name("drawn")),
        "Photo widget: an upload": lambda: widget._uploaded({"new": [file]}),
        "Photo widget: a typed caption": lambda: setattr(widget.text, "value", next(texts)),
        "Agent widget: a new game and a move": lambda: (game.again.click(), next(iter(game.buttons.values())).click()),
        "The three sliders are made": lambda: [make() for make in sliders.values()],
    }
    for name, job in jobs.items():
        yield name, statistics.median(seconds(job)[0] for _ in range(ROUNDS))
    with sync_playwright() as playwright:
        page, slowest = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        for make in sliders.values():
            page.set_content(make().data)
            slowest.append(page.evaluate(SLIDE))
    yield "A slider's slowest step, in Chromium", max(slowest)


def main() -> None:
    results: dict[str, Any] = {"seed": 0, "megapixels": MEGAPIXELS, "commands": {}, "calls": {}}
    with tempfile.TemporaryDirectory() as scratch:
        for name, (sizes, arguments) in commands(Path(scratch)).items():
            for size in sizes:
                with tempfile.TemporaryDirectory() as os.environ["WSGIC_CACHE"]:
                    (taken,), peak, _ = wsgic_command(*arguments(size), with_files=False)
                results["commands"].setdefault(name, {})[size] = {"seconds": taken, "gigabytes": peak}
                typer.echo(f"{name}: {size}: {taken:.1f} s, {peak:.2f} GB", err=True)
        for megapixels in MEGAPIXELS:
            for name, taken in calls(inputs.photo(Path(scratch), megapixels)):
                results["calls"].setdefault(name, []).append(1000 * taken)
    record("sizes", results, show=False)
    typer.echo(tables.sizes())


if __name__ == "__main__":
    typer.run(main)
