"""Many photos, decoded on several threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from wsgic_lib.data.photos import Photo, open_photo, photo_name
from wsgic_lib.errors import InputError

T = TypeVar("T")
THREADS = min(os.cpu_count() or 1, 8)  # each holds a photo at its full size
AHEAD = 4 * THREADS


def read_photos(
    photos: Iterable[Photo], read: Callable[[Any], T], skip: Callable[[InputError], None] | None = None
) -> Iterator[T]:
    """`map(read, photos)`. With `skip`, a bad file is left out, and its error is given to that."""
    # Only a path waits for its thread: a video hands out one image or array again and again, with new pixels.
    photos = (photo if photo_name(photo) else open_photo(photo, f"photos[{n}]") for n, photo in enumerate(photos))
    with ThreadPoolExecutor(THREADS) as pool:
        while jobs := [pool.submit(read, photo) for photo in islice(photos, AHEAD)]:
            for job in jobs:
                if skip and isinstance(error := job.exception(), InputError):
                    skip(error)
                else:
                    yield job.result()
