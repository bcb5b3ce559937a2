import pytest

import wsgic_lib as wsgic
from wsgic_lib.data.photos import open_photo
from wsgic_lib.metrics.evaluation import class_words
from wsgic_lib.metrics.grounding import Prediction


def test_the_model_lies_between_the_trivial_and_the_perfect_boxes(scene_model, scenes):
    scores = wsgic.evaluate(scene_model, scenes, meteor=False)
    accuracy = {name: row["phrase_accuracy"] for name, row in scores["grounding"].items()}
    assert accuracy["whole_image"] == accuracy["central"] == 0
    assert 70 < accuracy["model"] <= accuracy["perfect"] == 100
    assert scores["grounding"]["perfect"]["f1_loc"] == 100
    assert scores["relation_map"] > 50


def test_boxes_are_scored_in_the_annotations_frame_not_the_files(scene_model, own_scenes):
    before = wsgic.evaluate(scene_model, own_scenes, meteor=False)["grounding"]["model"]
    for path in (own_scenes / "images").iterdir():
        open_photo(path).resize((288, 192), resample=0).save(path)
    after = wsgic.evaluate(scene_model, own_scenes, meteor=False)["grounding"]["model"]
    assert after["phrase_accuracy"] == pytest.approx(before["phrase_accuracy"], abs=10)


def test_a_class_word_with_no_box_is_still_a_prediction():
    result = wsgic.GroundedCaption("two Dogs, one cat", [], 9, 9)
    assert class_words(result, {"dog": "dog"}) == [Prediction(1, "dog", None)]
