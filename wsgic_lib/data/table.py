"""A table as a spreadsheet saves it: any of four separators, any letter case, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from wsgic_lib.errors import InputError
from wsgic_lib.files import read_text

SEPARATORS = ",;\t|"
_END = "\uffff"  # a last line of our own, which a quotation that is never closed takes in
TITLE_LINES = 100  # that may come before the header


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row, by lower-case column name, with the number of its first line. The header must have `columns`."""
    lines = io.StringIO(read_text(path), newline="")
    for above, line in enumerate(islice(lines, TITLE_LINES), 1):  # noqa: B007
        tries = {
            each: _names(next(csv.reader([line[:10_000]], delimiter=each, skipinitialspace=True)))
            for each in SEPARATORS
        }
        if separator := next((each for each, names in tries.items() if set(columns) <= set(names)), None):
            break
    else:
        raise InputError(f"{path}: no header row with the columns {', '.join(columns)}")
    header = tries[separator]
    if twice := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{path}: two columns are called {twice[0]}")
    width = max(n for n, name in enumerate(header, 1) if name)
    reader, number = csv.reader(chain(lines, ["\n", _END]), delimiter=separator, skipinitialspace=True), above + 1
    swallowed = re.compile(rf"[\r\n](.*\.(jpe?g|png|webp|heic|tiff?)\W*{re.escape(separator)}|{_END})", re.IGNORECASE)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(map(swallowed.search, row)):
                raise InputError(f"{path}: line {number} has a stray quotation mark, which takes in the rows after it")
            if any(cells[width:]):
                raise InputError(
                    f"{path}: line {number} has more cells than the header: quote text that has a {separator!r}"
                )
            if any(cells) and cells != [_END] and _names(cells)[:width] != header[:width]:  # joined files repeat it
                yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {number} has a stray quotation mark, or is too long ({error})") from None
