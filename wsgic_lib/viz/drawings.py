"""The files that `--out` writes."""

import os
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path

from PIL import Image

from wsgic_lib.files import atomic
from wsgic_lib.result import GroundedCaption
from wsgic_lib.viz.figures import boxes_figure

MARK = {"Software": "wsgic"}
STEM_BYTES = 200  # a file's name may have 255


def save_drawing(result: GroundedCaption, folder: Path) -> Path:
    """Draws into `folder`, named after the photo. A file that is there is never replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = os.fsencode(Path(result.image or "photo").stem)[:STEM_BYTES].decode(errors="ignore")
    paths = (folder / (f"{stem}.png" if n == 1 else f"{stem}-{n}.png") for n in count(1))
    path = next(path for path in paths if not path.exists())
    with atomic(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # such a letter is a blank box
        boxes_figure(result).savefig(draft, format="png", dpi=120, metadata=MARK, pil_kwargs={"compress_level": 1})
    return path


def is_drawing(path: Path) -> bool:
    """So that a second run does not take the first one's drawings for photos."""
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path, formats=["PNG"]) as file:
        return MARK.items() <= file.info.items()
    return False
