"""Figures of PAGNet's search for a box."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from matplotlib.figure import Figure

from wsgic_lib.data.photos import open_photo, shrunk
from wsgic_lib.grounding.boxes import from_shares
from wsgic_lib.pagnet.mdp import ACTIONS, move
from wsgic_lib.viz.colours import word_colour
from wsgic_lib.viz.figures import add_credit, draw_box, draw_image, panels

Window = Sequence[float]  # shares of the photo's sides


def actions_figure() -> Figure:
    """What each action does to one window."""
    figure, axes = panels(len(ACTIONS), 5, inches=1.5)
    before = torch.tensor([[0.28, 0.28, 0.72, 0.72]]).expand(len(ACTIONS), -1)
    for ax, name, after in zip(axes, ACTIONS, move(before, torch.arange(len(ACTIONS))).tolist(), strict=True):
        draw_image(ax, torch.full((1, 1, 3), 0.95).numpy(), (100, 100), name)
        draw_box(ax, from_shares(before[0].tolist(), (100, 100)), "#AAAAAA")
        draw_box(ax, from_shares(after, (100, 100)), "#0072B2")
    return figure


def windows_figure(photo: str | Path, windows: Mapping[str, Window], truth: Window | None = None) -> Figure:
    """The photo once for each title, with that title's window, and a true window in green."""
    image = open_photo(photo)
    size, columns = image.size, min(len(windows), 5)
    image = shrunk(image, 256)
    figure, axes = panels(len(windows), columns, inches=min(2.4, 9 / columns), shape=size[1] / size[0] + 0.2)
    for ax, (title, window) in zip(axes, windows.items(), strict=True):
        draw_image(ax, image, size, title)
        if truth:
            draw_box(ax, from_shares(truth, size), word_colour(2))
        draw_box(ax, from_shares(window, size), word_colour(0))
    add_credit(figure, photo)
    return figure


def history_figure(history: Sequence[Mapping[str, float]], terms: Mapping[str, str]) -> Figure:
    """A panel for each term of a run's history, under its title."""
    terms = {term: title for term, title in terms.items() if term in history[-1]}
    figure = Figure(figsize=(2.9 * len(terms), 2.6), layout="constrained")
    axes = figure.subplots(1, len(terms), squeeze=False, sharex=True)[0]
    for ax, (term, title) in zip(axes, terms.items(), strict=True):
        ax.plot(*zip(*((row["epoch"], row[term]) for row in history if term in row), strict=True), "o-")
        ax.set(xlabel="epoch", title=title, xticks=[row["epoch"] for row in history])
        ax.spines[["top", "right"]].set_visible(False)
    return figure
