import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import hypothesis
import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.pagnet.episodes import Queries
from wsgic_lib.pagnet.roi import bin_weights

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def pytest_runtest_setup(item):
    needs = {
        "shared": (SHARED.is_dir(), "needs the real data in ../shared"),
        "site": (shutil.which("chromium"), "needs chromium on the PATH"),
        "java": (shutil.which("java"), "needs Java"),
        "cuda": (torch.cuda.is_available(), "needs a GPU"),
    }
    for marker, (present, reason) in needs.items():
        if item.get_closest_marker(marker) and not present:
            pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WSGIC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def flickr8k():
    return wsgic.open_dataset(SHARED / "data" / "flickr8k-entities")


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """A small set of scenes. Tests that change it take `own_scenes`."""
    return generate_scenes(tmp_path_factory.mktemp("data") / "scenes", train=40, val=6, test=20, seed=1)


@pytest.fixture
def own_scenes(scenes, tmp_path):
    return Path(shutil.copytree(scenes, tmp_path / "scenes"))


@pytest.fixture(scope="session")
def scene_model():
    return wsgic.load("scenes", device="cpu")


@pytest.fixture(scope="session")
def aligned():
    return wsgic.load("aligned", device="cpu")


@pytest.fixture(scope="session")
def scene_pagnet():
    return wsgic.load("pagnet-scenes", device="cpu")


@pytest.fixture(scope="session")
def blobs():
    """Makes n queries, each in a photo of its own that shows one rectangle, and gives the rectangles too."""

    def make(n, seed=0):
        random = torch.Generator().manual_seed(seed)
        size = 0.3 + 0.4 * torch.rand(n, 2, generator=random)
        corner = (1 - size) * torch.rand(n, 2, generator=random)
        truth = torch.cat([corner, corner + size], 1)
        inside, alpha = bin_weights(truth, 196)[:, 0], torch.rand(n, 196, generator=random) ** 8
        V = torch.stack([inside, 1 - inside], -1)
        return Queries(V, torch.arange(n), torch.zeros(n, dtype=torch.long), alpha * (0.3 + inside), inside), truth

    return make


@pytest.fixture
def server(tmp_path):
    """Serves the files in `.folder`, on this machine. A name in `.cut` is broken off half way."""

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, output):
            data = source.read()
            site.asked.append(name := self.path.lstrip("/"))
            output.write(data[: len(data) // 2] if name in site.cut else data)

        def log_message(self, *_):
            pass

    (folder := tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        site = SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{http.server_port}", cut=set(), asked=[])
        Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield site
        http.shutdown()
