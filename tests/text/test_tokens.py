import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsgic_lib.text.lemmas import class_of
from wsgic_lib.text.nouns import can_name_thing
from wsgic_lib.text.tokens import join, mend_articles, tokenize, words
from wsgic_lib.text.vocabulary import END, PAD, UNKNOWN, Vocabulary


def test_positions_count_whitespace_pieces():
    tokens = tokenize("A man’s T-shirt , (red)\ndog.")
    assert [(t.word, t.position) for t in tokens if t.is_word] == [
        ("a", 0), ("man", 1), ("'s", 1), ("t-shirt", 2), ("red", 4), ("dog", 5),
    ]  # fmt: skip


def test_typed_and_pretokenised_text_read_alike():
    assert words("A man's café.") == words("a man 's cafe\u0301 .")
    assert join(words("a man 's dog")) == "a man's dog"


@given(st.text(st.sampled_from("abs'-.é 犬\n") | st.characters()))
def test_any_text_is_tokenised_in_place_and_tagged(text):
    tokens = tokenize(text)
    assert all(token.typed in text.split()[token.position] for token in tokens)
    assert len(can_name_thing([token.word for token in tokens])) == len(tokens)


@given(st.text("abs'- "))
def test_a_written_caption_reads_back_as_the_same_words(text):
    assert words(join(words(text))) == words(text)


def test_vocabulary_drops_rare_words():
    vocabulary = Vocabulary.build([["a", "dog"], ["dog", "a", "cat", "dog"]], min_count=2)
    assert vocabulary.words == ("dog", "a")
    assert vocabulary.encode(["a", "cat"]) == [5, UNKNOWN]
    assert vocabulary.decode([5, 4, END, PAD]) == ["a", "dog"]


@pytest.mark.parametrize(
    ("word", "label"),
    [("men", "man"), ("leaves", "leaf"), ("shorts", "shorts"), ("sunglasses", "sunglass"), ("riding", None)],
)
def test_class_of(word, label):
    assert class_of(word, {"man", "leaf", "shorts", "short", "sunglass", "ride"}) == label


@pytest.mark.parametrize(
    ("text", "things"),
    [
        ("a dog catches a frisbee", "dog frisbee"),
        ("a brown dog runs with a stick in front of a drum", "dog stick drum"),
        ("a girl in a pink top and a t-shirt stands on a swing", "girl top t-shirt swing"),
        ("a quokka is eating a rambutan", "quokka rambutan"),
        ("a red kite is to the left of a black box", "kite box"),
        ("two drinks on a table", "drinks table"),
        ("cup , drink , watch , skates", "cup drink watch skates"),
        ("a dog isn't here", "dog"),
        ("it is running", ""),
    ],
)
def test_which_words_get_a_box(text, things):
    assert [w for w, yes in zip(text.split(), can_name_thing(text.split()), strict=True) if yes] == things.split()


@pytest.mark.shared
def test_nearly_every_annotated_word_gets_a_box(flickr8k):
    found = []
    for caption in (caption for reference in flickr8k.references("val") for caption in reference.captions):
        tokens = tokenize(" ".join(caption.tokens))
        boxed = {t.position for t, yes in zip(tokens, can_name_thing([t.word for t in tokens]), strict=True) if yes}
        found += [mention.index in boxed for mention in caption.mentions]
    assert sum(found) / len(found) > 0.995


def test_a_becomes_an_only_where_it_must():
    right = "a one way sign a uniform an hour a european a pizza on a plate"
    assert mend_articles(f"a ice rink {right} a old man") == f"an ice rink {right} an old man"
