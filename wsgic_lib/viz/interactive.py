"""Figures that answer the reader with no kernel. A slider's frames are computed here, and the page only shows one."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
from IPython.display import HTML

from wsgic_lib.data.photos import Photo, open_photo, photo_name, shrunk
from wsgic_lib.data.samples import credit
from wsgic_lib.grounding.boxes import Box, Size, area
from wsgic_lib.grounding.maps import map_to_box, upsample
from wsgic_lib.result import Word
from wsgic_lib.text.tokens import words
from wsgic_lib.topdown.captioner import TopDownCaptioner
from wsgic_lib.viz.colours import word_colour
from wsgic_lib.viz.viewer import STYLE, data_url, place, veil

_STYLE, _SCRIPT = (Path(__file__).with_suffix(kind).read_text() for kind in (".css", ".js"))
RHOS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def _box(box: Box, size: Size, colour: int) -> str:
    return f'<div class="box" style="{place(box, size)}--colour:{word_colour(colour)}"></div>'


def _panel(photo: Photo, title: str, overlay: str) -> str:
    image = shrunk(open_photo(photo), 420)
    return (
        f'<div class="wsgic"><div class="caption-text">{escape(title)}</div><div class="photo">'
        f'<img alt="A photo. {escape(title)}" src="{data_url(image, "jpeg")}">{overlay}</div>'
        f'<div class="credit">{escape(credit(photo_name(photo)))}</div></div>'
    )


def _figure(kind: str, body: str, attributes: str = "") -> HTML:
    return HTML(
        f'<div class="wsgic-figure {kind} tex2jax_ignore mathjax_ignore" {attributes}><style>{STYLE}{_STYLE}</style>'
        f"{body}</div><script>{_SCRIPT}</script>"
    )


def _slider(
    kind: str, photo: Photo, label: str, panels: Mapping[str, Sequence[str]], notes: Sequence[str], first: int = 0
) -> HTML:
    """Each panel has an overlay for each step, and each step has a note, which is HTML."""

    def steps(parts: Sequence[str], tag: str, style: str = "") -> str:
        return "".join(
            f'<{tag} class="{style}" data-step="{n}"{" hidden" * (n != first)}>{part}</{tag}>'
            for n, part in enumerate(parts)
        )

    body = "".join(_panel(photo, title, steps(overlays, "div", "frame")) for title, overlays in panels.items())
    control = (
        f'<label>{label}<input type="range" min="0" max="{len(notes) - 1}" value="{first}" autocomplete="off"></label>'
    )
    return _figure(kind, f"{body}{control}<output>{steps(notes, 'span')}</output>")


def threshold_slider(photo: Photo, word: Word) -> HTML:
    """Move ρ, and watch the mask and the box."""
    size, m, overlays, notes = word.photo_size, upsample(word.grid, (112, 112)), [], []
    for rho in RHOS:
        box = map_to_box(word.grid, size, rho)
        overlays.append(veil(m > rho, f"The mask at {rho}", "mask") + _box(box, size, 0))
        notes.append(f"ρ = {rho}: the box covers {area(box) / (size[0] * size[1]):.0%} of the photo.")
    first = int(np.abs(np.array(RHOS) - word.threshold).argmin())
    return _slider("threshold", photo, "ρ", {f'The mask for "{word.word}"': overlays}, notes, first)


def search_slider(photo: Photo, word: Word) -> HTML:
    """Step through the windows of PAGNet's agent. The one before is drawn in blue."""
    size, last = word.photo_size, len(word.path) - 1
    overlays = [_box(word.path[max(n - 1, 0)], size, 1) + _box(box, size, 0) for n, box in enumerate(word.path)]
    notes = [
        f"{f'After move {n} of {last}' if n else 'The start window'}: {[round(x) for x in box]}."
        + " Then the trigger." * (n == last)
        for n, box in enumerate(word.path)
    ]
    return _slider("search", photo, "Step", {f'The search for "{word.word}"': overlays}, notes)


def reading_slider(models: Mapping[str, TopDownCaptioner], photo: Photo, text: str) -> HTML:
    """Where each top-down model looks, word by word."""
    said, panels = words(text), {}
    for name, model in models.items():
        maps = model.read(model.backbone([model.prepare(photo).pixels]), [[text]])[1][0, 0]
        pairs = zip(said, maps, strict=False)  # the last map is the end token's
        panels[name] = [veil(upsample(m, (56, 56)) ** 0.5, f"The map of {name} for {w}", "mask") for w, m in pairs]
    safe = list(map(escape, said))
    notes = [" ".join([*safe[:t], f"<b><u>{safe[t]}</u></b>"]) for t in range(len(said))]
    return _slider("pair", photo, "Word", panels, notes, first=min(2, len(said) - 1))


def iou_figure(photo: Photo, truth: Box, name: str) -> HTML:
    """Drag a box, and watch its IoU with the true one."""
    size = open_photo(photo).size
    start = [side * share // 100 for share in (5, 40) for side in size]
    mine = (
        f'<div class="box mine" style="--colour:{word_colour(0)}" tabindex="0" role="application" '
        'aria-label="Your box. Arrow keys move it, and with Shift they resize it."><span class="corner"></span></div>'
    )
    body = _panel(photo, f'Green: the true box of "{name}"', _box(truth, size, 2) + mine)
    boxes = escape(json.dumps({"size": size, "truth": truth, "start": start}))
    return _figure("iou", f"{body}<output></output>", f'data-boxes="{boxes}"')
