"""What the chapters share: their size, photos and recorded results, and ways to show code and figures."""

import base64
import inspect
import io
import json
import os
import textwrap
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import torch
from IPython.display import HTML, Markdown
from matplotlib.figure import Figure

from wsgic_lib.data.photos import find_photos
from wsgic_lib.data.samples import sample_photos
from wsgic_lib.errors import InputError
from wsgic_lib.result import GroundedCaption
from wsgic_lib.viz.viewer import viewer_html

SIZES = ("quick", "colab")
_PACKAGE = Path(__file__).parent
_DATA = _PACKAGE.parent / "data"  # in a clone


def size() -> str:
    """$WSGIC_SIZE; by default "colab" with a GPU and "quick" without."""
    chosen = os.environ.get("WSGIC_SIZE") or SIZES[torch.cuda.is_available()]
    if chosen not in SIZES:
        raise InputError(f"WSGIC_SIZE={chosen}: a chapter runs at {' or '.join(SIZES)}")
    return chosen


def data_folder(name: str) -> Path | None:
    """A data set under $WSGIC_DATA, by default the clone's data/ or ./data. Our split lists alone are not one."""
    root = os.environ.get("WSGIC_DATA") or (_DATA if (_DATA / "results").is_dir() else "data")
    folder = Path(root, name).expanduser()
    return folder if folder.is_dir() and find_photos(folder) else None


def gallery(count: int) -> list[Path]:
    """The first photos of the gallery if it is there, and otherwise of the sample photos."""
    folder = data_folder("gallery")
    return (find_photos(folder) if folder else sample_photos())[:count]


def recorded(name: str) -> dict[str, Any]:
    """A file of `data/results/`. A wheel carries that folder inside the package."""
    folder = next(path for path in (_PACKAGE / "results", _DATA / "results") if path.is_dir())
    results: dict[str, Any] = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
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
    figure.savefig(buffer, format="png", dpi=110, bbox_inches="tight")
    data = base64.b64encode(buffer.getvalue()).decode()
    return HTML(f'<img alt="{escape(alt)}" style="max-width:100%" src="data:image/png;base64,{data}">')
