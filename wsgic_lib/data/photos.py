"""Whatever a user calls a photo, as an upright RGB image."""

import os
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from wsgic_lib.errors import InputError

register_heif_opener()

Photo: TypeAlias = "str | os.PathLike[str] | BinaryIO | Image.Image | np.ndarray | Any"
MAX_PIXELS = 150_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")  # not EPS, which runs Ghostscript
SUFFIXES = {suffix for suffix, format in Image.registered_extensions().items() if format in _FORMATS}
_WARNINGS = threading.Lock()  # all threads share one list of filters
_TURNS = ("FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_270", "TRANSVERSE", "ROTATE_90")
_UNDO = {orientation: Image.Transpose[name] for orientation, name in enumerate(_TURNS, 2)}


def photo_name(photo: Photo) -> str | None:
    return os.fspath(photo) if isinstance(photo, str | os.PathLike) else None


def open_photo(photo: Photo, name: str = "photo") -> Image.Image:
    """From a path, an open file, a PIL image, or an array or tensor. The result is a copy.

    An error names the path or, if there is none, `name`.
    """
    with _named_errors(photo, name):
        if isinstance(photo, Image.Image):
            return _upright_rgb(photo)
        if photo_name(photo) is None and not hasattr(photo, "read"):
            return _upright_rgb(_from_array(photo))
        with _open(photo) as file:
            return _upright_rgb(file)


def photo_size(path: Path) -> tuple[int, int]:
    """`open_photo(path).size`. A JPEG, which is what large photos are, need not be decoded for it."""
    with _named_errors(path), _open(path) as file:
        if file.format not in ("JPEG", "MPO"):
            return _upright_rgb(file).size
        return (file.height, file.width) if _orientation(file) in (5, 6, 7, 8) else file.size


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """No longer than `side`. Pillow's `thumbnail` would leave a thin panorama with no rows."""
    scale = min(side / max(image.size), 1)
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)), reducing_gap=2)


def _open(file: Any) -> Image.Image:
    """Reads the header alone. Pillow warns of broken tags, which do no harm, and of sizes below our own limit."""
    with _WARNINGS, warnings.catch_warnings(action="ignore"):
        return Image.open(file, formats=[f for f in _FORMATS if f in Image.registered_extensions().values()])


def _orientation(image: Image.Image) -> int:
    """A photo whose tags cannot be read is taken as it lies, as viewers show it."""
    with _WARNINGS, warnings.catch_warnings(action="ignore"), suppress(SyntaxError, struct.error):
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    return 1


@contextmanager
def _named_errors(photo: Photo, name: str = "photo") -> Iterator[None]:
    name = photo_name(photo) or name
    try:
        yield
        return
    except UnidentifiedImageError:
        empty = photo_name(photo) is not None and Path(name).stat().st_size == 0
        cause = "the file is empty" if empty else "not an image, or cut off at its start"
    except Image.DecompressionBombError:
        cause = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    except InputError as error:
        cause = str(error)
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the image is cut off or damaged ({str(error).strip()})"
    raise InputError(f"{name}: {cause}")


def _upright_rgb(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:  # known from the header, before any decoding
        raise Image.DecompressionBombError
    if 0 in image.size:
        raise InputError("the image has no pixels")
    image.load()  # a TIFF turns itself here
    # Not ImageOps.exif_transpose: it writes the other tags again, and fails on any that a camera mistyped.
    turn = _UNDO.get(_orientation(image))
    image = image.copy() if turn is None else image.transpose(turn)
    if image.mode.startswith("I;16") or (image.mode == "I" and np.asarray(image).max() > 255):  # convert() would clip
        if (pixels := np.array(image)).max() > 65535:
            raise InputError("nothing says which of its 32-bit values is white; save it with 8 or 16 bits")
        pixels[pixels == image.info.get("transparency", 65535)] = 65535
        image = _from_array(pixels.clip(0).astype(np.uint16))
    elif image.mode == "F":
        image = _from_array(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image if image.mode == "RGB" else image.convert("RGB")
    image.info = {}  # or it would be turned again
    return image


def _from_array(photo: Any) -> Image.Image:
    if hasattr(photo, "detach"):  # a tensor; NumPy has no bfloat16
        photo = (photo.float() if photo.is_floating_point() else photo).detach().cpu()
    array = np.asarray(photo)
    if array.ndim not in (2, 3) or array.dtype.kind not in "uif" or not array.size:
        found = f"{type(photo).__name__} {array.shape} of {array.dtype}" + "; give list(batch)" * (array.ndim == 4)
        raise InputError(f"expected a path, an image or a 2-D or 3-D array of numbers, not {found}")
    if array.ndim == 3:
        first, last = array.shape[0] in (1, 3, 4), array.shape[2] in (1, 3, 4)
        if first == last:
            raise InputError(f"cannot tell which axis of shape {array.shape} holds 1, 3 or 4 channels")
        array = np.moveaxis(array, 0, 2) if first else array
        array = array[..., 0] if array.shape[2] == 1 else array
    white = 1 if array.dtype.kind == "f" else 65535 if array.dtype.type is np.uint16 else 255
    if not (array.min() >= 0 and array.max() <= white * 1.001):
        raise InputError(f"{array.dtype} pixels must lie in 0..{white}, but span {array.min():g}..{array.max():g}")
    return Image.fromarray(array if array.dtype == np.uint8 else (array * (255 / white)).round().astype(np.uint8))


def find_photos(folder: Path, unreadable: Callable[[OSError], None] | None = None) -> list[Path]:
    """The photos in and below a folder, sorted. Hidden files and folders, and macOS's leftovers, are passed over."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := Path(parent).resolve()) in visited:  # a link led back
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in SUFFIXES)
