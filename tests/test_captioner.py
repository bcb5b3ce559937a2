import numpy as np
import pytest
from PIL import Image

import wsgic_lib as wsgic
from wsgic_lib.data.scenes import Thing, draw
from wsgic_lib.grounding.boxes import iou, rescale

BALL, TENT = Thing("red", "ball", (4, 6, 39, 41)), Thing("blue", "tent", (50, 52, 91, 93))
SCENE = draw([BALL, TENT])
TEXT = "A red ball is above a blue tent."


@pytest.fixture(scope="module", params=["top-down", "pagnet", "aligned"])
def model(request):
    model = wsgic.load(request.param, "cpu")
    model.backbone.float()  # how bfloat16 sums are rounded can depend on the batch's size
    return model


@pytest.mark.parametrize("size", [(96, 96), (960, 192), (192, 960)], ids=["square", "wide", "tall"])
@pytest.mark.parametrize("rotated", [False, True])
def test_boxes_land_on_their_things(scene_model, tmp_path, size, rotated):
    photo, exif = SCENE.resize(size, Image.Resampling.NEAREST), Image.Exif()
    if rotated:  # stored on its side, as a phone does
        photo, exif[0x0112] = photo.transpose(Image.Transpose.ROTATE_90), 6
    photo.save(tmp_path / "a.png", exif=exif)
    result = scene_model.ground(tmp_path / "a.png", TEXT)
    assert (result.width, result.height) == size
    assert [(word.word, word.index) for word in result.words] == [("ball", 2), ("tent", 7)]
    for word, thing in zip(result.words, [BALL, TENT], strict=True):
        x1, y1, x2, y2 = truth = rescale(thing.box, (96, 96), size)
        assert iou(word.box, truth) > 0.5
        y, x = np.unravel_index(word.heatmap.argmax(), size[::-1])
        assert word.heatmap.shape == size[::-1]
        assert x1 <= x <= x2 and y1 <= y <= y2


def assert_same(a, b):
    assert a.text == b.text
    assert [(w.word, w.index, w.box) for w in a.words] == [(w.word, w.index, w.box) for w in b.words]
    assert [w.score for w in a.words] == pytest.approx([w.score for w in b.words], abs=1e-4)


def test_a_batch_gives_what_single_photos_give(model, monkeypatch):
    monkeypatch.setattr("wsgic_lib.captioner.BATCH", 4)
    photos = wsgic.sample_photos()
    results = model.caption(photos * 2)
    assert len({result.text for result in results}) > 1
    for photo, first, last in zip(photos, results, results[-len(photos) :], strict=False):
        assert_same(first, model.caption(photo))
        assert_same(first, last)


def test_grounding_its_own_caption_gives_the_same_boxes(model):
    for photo in wsgic.sample_photos():
        written = model.caption(photo)
        assert written.words
        assert_same(written, model.ground(photo, written.text))


def test_path_image_array_and_open_file_agree(scene_model, tmp_path):
    SCENE.save(tmp_path / "a.png")
    expected = scene_model.caption(str(tmp_path / "a.png"))
    with (tmp_path / "a.png").open("rb") as file:
        for photo in (SCENE, np.asarray(SCENE), file):
            assert_same(scene_model.caption(photo), expected)
    assert scene_model.caption([]) == []


def test_the_callers_image_is_left_alone(scene_model):
    photo = SCENE.resize((2000, 1000))
    assert scene_model.caption(photo).preview.size == (640, 320)
    assert photo.size == (2000, 1000)


def test_punctuation_moves_the_index_and_nothing_else(scene_model):
    plain, marked = (scene_model.ground(SCENE, text) for text in (TEXT, '" a RED ball , is above\na blue tent) !'))
    assert [word.index for word in marked.words] == [3, 9]
    assert [word.box for word in marked.words] == [word.box for word in plain.words]


def test_pagnet_keeps_each_words_path_from_its_start_window_to_its_box(scene_pagnet):
    words = scene_pagnet.ground(SCENE.resize((960, 480), Image.Resampling.NEAREST), TEXT).words
    for word, thing in zip(words, [BALL, TENT], strict=True):
        x1, y1, x2, y2 = word.path[0]
        assert (x2 - x1 + 1, y2 - y1 + 1) == pytest.approx((960 * 4 / 12, 480 * 4 / 12))
        assert word.path[-1] == word.box and iou(word.box, rescale(thing.box, (96, 96), (960, 480))) > 0.5


def test_unknown_words_are_boxed_with_no_confidence(scene_model):
    (word,) = scene_model.ground(SCENE, "a red quokka").words
    assert (word.word, word.score) == ("quokka", 0)


@pytest.mark.parametrize("text", ["", " \n", "...", "it is"])
def test_no_noun_gives_no_box(scene_model, scene_pagnet, text):
    assert scene_model.ground(SCENE, text).words == scene_pagnet.ground(SCENE, text).words == []


def test_long_text_is_grounded_whole_or_refused(scene_model, scene_pagnet):
    assert scene_pagnet.ground(SCENE, "a red quokka and " * 50).words[-1].index == 198
    assert scene_model.ground(SCENE, "a red ball and " * 250).words[-1].index == 998
    with pytest.raises(wsgic.InputError, match="1000 tokens"):
        scene_model.ground(SCENE, "ball " * 1001)


def test_each_frame_of_a_video_is_its_own_photo(scene_model, scenes):
    frames = [np.array(Image.open(path)) for path in sorted((scenes / "images").iterdir())[:6]]

    def video():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield buffer

    assert scene_model.caption(video()) == scene_model.caption(frames)


def test_a_bad_photo_in_a_list_is_named_by_its_place(scene_model):
    with pytest.raises(wsgic.InputError, match=r"photos\[1\]: .* of bool"):
        scene_model.caption([np.zeros((9, 9)), np.zeros((9, 9), bool)])
