"""What the chapters share: their size, photos and recorded results, and ways to show code and figures."""

import base64
import inspect
import io
import json
import os
import sys
import tempfile
import textwrap
import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import torch
from IPython.display import HTML, Markdown
from matplotlib.figure import Figure

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.download import download
from wsgic_lib.data.photos import find_photos
from wsgic_lib.data.samples import sample_photos
from wsgic_lib.errors import InputError
from wsgic_lib.files import data_root, own_data
from wsgic_lib.metrics.evaluation import evaluate
from wsgic_lib.result import GroundedCaption
from wsgic_lib.training import loop
from wsgic_lib.viz.viewer import viewer_html

SIZES = ("quick", "colab")
_SCRATCH = tempfile.TemporaryDirectory(prefix="wsgic-")  # gone when the kernel ends


def size() -> str:
    """$WSGIC_SIZE; by default "colab" with a GPU and "quick" without."""
    chosen = os.environ.get("WSGIC_SIZE") or SIZES[torch.cuda.is_available()]
    if chosen not in SIZES:
        raise InputError(f"WSGIC_SIZE={chosen}: a chapter runs at {' or '.join(SIZES)}")
    return chosen


def data_folder(name: str) -> Path | None:
    """A data set that is already under $WSGIC_DATA. Our split lists alone are not one."""
    folder = data_root() / name
    return folder if folder.is_dir() and find_photos(folder) else None


def flickr8k() -> Path | None:
    """At the `colab` size, the folder of real photos, which the first call downloads. At `quick`, None."""
    return (data_folder("flickr8k-entities") or download("flickr8k-entities")) if size() == "colab" else None


def train(recipe: str, data: str | Path, name: str, settings: Mapping[str, Any] | None = None) -> Captioner:
    """A run on real photos is kept under $WSGIC_RUNS, which may be on Drive, and resumes. Any other is scratch.

    Its folder is named by `name` and by its settings, so a cell that is edited starts a new run.
    """
    if size() == "quick" or not Path(data).is_relative_to(data_root()):  # scenes take seconds
        return loop.train(recipe, data, tempfile.mkdtemp(dir=_SCRATCH.name), settings, progress=False)
    settings = dict(settings or {}) | json.loads(os.environ.get("WSGIC_SETTINGS", "{}"))
    digest = zlib.crc32(json.dumps([recipe, settings], sort_keys=True, default=str).encode())
    return loop.train(recipe, data, Path(os.environ.get("WSGIC_RUNS") or "runs", f"{name}-{digest:08x}"), settings)


def scores(model: Captioner, data: str | Path, split: str = "val") -> dict[str, Any]:
    """`wsgic.evaluate`, without the Java that METEOR needs."""
    return evaluate(model, data, split, meteor=False, progress=size() == "colab")


@cache
def fetch_gallery() -> None:
    """The book can do without it, so a failure is only reported."""
    try:
        if not data_folder("gallery"):
            download("gallery", progress=False)
    except (InputError, OSError) as error:
        print(f"The sample photos stand in for the gallery: {error}", file=sys.stderr)


def gallery(count: int) -> list[Path]:
    """The first photos of the gallery if it is there, and otherwise of the sample photos."""
    if size() == "colab":
        fetch_gallery()
    folder = data_folder("gallery")
    return (find_photos(folder) if folder else sample_photos())[:count]


def recorded(name: str) -> dict[str, Any]:
    """A file of `data/results/`."""
    results: dict[str, Any] = json.loads((own_data() / "results" / f"{name}.json").read_text(encoding="utf-8"))
    return results


def source(*things: Any) -> Markdown:
    """The library's own code, so that a chapter never keeps a second copy."""
    code = "\n".join(textwrap.dedent(inspect.getsource(thing)) for thing in things)
    return Markdown(f"```python\n{code}```")


def show(results: Iterable[GroundedCaption]) -> HTML:
    """Several results, side by side."""
    return HTML("".join(map(viewer_html, results)))


def picture(figure: Figure, alt: str) -> HTML:
    """A figure with the text that a screen reader says in its place."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="webp", dpi=110, bbox_inches="tight", pil_kwargs={"quality": 92})
    data = base64.b64encode(buffer.getvalue()).decode()
    return HTML(f'<img alt="{escape(alt)}" style="max-width:100%" src="data:image/webp;base64,{data}">')
