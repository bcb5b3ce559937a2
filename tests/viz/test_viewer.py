import io
import re
from datetime import UTC, datetime
from html.parser import HTMLParser

import numpy as np

from wsgic_lib import GroundedCaption, Word, sample_photos
from wsgic_lib.viz.figures import boxes_figure
from wsgic_lib.viz.labels import label_tops
from wsgic_lib.viz.widgets import PhotoWidget

HOSTILE = r'a <script>dog</script> "costs" $\oops{$5 & a cat,ball'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_caption_stays_text_in_html_and_in_figures(scene_model):
    result = scene_model.ground(sample_photos()[0], HOSTILE)
    page = Page(result._repr_html_())
    assert HOSTILE in page.text
    assert "Photo: NASA" in page.text
    assert {tag for tag, _ in page.tags} == {"div", "style", "img", "b", "span"}
    assert sum(tag == "span" for tag, _ in page.tags) == len(result.words)
    figure = boxes_figure(result)
    figure.savefig(io.BytesIO())  # would fail if "$" began mathematics
    assert figure.axes[0].get_title() == HOSTILE


def test_the_viewer_puts_a_box_where_it_belongs():
    word = Word("dog", 1, (50, 10, 149, 29), 0.5, np.eye(4), 0.5, (200, 100))
    page = Page(GroundedCaption("a dog", [word], 200, 100)._repr_html_())
    (style,) = (attributes["style"] for _, attributes in page.tags if attributes.get("class") == "box n0")
    assert style.startswith("left:25.00%;top:10.00%;width:50.00%;height:20.00%")


def test_the_viewer_plays_a_path_window_by_window():
    path = ((0, 0, 19, 19), (20, 0, 39, 19), (50, 10, 149, 29))
    word = Word("dog", 1, path[-1], 0.5, np.eye(4), 0.5, (200, 100), path)
    page = Page(GroundedCaption("a dog", [word], 200, 100)._repr_html_())
    (style,) = (attributes["style"] for _, attributes in page.tags if attributes.get("class") == "window n0")
    frames = page.text.partition("@keyframes " + style.partition("--search:")[2].split()[0])[2]
    assert re.findall(r"\{left:([\d.]+)%", frames) == ["0.00", "10.00", "25.00", "25.00"]


def test_the_widget_grounds_typed_text_and_reports_a_bad_upload(scene_model):
    def upload(name, content):
        file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(UTC)}
        widget.upload.value = ({**file, "content": memoryview(content)},)

    widget = PhotoWidget(scene_model)
    widget.text.value = "a zebra"
    before = widget.view.value
    assert ">zebra</span>" in before
    upload("notes.jpg", b"hello")
    assert widget.message.value.startswith("notes.jpg: not an image")
    assert widget.view.value == before
    upload("cat.jpg", sample_photos()[2].read_bytes())
    assert widget.message.value == ""
    assert widget.view.value != before


def test_labels_that_would_hide_each_other_are_stacked_inside_the_photo():
    def tops(*corners):
        return label_tops([Word("dog", 0, (x, y, 999, 499), 0.5, np.eye(2), 0.5, (1000, 500)) for x, y in corners])

    assert tops((30, 10), (0, 0), (600, 5), (0, 300)) == [52, 0, 5, 300]
    assert max(tops(*[(0, 0)] * 30)) == 500 - 52
