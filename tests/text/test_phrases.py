import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsgic_lib.text.nouns import things
from wsgic_lib.text.phrases import phrases
from wsgic_lib.text.tokens import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A tall man in a red shirt.", ["tall man in a red shirt", "red shirt"]),
        ("the man in blue", ["man in blue", "blue"]),
        ("a black and white dog with a ball in the snow", ["black and white dog with a ball", "ball", "snow"]),
        ("a cup, spoon and plate", ["cup", "spoon", "plate"]),
        ("a dog in", ["dog"]),
    ],
)
def test_a_nouns_phrase(text, expected):
    assert [phrases(text)[t][1] for t, _ in things(text)] == expected


@given(
    st.lists(st.sampled_from(["a", "the", "red", "and", "dog", "in", "with", "wearing", ",", "'s", "two"]), max_size=30)
)
def test_every_word_is_in_its_own_short_phrase(tokens):
    text = " ".join(tokens)
    for word, (short, phrase) in zip(words(text), phrases(text), strict=True):
        assert short.endswith(word) and phrase.startswith(short)
        assert len(phrase.split()) <= 17
