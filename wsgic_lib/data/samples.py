"""Photos to try a model on, with their credits."""

import csv
import io
from pathlib import Path

from wsgic_lib.files import read_text

SAMPLES = Path(__file__).parent.parent / "samples"


def sample_photos() -> list[Path]:
    """The photos that come with the library."""
    return sorted(SAMPLES.glob("*.jpg"))


def credit(photo: str | Path) -> str:
    """Source and licence, from the `credits.csv` beside the photo. Empty if it is not listed there."""
    table = Path(photo).with_name("credits.csv")
    rows = csv.DictReader(io.StringIO(read_text(table))) if table.is_file() else ()
    row = next((row for row in rows if row.get("file") == Path(photo).name), None)
    return f"Photo: {row.get('source') or row.get('flickr_url')}, {row.get('licence')}" if row else ""
