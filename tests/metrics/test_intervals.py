from statistics import fmean

import pytest

from wsgic_lib.metrics.intervals import bootstrap
from wsgic_lib.metrics.wording import wording


def test_the_interval_of_a_mean_is_the_textbooks():
    spread = bootstrap(lambda coins: {"mean": fmean(coins), "fixed": 1.0}, [0, 1] * 200, draws=1000)
    assert spread == {"mean": pytest.approx(1.96 * 0.5 / 400**0.5, rel=0.08), "fixed": 0}


def test_wording_counts_things_that_no_reference_names():
    classes = {name: name for name in ("dog", "cat", "ball")}
    found = wording(["a dog and a cat", "a ball"], [["Two dogs.", "a ball"], ["one red ball bounces"]], classes)
    endings = {"ends_in_a_or_with": 0, "unfinished": 0}
    assert found == pytest.approx({"length": 3.5, "reference_length": 8 / 3, "unmentioned": 100 / 3} | endings)


def test_wording_counts_captions_that_stop_short():
    found = wording(["a dog with a", "a dog on the", "a dog", ""], [["a dog"]] * 4, {})
    assert (found["ends_in_a_or_with"], found["unfinished"]) == (25, 50)
