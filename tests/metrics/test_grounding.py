import json
from pathlib import Path

import pytest

from wsgic_lib import InputError
from wsgic_lib.data.records import Mention, Reference, ReferenceCaption
from wsgic_lib.metrics.grounding import Prediction, f1_scores, given_accuracy
from wsgic_lib.metrics.official import score_files

CASES = json.loads(Path(__file__).with_name("small.json").read_text())  # scored by the official evaluator


@pytest.fixture
def score(tmp_path):
    def score(submission, reference=CASES[0]["reference"], given=False):
        for name, content in [("reference", reference), ("submission", submission)]:
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8-sig")
        return score_files(tmp_path / "reference", tmp_path / "submission", given)

    return score


def dog(box):
    return {"results": {"1": [{"clss": ["dog"], "idx_in_sent": [1], "bbox": [box]}]}}


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_small_cases_match_the_official_evaluator(score, case):
    assert score(case["submission"], case["reference"]) == pytest.approx(case["expected"], abs=0.001)


@pytest.mark.shared
@pytest.mark.parametrize("name", ["val-generated.json", "val-given.json"])
def test_full_cases_match_the_official_evaluator(shared, name):
    cases = shared / "cases/grounding"
    expected = json.loads((cases / "val-expected.json").read_text())[name]
    scores = score_files(cases / "val-reference.json", cases / name, given="given" in name)
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=0.1)


def test_given_accuracy_over_classes_and_phrases_and_unboxed_words():
    box, elsewhere = (0, 0, 9, 9), (50, 50, 59, 59)
    mentions = (Mention(0, "dog", box), Mention(1, "dog", box), Mention(2, "dog", box), Mention(3, "cat", box))
    references = [Reference("1", (99, 99), (ReferenceCaption(("dog", "dog", "dog", "cat"), mentions),))]
    said = [Prediction(0, "dog", None), Prediction(1, "dog", elsewhere), Prediction(3, "cat", box)]
    assert given_accuracy(references, {"1": [said]}) == {"accuracy": 50, "phrase_accuracy": 25}
    assert f1_scores(references, {"1": said})["precision_loc"] == 50


def test_a_box_outside_the_photo_is_scored_unclipped(score):
    assert score(dog([-5, -5, 109, 109]))["f1_all"] == 50
    assert score(dog([-900, 10, 109, 109]))["f1_all"] == 0  # clipped, it would hit


@pytest.mark.parametrize(
    "box", [[1, 2, 3], [9, 0, 1, 5], [0, 0, "9", 9], [0, 0, float("nan"), 9], [0, 0, True, 9], None, [[0, 0, 9, 9]]]
)
def test_a_malformed_box_names_its_image(score, box):
    with pytest.raises(InputError, match=r"image 1: 0\.bbox\.0"):
        score(dog(box))


@pytest.mark.parametrize(
    ("submission", "message"),
    [
        ("", "not JSON"),
        ([], "results"),
        ('{"results": {"1": [], "1": []}}', "'1' occurs 2 times"),
        ({"results": {"2": []}}, "none of the 1 images"),
        ({"results": {"1": [{"clss": ["dog"], "idx_in_sent": [1], "bbox": []}]}}, "image 1: .*differ in length"),
        ({"results": {"1": [{"clss": [], "idx_in_sent": [], "bbox": []}] * 5}}, "image 1: 5 captions.*--given"),
    ],
)
def test_a_wrong_submission_is_explained(score, submission, message):
    with pytest.raises(InputError, match=message):
        score(submission)
