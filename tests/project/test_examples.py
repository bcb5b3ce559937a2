"""The README's and the manual's examples, run as printed. Small generated sets stand in for the data."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

import wsgic_lib as wsgic
from benchmarks.tables import ROOT, pages
from wsgic_lib.data.scenes import generate_scenes


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in pages() if blocks(p, language)], ids=lambda page: page.stem)


@pages_with("python")
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(wsgic.sample_photos()[0], "photo.jpg")
    exec("\n".join(blocks(page, "python")), {})


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with all that the examples name."""
    folder = tmp_path_factory.mktemp("desk")
    for seed, name in enumerate(("flickr8k-entities", "coco-1k")):
        scenes = wsgic.open_dataset(generate_scenes(folder / "data" / name, 24, 4, 2, seed))
    shutil.copytree(scenes.folder / "images", folder / "my-photos/images")
    rows = [f"{record.image.name},{text}" for record in scenes.records("train") for text in record.captions]
    (folder / "my-photos/captions.csv").write_text("\n".join(["image,caption", *rows]))
    shutil.copytree(ROOT / "wsgic_lib/samples", folder / "wsgic_lib/samples")
    (folder / "submissions").mkdir()
    shutil.copy(ROOT / "wsgic_lib/exercises/assignments/rgm.ipynb", folder / "submissions/student.ipynb")
    return folder


@pytest.mark.slow
@pages_with("sh")
def test_the_commands_run(page, desk):
    for line in re.findall(r"^wsgic .*", "\n".join(blocks(page, "sh")), re.MULTILINE):
        command = [sys.executable, "-P", "-m", "wsgic_lib", *shlex.split(line, comments=True)[1:]]
        run = subprocess.run(command, cwd=desk, capture_output=True, text=True)
        assert (run.returncode, bool(run.stdout)) == (0, True), f"{line}\n{run.stderr[-1000:]}"
