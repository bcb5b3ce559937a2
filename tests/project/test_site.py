"""The rendered book, in Chromium with no network. `make book` comes first."""

import gzip
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlparse

import pytest
import yaml

from wsgic_lib.grounding.boxes import iou

pytestmark = pytest.mark.site
ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build/html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(chapter["file"] for part in TOC["parts"] for chapter in part["chapters"])]
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "color_scheme": "dark"}
PROSE = """() => {
  const article = document.querySelector("article").cloneNode(true);
  for (const part of article.querySelectorAll("pre, code, script, style, .katex")) part.remove();
  return article.textContent;
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    assert SITE.is_dir(), "run make book first"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as http, sync_playwright() as playwright:
        Thread(target=http.serve_forever, daemon=True).start()
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium, f"http://127.0.0.1:{http.server_port}/"
        http.shutdown()


@pytest.fixture
def visit(browser):
    """Opens a page. Any error on its console, failed request or request to another host fails the test."""
    (chromium, home), faults, contexts = browser, [], []

    def visit(name, **device):
        contexts.append(chromium.new_context(**device))
        page = contexts[-1].new_page()
        page.route(lambda url: not url.startswith(home), lambda route: route.abort())
        page.on(
            "console",
            lambda message: (
                message.type == "error" and "favicon" not in message.location["url"] and faults.append(message.text)
            ),
        )
        page.on("pageerror", faults.append)
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.goto(f"{home}{name}.html")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(visit, name):
    page = visit(name, **PHONE)
    assert page.get_attribute("html", "data-theme") == "dark"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert re.findall(r".{0,20}(?:\$|\\[a-z(\[]|@@).{0,20}", page.evaluate(PROSE)) == []
    assert page.locator(".math").count() == page.locator(".math .katex").count()
    assert page.locator(".stderr, .traceback").count() == 0
    assert (
        page.evaluate("[...document.images].filter(i => !i.naturalWidth || i.closest('article') && !i.alt).length") == 0
    )
    for address in map(urlparse, page.evaluate("[...document.querySelectorAll('article a[href]')].map(a => a.href)")):
        if address.hostname == "127.0.0.1":
            text = (SITE / unquote(address.path).lstrip("/")).read_text(encoding="utf-8")
            assert not address.fragment or f'id="{address.fragment}"' in text
    loaded = page.evaluate("performance.getEntries().filter(e => e.name.startsWith('http')).map(e => e.name)")
    files = {SITE / unquote(urlparse(address).path).lstrip("/") for address in loaded}
    assert 1e5 < sum(len(gzip.compress(f.read_bytes(), 1)) for f in files if f.exists()) <= 3e6  # as a host sends them
    assert (SITE / f"{name}.html").stat().st_size <= 1e6
    if (ROOT / f"{name}.ipynb").exists():
        assert page.locator(f"a[href*='colab.research.google.com'][href$='{name}.ipynb']").count() == 1


@pytest.mark.parametrize("name", ["01-tour", "05-encoder", "07-map-to-box", "15-comparison"])
def test_every_real_photo_has_its_credit(visit, name):
    credits = visit(f"book/{name}").locator(".wsgic .credit").all_text_contents()
    assert credits and all(line.startswith("Photo: ") for line in credits)


@pytest.mark.parametrize("model", range(3))
@pytest.mark.parametrize("way", ["hover", "focus", "tap"])
def test_a_word_shows_its_map_and_box_alone(visit, model, way):
    viewer = visit("book/15-comparison", **(PHONE if way == "tap" else {})).locator(".wsgic").nth(2 * model)
    assert viewer.locator(".map:visible").count() == 0
    getattr(viewer.locator(".word").first, way)()
    assert viewer.locator(".map:visible").count() == viewer.locator(".box:visible").count() == 1


@pytest.mark.parametrize(("name", "panels"), [("07-map-to-box", 1), ("12-box-search", 1), ("06-decoder-and-rgm", 2)])
def test_a_slider_changes_the_picture_by_keyboard_and_by_touch(visit, name, panels):
    figure = visit(f"book/{name}", **PHONE).locator(".wsgic-figure").first

    def shown():
        frames = figure.locator(".frame:visible")
        assert frames.count() == panels
        return figure.locator("output").inner_text(), *(frame.inner_html() for frame in frames.all())

    before, slider = shown(), figure.locator("input")
    slider.press("ArrowRight")
    after = shown()
    slider.tap(position={"x": slider.bounding_box()["width"] - 4, "y": 12})
    for other in (after, shown()):
        assert all(old != new for old, new in zip(before, other, strict=True))
    assert slider.input_value() == slider.get_attribute("max")


def test_a_dragged_box_shows_the_librarys_iou(visit):
    page = visit("book/03-scoring", **PHONE)
    figure, seen = page.locator(".wsgic-figure"), []
    truth, touch = yaml.safe_load(figure.get_attribute("data-boxes"))["truth"], page.context.new_cdp_session(page)

    def read():
        *box, shown = map(float, re.findall(r"\d+(?:\.\d+)?", figure.locator("output").inner_text()))
        assert shown == pytest.approx(iou(box, truth), abs=0.0051)
        seen.append(tuple(box))

    read()
    for key in ("ArrowUp", "Shift+ArrowDown"):
        figure.locator(".mine").press(key)
        read()
    for part in (".mine", ".corner"):
        figure.locator(part).scroll_into_view_if_needed()
        place = figure.locator(part).bounding_box()
        x, y = place["x"] + 10, place["y"] + 10
        for kind, points in [("touchStart", [(x, y)]), ("touchMove", [(x - 25, y - 20)]), ("touchEnd", [])]:
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})
        read()
    assert len(set(seen)) == 5 and seen[4][:2] == seen[3][:2]  # the corner resizes
