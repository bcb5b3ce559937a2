import re
import shutil

import nbformat
import pytest
import yaml

import wsgic_lib as wsgic
from benchmarks import tables
from scripts.address import spread_address
from wsgic_lib.catalogue import PRETRAINED, model_names
from wsgic_lib.cli import app

CHAPTERS = sorted(tables.ROOT.glob("book/*.ipynb"))


@pytest.mark.parametrize("page", tables.pages(), ids=lambda path: str(path.relative_to(tables.ROOT)))
def test_figures_are_the_recorded_ones_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert tables.refresh(text) == text, "run: python -m benchmarks.tables"
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_an_edited_figure_is_noticed(root):
    text = (root / "README.md").read_text(encoding="utf-8")
    edited = re.sub(r"\d\.\d \|", "0.0 |", text)
    assert edited != text
    assert tables.refresh(edited) == text


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_no_outputs_and_the_one_set_up_cell(root, path):
    def code(chapter):
        return [cell for cell in nbformat.read(chapter, 4).cells if cell.cell_type == "code"]

    address = yaml.safe_load((root / "_config.yml").read_text())["repository"]["url"]
    assert not any(cell.outputs for cell in code(path))
    assert code(path)[0].source == code(CHAPTERS[0])[0].source
    assert f'"git+{address}"' in code(path)[0].source


def test_the_reference_names_every_command_and_public_name(root):
    cli, api = ((root / f"book/reference/{page}.md").read_text(encoding="utf-8") for page in ("cli", "api"))
    assert [c.callback.__name__ for c in app.registered_commands if f"wsgic {c.callback.__name__}" not in cli] == []
    assert [name for name in wsgic.__all__ if name not in api] == []


def test_shipped_models_have_cards_and_stay_small():
    assert all((PRETRAINED / name / "README.md").is_file() for name in model_names())
    assert sum(path.stat().st_size for path in PRETRAINED.glob("*/weights.safetensors")) <= 55e6


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_its_parts(root, path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    assert re.match(rf"# {int(path.name[:2])}\. .+\n\n\*\*(.|\n(?!\n))+\?\*\*", text), "it opens with a question"
    for part in ("minutes", "diagrams.", "## Summary", "## Exercises", "exercises.check(", "## Further reading"):
        assert part in text
    assert path.stem in (root / "_toc.yml").read_text() and path.name in (root / "book/index.md").read_text()


def test_the_address_is_set_in_one_place(root, tmp_path):
    shutil.copytree(root / "book", tmp_path / "book")
    (tmp_path / "_config.yml").write_text("repository: {url: 'https://example.org/us/book'}")
    spread_address(tmp_path)
    sources = [
        re.findall(r'"git\+(.+?)"', nbformat.read(path, 4).cells[1].source) for path in tmp_path.glob("book/*.ipynb")
    ]
    assert sources == [["https://example.org/us/book"]] * 16
