"""Matplotlib figures. Each function returns a `Figure` that no window or pyplot state holds on to."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from wsgic_lib.data.photos import open_photo, shrunk
from wsgic_lib.data.records import Reference
from wsgic_lib.data.samples import credit
from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.grounding.maps import FRAME, upsample
from wsgic_lib.result import GroundedCaption, Word
from wsgic_lib.text.tokens import words
from wsgic_lib.topdown.captioner import TopDownCaptioner
from wsgic_lib.viz.colours import word_colour
from wsgic_lib.viz.labels import label_tops


def panels(number: int, columns: int, inches: float = 2.2, shape: float = 1.0) -> tuple[Figure, list[Axes]]:
    rows = -(-number // columns)
    figure = Figure(figsize=(inches * columns, inches * shape * rows + 0.5), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for ax in axes:
        ax.set_axis_off()
    return figure, axes[:number]


def draw_image(ax: Axes, image: Image.Image | np.ndarray | None, size: Size, title: str, **style: object) -> None:
    """Stretches the image over a frame of this size, so that boxes are drawn in the photo's own pixels."""
    pixels = np.full((1, 1, 3), 0.5) if image is None else np.asarray(image)
    ax.imshow(pixels, extent=(0, size[0], size[1], 0), **style)  # type: ignore[arg-type]
    ax.set_title(title, fontsize=10, parse_math=False)


def draw_box(ax: Axes, box: Box, colour: str) -> None:
    x1, y1, x2, y2 = box
    ax.add_patch(Rectangle((x1, y1), x2 - x1 + 1, y2 - y1 + 1, fill=False, color=colour, linewidth=2, clip_on=False))


def add_credit(figure: Figure, photo: str | Path | None) -> None:
    if line := credit(photo):
        figure.supxlabel(line, fontsize=7, parse_math=False)


def boxes_figure(result: GroundedCaption) -> Figure:
    """The photo, its caption and every box."""
    figure, (ax,) = panels(1, 1, inches=6.4)
    figure.set_figheight(6.4 * min(max(result.height / result.width, 0.3), 1.3) + 0.6)
    draw_image(ax, result.preview, (result.width, result.height), textwrap.fill(result.text, 80))
    for n, (word, top) in enumerate(zip(result.words, label_tops(result.words), strict=True)):
        draw_box(ax, word.box, word_colour(n))
        tag = {"facecolor": word_colour(n), "pad": 1.5, "linewidth": 0}
        ax.annotate(
            word.word, (word.box[0], top), (2, -2), textcoords="offset points", va="top", bbox=tag, parse_math=False
        )
    add_credit(figure, result.image)
    return figure


def maps_figure(photo: str | Path, rows: Mapping[str, Sequence[np.ndarray]], titles: Sequence[str]) -> Figure:
    """Each map over the photo: a row for each name, and a column for each title."""
    image, columns = shrunk(open_photo(photo), 256), len(titles)
    grey = np.asarray(image.convert("L"))[..., None] / 255
    figure, axes = panels(len(rows) * columns, columns, inches=min(2.4, 9 / columns), shape=image.height / image.width)
    for r, (name, grids) in enumerate(rows.items()):
        for ax, title, grid in zip(axes[r * columns :], titles, grids, strict=False):
            heat = colormaps["magma"](upsample(grid, image.size))[..., :3]
            draw_image(ax, 0.7 * heat + 0.3 * grey, image.size, "" if r else title)
        axes[r * columns].text(-0.05, 0.5, name, transform=axes[r * columns].transAxes, ha="right", va="center")
    add_credit(figure, photo)
    return figure


def reading_figure(models: Mapping[str, TopDownCaptioner], photo: str | Path, text: str) -> Figure:
    """Where each top-down model looks for every word of a caption."""
    read = {name: m.read(m.backbone([m.prepare(photo).pixels]), [[text]]) for name, m in models.items()}
    return maps_figure(photo, {name: maps[0, 0] for name, (_, maps) in read.items()}, words(text))


def threshold_figure(result: GroundedCaption, word: Word) -> Figure:
    """From a map to a box in four pictures."""
    size, m = word.photo_size, upsample(word.grid, FRAME)
    figure, axes = panels(4, 4, shape=size[1] / size[0])
    draw_image(axes[0], word.grid, size, f'patches, for "{word.word}"', cmap="magma", interpolation="nearest")
    draw_image(axes[1], m, size, "map", cmap="magma")
    draw_image(axes[2], m > word.threshold, size, f"mask, ρ = {word.threshold:.2f}", cmap="gray", vmin=0, vmax=1)
    draw_image(axes[3], result.preview, size, "box")
    draw_box(axes[3], word.box, word_colour(1))
    add_credit(figure, result.image)
    return figure


def reference_figure(photo: str | Path, reference: Reference, caption: int = 0) -> Figure:
    """A reference caption, with the true box of each of its annotated words."""
    image, said, blank = open_photo(photo), reference.captions[caption], np.ones((1, 1))
    words = [Word(m.label, m.index, m.box, 1.0, blank, 0.5, reference.size) for m in said.mentions]
    figure = boxes_figure(GroundedCaption("", words, *reference.size, str(photo), image))
    figure.set_size_inches(0.7 * figure.get_figwidth(), 0.7 * figure.get_figheight())
    return figure


def photos_figure(photos: Mapping[str, str | Path]) -> Figure:
    """Generated scenes in a row, each under its title."""
    figure, axes = panels(len(photos), len(photos), inches=2.1)
    for ax, (title, photo) in zip(axes, photos.items(), strict=True):
        draw_image(ax, image := open_photo(photo), image.size, textwrap.fill(title, 24))
    return figure


def patches_figure(photo: str | Path, side: int) -> Figure:
    """A photo as a vision transformer gets it: squashed to a square, and cut into side × side patches."""
    image = open_photo(photo)
    figure, (whole, cut) = panels(2, 2, inches=3.4)
    draw_image(whole, image, image.size, "the photo")
    draw_image(cut, image, (side, side), f"{side} × {side} patches")
    cut.hlines(range(side + 1), 0, side, "white", linewidth=1)
    cut.vlines(range(side + 1), 0, side, "white", linewidth=1)
    add_credit(figure, photo)
    return figure


def curve_figure(curve: Mapping[str, Mapping[str, float]], default: float) -> Figure:
    """CIDEr against F1_all, with a point for each bonus."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    ax = figure.add_subplot(xlabel="F1_all", ylabel="CIDEr", title="Each point is labelled with its λ")
    ax.plot(*([point[key] for point in curve.values()] for key in ("f1_all", "cider")), "o-", color=word_colour(1))
    for bonus, point in curve.items():
        label = bonus + " (default)" * (float(bonus) == default)
        ax.annotate(label, (point["f1_all"], point["cider"]), (0, 7), textcoords="offset points", fontsize=9)
    ax.margins(0.15)
    ax.spines[["top", "right"]].set_visible(False)
    return figure
