import subprocess
import sys

import pytest

from benchmarks.relation_labels import agreement
from wsgic_lib.text.relations import RelationLabels, multi_hot, relations_in


@pytest.mark.parametrize(
    ("caption", "relations"),
    [
        ("A person in front of a building", ["in front of"]),
        ("The girl is playing with her dog.", ["playing with"]),
        ("a dog runs on the grass", ["runs on"]),
        ("A man skis past two dogs", ["skis past"]),
        ("Two dogs play next to a swimming pool", ["play next to"]),
        ("A smiling woman in a striped shirt, standing on a box", ["in", "standing on"]),
        ("a group of people", []),
        ("A cat jumps to catch a toy while a child watches", ["jumps", "catch", "watches"]),
        ("", []),
    ],
)
def test_relations_in(caption, relations):
    assert relations_in(caption) == relations


def test_the_most_frequent_are_kept_and_coverage_counts_photos():
    photos = [["a cat on a mat", "a cat on a bed"], ["a cup on a tray near a pot"], ["a bird under a tree"], ["a bird"]]
    assert RelationLabels.select(photos, top=2) == RelationLabels({"on": 3, "near": 1}, 50.0)
    assert multi_hot(photos[1], ["under", "near", "on"]) == [False, True, True]


def test_tagging_needs_no_nltk_data():
    code = "import nltk; nltk.data.path.clear(); nltk.download = None\n"
    code += "from wsgic_lib.text.relations import relations_in; print(relations_in('A dog runs in a park.'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['runs in']"


@pytest.mark.shared
def test_rules_agree_with_the_held_out_labels(flickr8k):
    scores = agreement(flickr8k)
    assert scores["captions"] == 200
    assert scores["f1"] >= 90
