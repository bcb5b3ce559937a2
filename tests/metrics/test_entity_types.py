import pytest

from wsgic_lib.data.entities import parse_sentence
from wsgic_lib.data.records import Mention, Reference, ReferenceCaption
from wsgic_lib.metrics.entity_types import average_precisions, detection_ap
from wsgic_lib.metrics.grounding import Prediction

BOX, HALF, AWAY = (0, 0, 9, 9), (0, 0, 9, 4), (50, 50, 59, 59)


def photo(*mentions):
    return Reference("1", (100, 100), (ReferenceCaption((), mentions),))


def test_a_phrase_keeps_all_of_its_types():
    _, phrases = parse_sentence("[/EN#1/people A man] waves [/EN#2/bodyparts/other a bat] at [/EN#0/notvisual noon]")
    assert [phrase.types for phrase in phrases] == [("people",), ("bodyparts", "other"), ("notvisual",)]


def test_ap_by_hand():
    assert detection_ap([(0.9, True), (0.8, False), (0.7, True), (0.1, False)]) == pytest.approx(100 * (1 + 2 / 3) / 4)
    assert detection_ap([(0.5, True), (0.5, False)]) == detection_ap([(0.5, False), (0.5, True)]) == 25
    assert detection_ap([(0.5, False)]) == 0


def test_only_shared_nouns_count_and_each_type_weighs_the_same():
    man, dog = Mention(1, "man", BOX, types=("people",)), Mention(4, "dog", BOX, types=("animals", "other"))
    said = [[Prediction(1, "man", HALF), Prediction(2, "cat", AWAY)], [Prediction(1, "dog", None)]]
    scores = average_precisions([photo(man, dog), photo(dog)], said)
    assert scores == {"people": 100, "animals": 0, "other": 0, "mAP": pytest.approx(100 / 3)}  # an IoU of 0.5 is right
    assert average_precisions([photo(Mention(1, "man", BOX))], said[:1]) == {}


def test_the_papers_reading_counts_a_window_that_the_agent_left():
    references = [photo(Mention(1, "man", BOX, types=("people",)))]
    said = [[Prediction(1, "man", AWAY, 0.5, (AWAY, BOX, AWAY))]]
    assert [average_precisions(references, said, any_window)["mAP"] for any_window in (False, True)] == [0, 100]
