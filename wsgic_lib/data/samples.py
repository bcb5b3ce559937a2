"""Photos to try a model on, with their credits."""

import csv
import io
from pathlib import Path

from wsgic_lib.errors import InputError
from wsgic_lib.files import read_text

SAMPLES = Path(__file__).parent.parent / "samples"


def sample_photos() -> list[Path]:
    """The photos that come with the library."""
    return sorted(SAMPLES.glob("*.jpg"))


def credit(photo: str | Path | None) -> str:
    """Source and licence, from the `credits.csv` beside the photo. Empty if it is not listed there."""
    if not photo:
        return ""
    table = Path(photo).with_name("credits.csv")
    try:
        rows = csv.DictReader(io.StringIO(read_text(table), newline=""))
        row = next((row for row in rows if row.get("file") == Path(photo).name), {})
    except (InputError, csv.Error):  # there is none, or the file of that name is not meant for us
        return ""
    facts = ", ".join(filter(None, [row.get("source") or row.get("flickr_url"), row.get("licence")]))
    return facts and f"Photo: {facts}"
