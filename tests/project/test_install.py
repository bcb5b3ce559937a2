"""The package works away from the checkout. Its dependencies are borrowed from this environment."""

import json
import os
import subprocess
import sys

import pytest

USE = """
import json, wsgic_lib as wsgic
from wsgic_lib import book, catalogue
results = [wsgic.load(name).caption(wsgic.sample_photos()[0]) for name in catalogue.model_names()]
pages = [result._repr_html_() for result in results]
print(json.dumps([wsgic.__file__, pages, book.recorded("scenes"), catalogue.recipe_names()]))
"""


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_copy_has_its_weights_photos_and_results(root, tmp_path, source):
    pip, target = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, root], check=True)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{root.as_uri()}"
    subprocess.run([*pip, "install", "--no-deps", "--no-build-isolation", "--target", target, package], check=True)
    environment = os.environ | {"PYTHONPATH": str(target)}
    home, pages, results, recipes = json.loads(
        subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, env=environment)
    )
    assert home.startswith(str(target))
    assert len(pages) >= 2 and all("NASA" in page for page in pages)
    assert "hardware" in results and "scenes" in recipes
    assert (target / "bin" / "wsgic").is_file()
