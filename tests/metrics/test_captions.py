import numpy as np
import pytest
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from wsgic_lib import InputError
from wsgic_lib.metrics.captions import caption_scores, treebank
from wsgic_lib.metrics.relations import average_precision, mean_average_precision

CAPTIONS = ["a dog runs on wet sand", "two cats sleep in one basket", "the café sells hot soup"]
REFERENCES = [["A dog runs on wet sand."], ["Two cats sleep in one basket ."], ["The café sells hot soup!"]]


def test_exact_captions_score_full_marks():
    scores = caption_scores(CAPTIONS, REFERENCES, meteor=False).scores
    assert scores == pytest.approx({f"bleu_{n}": 100 for n in range(1, 5)} | {"rouge_l": 100, "cider": 1000})


@pytest.mark.java
def test_awkward_text_neither_shifts_nor_hangs_meteor():
    awkward = ["a dog\nruns on wet sand", "two cats ||| sleep in\rone basket", CAPTIONS[2]]
    references = [[text] for text in awkward]
    assert caption_scores(awkward, references).scores["meteor"] == pytest.approx(100)


@pytest.mark.parametrize("java", [None, "#!/bin/sh\nexit 1"])
def test_without_a_working_java_the_rest_is_scored(tmp_path, monkeypatch, java):
    if java:
        (tmp_path / "java").write_text(java)
        (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    scores, missing = caption_scores([*CAPTIONS[:2], ""], REFERENCES)
    assert scores["cider"] == pytest.approx(2000 / 3)
    assert list(missing) == ["meteor"]
    assert "Java" in missing["meteor"]


def test_cider_of_one_photo_is_missing_not_zero():
    scores, missing = caption_scores(CAPTIONS[:1], REFERENCES[:1], meteor=False)
    assert "cider" not in scores
    assert "two photos" in missing["cider"]


@pytest.mark.java
@pytest.mark.shared
def test_our_tokens_are_those_of_the_java_tokeniser(flickr8k):
    texts = [text for record in flickr8k.records("val") for text in record.captions]
    theirs = PTBTokenizer().tokenize({0: [{"caption": text} for text in texts]})[0]
    assert sum(treebank(text) != other for text, other in zip(texts, theirs, strict=True)) <= 5


def test_average_precision():
    assert average_precision(np.array([0.9, 0.8, 0.7, 0.1]), np.array([1, 0, 1, 0], bool)) == pytest.approx(5 / 6)
    assert average_precision(np.zeros(4), np.array([1, 0, 0, 0], bool)) == 0.25  # ties earn no credit
    scores, truth = np.array([[0.9, 0.9, 0.5], [0.1, 0.1, 0.5]]), np.array([[1, 0, 0], [0, 1, 0]])
    assert mean_average_precision(scores, truth) == 75  # a label that no photo has is left out


def test_an_accent_matches_however_it_is_stored_and_an_empty_caption_earns_nothing():
    assert caption_scores(np.array(["un cafe\u0301"]), [["un café"]], meteor=False).scores["rouge_l"] == 100
    assert caption_scores([""], [["a dog", ""]], meteor=False).scores["rouge_l"] == 0


@pytest.mark.parametrize(("caption", "references"), [("a cat", "a cat"), (None, ["a cat"]), ("a cat", [])])
def test_a_caption_without_a_list_of_references_is_named(caption, references):
    with pytest.raises(InputError, match="number 1"):
        caption_scores(["a dog", caption], [["a dog"], references], meteor=False)
