"""The notebook viewer. It is HTML and CSS alone, so it works in the static site, in Jupyter and in Colab."""

import base64
import io
import zlib
from collections import defaultdict
from html import escape
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from wsgic_lib.data.samples import credit
from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.grounding.maps import brightness
from wsgic_lib.result import GroundedCaption, Word
from wsgic_lib.viz.colours import word_colour
from wsgic_lib.viz.labels import label_tops

STYLE = Path(__file__).with_name("viewer.css").read_text()


def data_url(image: Image.Image, format: str) -> str:
    buffer = io.BytesIO()
    image.save(buffer, format, icc_profile=None, comment=b"")  # pixels only: a shared notebook leaks no metadata
    return f"data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def place(box: Box, size: Size) -> str:
    """A box as CSS."""
    (x1, y1, x2, y2), (width, height) = box, size
    corner = f"left:{x1 / width:.2%};top:{y1 / height:.2%};"
    return f"{corner}width:{(x2 - x1 + 1) / width:.2%};height:{(y2 - y1 + 1) / height:.2%};"


def veil(clear: np.ndarray, alt: str, style: str) -> str:
    """An image that darkens the photo where `clear` is 0, and not where it is 1."""
    pixels = np.zeros((*clear.shape, 2), np.uint8)
    pixels[..., 1] = 215 * (1.0 - clear)
    return f'<img class="{style}" alt="{escape(alt)}" src="{data_url(Image.fromarray(pixels), "png")}">'


def _window(n: int, word: Word) -> str:
    """A dashed window that replays the agent's search, and rests for three steps at its end."""
    if len(word.path) < 2:
        return ""
    steps = len(word.path) + 3
    frames = "".join(
        f"{t / steps:.1%}{{{place(box, word.photo_size)}}}" for t, box in [*enumerate(word.path), (steps, word.box)]
    )
    name = f"wsgic-{zlib.crc32(frames.encode())}"  # a page's viewers share one set of names
    style = f"{place(word.path[0], word.photo_size)}--search:{name} {0.35 * steps:.2f}s infinite"
    return f'<style>@keyframes {name}{{{frames}}}</style><div class="window n{n}" style="{style}"></div>'


def _layer(n: int, word: Word, label_top: float) -> str:
    """A veil that is clear where the word's map is high, and the box."""
    (_, y1, _, y2), style = word.box, f"{place(word.box, word.photo_size)}--colour:{word_colour(n)}"
    label, below = escape(word.word), (label_top - y1) / (y2 - y1 + 1)
    return (
        veil(brightness(word.grid, (56, 56), word.threshold), f"The map for {word.word}", f"map n{n}")
        + f'<div class="box n{n}" style="{style}"><b style="top:{below:.1%}">{label}</b></div>{_window(n, word)}'
    )


def _caption(result: GroundedCaption) -> str:
    at = defaultdict(list)
    for n, word in enumerate(result.words):
        at[word.index].append((n, word))
    pieces = []
    for index, rest in enumerate(result.text.split()):
        piece = ""
        for n, word in at[index]:
            before, typed, rest = rest.partition(word.word)
            piece += f'{escape(before)}<span class="word n{n}" tabindex="0" style="--colour:{word_colour(n)}" '
            piece += f'title="score {word.score:.2f}">{escape(typed)}</span>'
        pieces.append(piece + escape(rest))
    return " ".join(pieces)


def viewer_html(result: GroundedCaption) -> str:
    """The photo with every box. Pointing at a word, or tabbing to it, shows its map, box and search alone."""
    photo = result.preview or Image.new("RGB", (320, max(1, 320 * result.height // result.width)), "grey")
    rules = "".join(
        f".wsgic:has(.n{n}:is(.word):hover) .photo .n{n}, .wsgic:has(.n{n}:focus):not(:has(.word:hover)) .photo .n{n}"
        "{ visibility: visible !important; animation: var(--search); }"
        for n in range(len(result.words))
    )
    return (
        f'<div class="wsgic tex2jax_ignore mathjax_ignore"><style>{STYLE}{rules}</style>'
        f'<div class="photo"><img alt="A photo, captioned: {escape(result.text)}" src="{data_url(photo, "jpeg")}">'
        f"{''.join(map(_layer, count(), result.words, label_tops(result.words)))}</div>"
        f'<div class="caption-text">{_caption(result)}</div>'
        f'<div class="credit">{escape(credit(result.image))}</div></div>'
    )
