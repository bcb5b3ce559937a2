"""Finds the photo that a name in a user's file means."""

import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

from wsgic_lib.data.photos import find_photos
from wsgic_lib.errors import InputError


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()  # macOS stores accents apart from their letters


class Album:
    """The photos in and below a folder. A name may differ in case, or lack its folders or its extension."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._exact = {path.relative_to(folder).as_posix(): path for path in find_photos(folder)}
        self._by_path: dict[str, list[Path]] = defaultdict(list)
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for name, path in self._exact.items():
            self._by_path[_plain(name)].append(path)
            for short in {path.name, path.stem, name.removesuffix(path.suffix)}:
                self._by_name[_plain(short)].append(path)

    def find(self, name: str) -> Path | None:
        name = PurePosixPath(name.replace("\\", "/")).as_posix()
        if name in self._exact:
            return self._exact[name]
        inside = f"/{_plain(name)}".partition(f"/{_plain(self.folder.name)}/")[2]  # of "C:/me/images/a.jpg"
        found = self._by_path.get(_plain(name)) or self._by_path.get(inside) or self._by_name.get(_plain(name), [])
        if len(found) > 1:
            raise InputError(f"{name} could mean {found[0]} or {found[1]}: give its exact path in {self.folder.name}/")
        return found[0] if found else None

    def id(self, name: str) -> str:
        """One name for the photo, however it was spelt."""
        path = self.find(name)
        return path.relative_to(self.folder).as_posix() if path else name
