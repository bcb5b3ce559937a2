"""How long each chapter's code takes, from an empty cache. On a GPU, generated scenes stand in for Flickr8k."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import typer

from benchmarks.record import ROOT, record
from benchmarks.timing import seconds
from wsgic_lib.book import size
from wsgic_lib.data.scenes import generate_scenes


def run(data: str, chapter: Path) -> float:
    cells = json.loads(chapter.read_text(encoding="utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    with tempfile.TemporaryDirectory() as desk:
        places = os.environ | {"WSGIC_DATA": data, "WSGIC_CACHE": f"{desk}/cache", "WSGIC_RUNS": f"{desk}/runs"}
        taken, ended = seconds(
            partial(subprocess.run, [sys.executable, "-c", code], cwd=desk, env=places, capture_output=True, text=True)
        )
    typer.echo(f"{chapter.stem}: {ended.stderr[-1500:] if ended.returncode else round(taken)}", err=True)
    ended.check_returncode()
    return taken


def main(at_once: int = 1) -> None:
    chapters = sorted(ROOT.glob("book/*.ipynb"))
    with tempfile.TemporaryDirectory() as data, ThreadPoolExecutor(at_once) as pool:
        if colab := size() == "colab":
            generate_scenes(Path(data, "flickr8k-entities"), train=6000, val=500, test=1000)
        taken = list(pool.map(partial(run, data), chapters))
    record(
        "chapters-gpu" if colab else "chapters",
        {"seed": 0, "seconds": {path.stem: n for path, n in zip(chapters, taken, strict=True)}},
    )


if __name__ == "__main__":
    typer.run(main)
