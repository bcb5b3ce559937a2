"""Odd photos through the API, the widgets and the drawings."""

import io

import pytest
from matplotlib.figure import Figure
from PIL import Image

from wsgic_lib.pagnet.env import BoxSearchEnv
from wsgic_lib.viz import interactive
from wsgic_lib.viz.drawings import save_drawing
from wsgic_lib.viz.game import AgentWidget
from wsgic_lib.viz.widgets import PhotoWidget

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("size", [(1, 1), (20_000, 1), (3, 4000), (9000, 300)])
def test_a_speck_or_a_panorama_is_boxed_and_shown(scene_model, scene_pagnet, tmp_path, size):
    photo, file = Image.new("RGB", size, "red"), io.BytesIO()
    result = scene_model.ground(photo, "a ball")
    (word,) = result.words
    assert word.box[2] < size[0] and word.box[3] < size[1] and word.heatmap.shape == size[::-1]
    assert Image.open(save_drawing(result, tmp_path)).width > 700
    photo.save(file, "png")
    widget = PhotoWidget(scene_model)
    widget._uploaded({"new": [{"name": "a.png", "content": file.getvalue()}]})
    assert (widget.photo.size, widget.message.value) == (size, "")
    game = AgentWidget(BoxSearchEnv.from_caption(scene_pagnet, photo, "a ball"), photo)
    for page in (result._repr_html_(), interactive.threshold_slider(photo, word).data, game.view.value):
        assert "data:image/jpeg" in page


def test_any_script_and_any_long_name_are_drawn(scene_model, tmp_path):
    Image.new("RGB", (9, 9)).save(path := tmp_path / f"a{'é' * 125}.png")
    result = scene_model.ground(path, "一只狗 🐶 गेंद ball")
    assert len({save_drawing(result, tmp_path / "out") for _ in range(2)}) == 2


def test_an_interrupted_drawing_leaves_no_file(scene_model, tmp_path, monkeypatch):
    def interrupted(self, path, **options):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Figure, "savefig", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_drawing(scene_model.ground(Image.new("RGB", (9, 9)), "a ball"), tmp_path)
    assert list(tmp_path.iterdir()) == []
