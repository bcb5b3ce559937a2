"""Matplotlib figures. Each function returns a `Figure` that no window or pyplot state holds on to."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from wsgic_lib.data.samples import credit
from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.grounding.maps import FRAME, map_to_box, upsample
from wsgic_lib.result import GroundedCaption, Word
from wsgic_lib.viz.colours import word_colour


def panels(number: int, columns: int, inches: float = 2.2) -> tuple[Figure, list[Axes]]:
    rows = -(-number // columns)
    figure = Figure(figsize=(inches * columns, (inches + 0.3) * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for ax in axes:
        ax.set_axis_off()
    return figure, axes[:number]


def draw_image(ax: Axes, image: Image.Image | np.ndarray | None, size: Size, title: str, **style: object) -> None:
    """Stretches the image over a frame of this size, so that boxes are drawn in the photo's own pixels."""
    pixels = np.full((1, 1, 3), 0.5) if image is None else np.asarray(image)
    ax.imshow(pixels, extent=(0, size[0], size[1], 0), **style)  # type: ignore[arg-type]
    ax.set_title(title, fontsize=10, parse_math=False)


def draw_box(ax: Axes, box: Box, colour: str, label: str = "") -> None:
    x1, y1, x2, y2 = box
    ax.add_patch(Rectangle((x1, y1), x2 - x1 + 1, y2 - y1 + 1, fill=False, color=colour, linewidth=2, clip_on=False))
    if label:
        tag = {"facecolor": colour, "pad": 1.5, "linewidth": 0}
        below = 13 * sum(text.xy == (x1, y1) for text in ax.texts)  # type: ignore[attr-defined]
        ax.annotate(label, (x1, y1), (2, -2 - below), textcoords="offset points", va="top", bbox=tag, parse_math=False)


def _credit(figure: Figure, result: GroundedCaption) -> None:
    if result.image and (line := credit(result.image)):
        figure.supxlabel(line, fontsize=7, parse_math=False)


def boxes_figure(result: GroundedCaption) -> Figure:
    """The photo, its caption and every box."""
    figure, (ax,) = panels(1, 1, inches=6.4)
    figure.set_figheight(6.4 * min(max(result.height / result.width, 0.3), 1.3) + 0.6)
    draw_image(ax, result.preview, (result.width, result.height), textwrap.fill(result.text, 80))
    for n, word in enumerate(result.words):
        draw_box(ax, word.box, word_colour(n), word.word)
    _credit(figure, result)
    return figure


def save_drawing(result: GroundedCaption, folder: Path) -> Path:
    """Draws into `folder`, named after the photo. A file that is there is never replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = Path(result.image or "photo").stem
    paths = (folder / (f"{stem}.png" if n == 1 else f"{stem}-{n}.png") for n in count(1))
    path = next(path for path in paths if not path.exists())
    boxes_figure(result).savefig(path, dpi=120)
    return path


def maps_figure(photo: Image.Image, rows: Mapping[str, np.ndarray], words: Sequence[str]) -> Figure:
    """A row for each name, and a column for each word. `rows` holds maps of shape (words, rows, columns)."""
    figure, axes = panels(len(rows) * len(words), len(words), inches=min(2.2, 9 / len(words)))
    for r, (name, grids) in enumerate(rows.items()):
        for ax, word, grid in zip(axes[r * len(words) :], words, grids, strict=False):
            draw_image(ax, np.asarray(photo) / 255 * _light(grid, photo.size), photo.size, "" if r else word)
        axes[r * len(words)].text(-0.05, 0.5, name, transform=axes[r * len(words)].transAxes, ha="right", va="center")
    return figure


def _light(grid: np.ndarray, size: Size) -> np.ndarray:
    return 0.15 + 0.85 * np.sqrt(upsample(grid, size))[..., None]


def threshold_figure(result: GroundedCaption, word: Word, rho: float) -> Figure:
    """Eq. 2 and 5 as four pictures: the patches' weights, the map, the mask at ρ, and the box."""
    figure, axes = panels(4, 4)
    size, m = word.photo_size, upsample(word.grid, FRAME)
    draw_image(axes[0], word.grid, size, f'weights for "{word.word}"', cmap="magma")
    draw_image(axes[1], m, size, "map", cmap="magma")
    draw_image(axes[2], m > rho, size, f"mask, ρ = {rho:g}", cmap="gray", vmin=0, vmax=1)
    draw_image(axes[3], result.preview, size, "box")
    draw_box(axes[3], map_to_box(word.grid, size, rho), word_colour(0))
    _credit(figure, result)
    return figure
