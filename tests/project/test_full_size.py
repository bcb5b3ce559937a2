"""The recorded results, measured again."""

import pytest

import wsgic_lib as wsgic
from benchmarks import agent, memory, scenes
from wsgic_lib.book import recorded

pytestmark = pytest.mark.slow


def test_scenes_teach_grounding_from_scratch(tmp_path):
    results = scenes.measure(str(tmp_path))
    assert results["grounding"]["model"]["phrase_accuracy"] >= max(80, 2 * results["best_fixed_box"])


def test_the_agent_finds_the_scenes_boxes_when_its_reward_is_good():
    right = agent.measure()["right"]
    assert right["Our state"] >= max(80, 2 * right["Random policy"], 2 * right["Start window"])


@pytest.mark.shared
@pytest.mark.parametrize("name", ["top-down", "pagnet", "aligned"])
def test_a_shipped_model_scores_as_recorded_and_beats_the_trivial_boxes(flickr8k, name):
    found = wsgic.evaluate(wsgic.load(name), flickr8k, meteor=False)
    expected = recorded(f"{name}-flickr8k-entities-test")
    # The tolerance is for machines that run the backbone in another precision.
    assert found["captions"]["cider"] == pytest.approx(expected["captions"]["cider"], abs=1.5)
    for score in ("f1_all", "f1_loc"):
        own, *trivial = (found["grounding"][boxes][score] for boxes in ("model", "whole_image", "central"))
        assert own == pytest.approx(expected["grounding"]["model"][score], rel=0.08)
        assert own > max(trivial)


@pytest.mark.shared
def test_training_memory_does_not_grow_with_the_photos(flickr8k):
    # Both take as many steps, since in bfloat16 oneDNN's kernel cache fills with the steps, up to its cap.
    few, many = (memory.training_peak(flickr8k.folder, photos, epochs=6000 // photos) for photos in (600, 6000))
    assert many < min(4, few + 0.5)
