"""Copies the address in _config.yml into each notebook's set-up cell, which must stand alone on Colab."""

import re
from pathlib import Path

import yaml


def spread_address(root: Path) -> None:
    address = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))["repository"]["url"]
    for chapter in [*root.glob("book/*.ipynb"), *root.glob("wsgic_lib/exercises/assignments/*.ipynb")]:
        text = re.sub(r'(?<=SOURCE = \\"git\+)[^\\]+', address, chapter.read_text(encoding="utf-8"))
        chapter.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    spread_address(Path(__file__).parent.parent)
