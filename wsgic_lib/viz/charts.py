"""Charts of counts and curves. Each function returns a `Figure`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wsgic_lib.metrics.mistakes import KINDS
from wsgic_lib.viz.colours import PALETTE

KIND_COLOURS = dict(zip(KINDS, [PALETTE[2], "#999999", PALETTE[4], PALETTE[3], PALETTE[1]], strict=True))


def _chart(width: float, height: float, count: int = 1, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = list(figure.subplots(1, count, squeeze=False, **sharing)[0])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def bars_figure(values: Mapping[str, float], label: str) -> Figure:
    figure, (ax,) = _chart(6, 0.8 + 0.22 * len(values))
    ax.barh(range(len(values)), list(values.values()), color=PALETTE[1])
    ax.set_yticks(range(len(values)), list(values), parse_math=False)
    ax.set(xlabel=label, ylim=(len(values) - 0.4, -0.6))
    return figure


def lines_figure(xs: Sequence[float], lines: Mapping[str, Sequence[float]], x: str, y: str) -> Figure:
    figure, (ax,) = _chart(6, 3.2)
    for (name, ys), marker in zip(lines.items(), "os^vD", strict=False):
        ax.plot(xs, ys, marker=marker, markersize=4, label=name)
    ax.set(xlabel=x, ylabel=y)
    ax.legend(frameon=False)
    return figure


def box_statistics_figure(statistics: Mapping[str, Any]) -> Figure:
    """How large the true boxes are, and where they lie."""
    figure, (sizes, places) = _chart(8, 3.1, 2)
    sizes.bar(np.arange(5, 100, 10), statistics["areas"], 9, color=PALETTE[1])
    sizes.set(xlabel="the box's share of the photo (%)", ylabel="phrases (%)", title="How large")
    cover = places.imshow(np.loadtxt(statistics["cover"]), cmap="magma", vmin=0)
    places.set(title="Where", xticks=[], yticks=[])
    figure.colorbar(cover, label="boxes that cover this place (%)")
    return figure


def mistakes_figure(panels: Mapping[str, Mapping[str, Mapping[str, int]]]) -> Figure:
    """A panel for each title, with a bar for each group, divided by the kinds of mistake."""
    groups = list(next(iter(panels.values())))
    figure, axes = _chart(8, 1.3 + 0.36 * len(groups), len(panels), sharey=True)
    for ax, (title, rows) in zip(axes, panels.items(), strict=True):
        counts = np.array([[rows[group].get(kind, 0) for kind in KINDS] for group in groups])
        shares = 100 * counts / counts.sum(1, keepdims=True).clip(min=1)
        for kind, widths, ends in zip(KINDS, shares.T, shares.cumsum(1).T, strict=True):
            if widths.any():
                bars = ax.barh(range(len(groups)), widths, left=ends - widths, color=KIND_COLOURS[kind], label=kind)
                ax.bar_label(
                    bars, [f"{x:.0f}" * bool(x > 3 * len(panels)) for x in widths], label_type="center", fontsize=9
                )
        ax.set_yticks(range(len(groups)), groups)
        ax.set(title=title, xlim=(0, 100), xlabel="words (%)", ylim=(len(groups) - 0.5, -0.5))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(KINDS), frameon=False)
    return figure
