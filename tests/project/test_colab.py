"""What a reader on Colab meets: the set-up cell, and each chapter at its `colab` size."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import nbformat
import pytest
import yaml
from nbclient import NotebookClient

from wsgic_lib import book
from wsgic_lib.data.scenes import generate_scenes

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(ROOT.glob("book/*.ipynb"))
AT_COLAB_SIZE = [path for path in CHAPTERS if "book.flickr8k()" in path.read_text(encoding="utf-8")]


@pytest.fixture
def colab(server, tmp_path, monkeypatch):
    """Flickr8k is a small archive on this machine, the gallery cannot be had, and a run is one short epoch."""
    scenes = generate_scenes(tmp_path / "stand-in", train=30, val=4, test=2)
    shutil.make_archive(server.folder / "flickr8k", "zip", scenes)
    files = [{"url": f"{server.url}/flickr8k.zip", "bytes": 1, "unpack": ["*"]}]
    (tmp_path / "sources.yaml").write_text(yaml.safe_dump({"flickr8k-entities": {"terms": "", "files": files}}))
    places = {"DATA": "data", "RUNS": "drive", "SOURCES": "sources.yaml"}
    for name, value in ({name: tmp_path / path for name, path in places.items()} | {"SIZE": "colab"}).items():
        monkeypatch.setenv(f"WSGIC_{name}", str(value))
    monkeypatch.setenv("WSGIC_SETTINGS", json.dumps({"epochs": 1}))
    return server


def test_at_colab_size_the_data_is_downloaded_and_a_run_is_kept(colab, tmp_path):
    first, again, other = (book.train("scenes", book.flickr8k(), "mine", {"seed": seed}) for seed in (0, 0, 1))
    assert colab.asked == ["flickr8k.zip"] and first.recipe.epochs == 1
    assert first.folder == again.folder != other.folder and first.folder.parent == tmp_path / "drive"


@pytest.mark.slow
@pytest.mark.parametrize("path", AT_COLAB_SIZE, ids=lambda path: path.stem)
def test_a_chapter_runs_at_colab_size(colab, tmp_path, path):
    NotebookClient(nbformat.read(path, 4), timeout=1200, resources={"metadata": {"path": tmp_path}}).execute()
    assert colab.asked == ["flickr8k.zip"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["clone", "archive"])
def test_the_set_up_cell_installs_the_library_and_leaves_torch_alone(tmp_path, source):
    """The new environment borrows this one's packages, less the library and one of its dependencies."""
    venv.create(tmp_path / "env", with_pip=True)
    (borrowed := tmp_path / "borrowed").mkdir()
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "wsgic" not in package.name and not package.name.startswith(("pooch", "pip")):
            (borrowed / package.name).symlink_to(package)
    (own,) = tmp_path.glob("env/lib/*/site-packages")
    (own / "borrowed.pth").write_text(str(borrowed))
    where = tmp_path / ("wsgic" if source == "clone" else "wsgic.zip")
    command = ["clone", "-q", ROOT, where] if source == "clone" else ["archive", "--prefix=wsgic/", "-o", where, "HEAD"]
    subprocess.run(["git", *command], cwd=ROOT, check=True)
    cell = next(cell.source for cell in nbformat.read(CHAPTERS[0], 4).cells if cell.cell_type == "code")
    cell = cell.replace("SOURCE = ", f"SOURCE = {str(where)!r}  # ", 1)
    use = "import wsgic_lib as w, torch; print(torch.__file__, w.load('scenes').caption(w.sample_photos()[0]).text)"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    said = subprocess.check_output(
        [tmp_path / "env/bin/python", "-c", f"{cell}\n{use}"], cwd=borrowed.parent / "env", env=environment, text=True
    )
    assert said.splitlines()[-1].startswith(str(borrowed / "torch"))
    assert {path.name.partition("-")[0] for path in own.glob("*.dist-info")} == {"pip", "pooch", "wsgic"}
    assert sys.prefix not in said
