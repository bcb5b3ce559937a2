"""What `caption` and `ground` return."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.grounding.maps import upsample


@dataclass(frozen=True)
class Word:
    """A word that can name a thing."""

    word: str
    index: int  # in text.split()
    box: Box  # x1, y1, x2, y2, in inclusive pixels of the upright photo
    score: float  # the model's confidence, from 0 to 1
    grid: np.ndarray = field(repr=False, compare=False)  # its map, one value a patch
    threshold: float = field(repr=False)  # where `heatmap` was cut to make the box, or is dimmed for drawing
    photo_size: Size = field(repr=False)
    path: tuple[Box, ...] = field(default=(), repr=False)  # `pagnet`: its agent's windows, from the first to `box`

    @property
    def heatmap(self) -> np.ndarray:
        """The map at the photo's size, (height, width), from 0 to 1."""
        return upsample(self.grid, self.photo_size)


@dataclass(frozen=True)
class GroundedCaption:
    """A caption and its words' boxes. As the last line of a notebook cell, it shows itself."""

    text: str
    words: list[Word]
    width: int
    height: int
    image: str | None = None  # the path, if the photo came from one
    preview: Image.Image | None = field(default=None, repr=False, compare=False)  # the photo, shrunk for drawing

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        words = [
            {"word": w.word, "index": w.index, "box": [round(x, 1) for x in w.box], "score": round(w.score, 4)}
            for w in self.words
        ]
        return {"image": self.image, "width": self.width, "height": self.height, "caption": self.text, "words": words}

    def _repr_html_(self) -> str:
        from wsgic_lib.viz.viewer import viewer_html

        return viewer_html(self)
