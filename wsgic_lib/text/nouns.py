"""Which words of a caption get a box."""

from collections.abc import Sequence
from typing import NamedTuple

from wsgic_lib.text.lexicon import lookup
from wsgic_lib.text.tagging import tag
from wsgic_lib.text.tokens import Token, tokenize

_JOINS = ("CONJ", "PUNCT")


class Thing(NamedTuple):
    """A token that gets a box, and its place in a batch."""

    b: int  # the photo
    c: int  # its caption
    t: int  # the place in `words(caption)`
    token: Token


def all_things(texts: Sequence[Sequence[str]]) -> list[Thing]:
    """In order, from each photo's captions."""
    return [
        Thing(b, c, t, token)
        for b, photo in enumerate(texts)
        for c, text in enumerate(photo)
        for t, token in things(text)
    ]


def things(text: str) -> list[tuple[int, Token]]:
    """The tokens that get a box, each with its place in `words(text)`."""
    tokens = tokenize(text)
    marked = zip(tokens, can_name_thing([token.word for token in tokens]), strict=True)
    read = [(token, is_thing) for token, is_thing in marked if token.is_word]
    return [(t, token) for t, (token, is_thing) in enumerate(read) if is_thing]


def can_name_thing(words: Sequence[str]) -> list[bool]:
    """For each lower-case token. In doubt the answer is yes: a spare box costs less than a missing one."""
    tags = ["PUNCT", *tag(words), "PUNCT", "PUNCT"]
    answers = []
    for word, before, this, after, later in zip(words, tags, tags[1:], tags[2:], tags[3:], strict=False):
        if this in ("ADJ", "ADV"):  # the last word of a noun phrase: "dressed in pink", but not "a pink and blue hat"
            in_phrase = before in ("DET", "ADJ", "NUM") or (this == "ADJ" and before != "AUX")
            answers.append(in_phrase and after not in ("NOUN", "ADJ") and not (after in _JOINS and later == "ADJ"))
        elif this == "VERB":  # perhaps the end of a compound: "a wall with rock steps"
            in_compound = lookup(word).tag == "NOUN" and before in ("NOUN", "ADJ")
            in_list = before in ("NUM", "DET", "PUNCT") and lookup(word).form in ("base", "s")  # "two drinks, skates"
            answers.append((in_compound or in_list) and after != "DET")
        else:
            answers.append(this == "NOUN" and not word.endswith(("n't", "i'm")))
    return answers
