"""Text to tokens and back."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex

MAX_TOKENS = 1000  # of a caption that a user gives
# A clitic ("'s"), a word with any inner hyphens ("t-shirt"), or one other character.
_TOKEN = regex.compile(r"(?i)['’](?:s|re|ve|ll)\b|\w+(?:(?:-|['’](?!(?:s|re|ve|ll)\b))\w+)*|\S")


class Token(NamedTuple):
    word: str  # lower case, as models see it
    typed: str  # as it was written
    position: int  # in text.split(); "dog," gives two tokens with one position

    @property
    def is_word(self) -> bool:
        return any(character.isalnum() for character in self.word)


def tokenize(text: str) -> list[Token]:
    return [
        Token(unicodedata.normalize("NFC", typed.lower()).replace("’", "'"), typed, position)
        for position, piece in enumerate(text.split())
        for typed in _TOKEN.findall(piece)
    ]


def words(text: str) -> list[str]:
    """What a model reads: lower case, and no punctuation."""
    return [token.word for token in tokenize(text) if token.is_word]


def spaced(text: str) -> str:
    """With a space around each token, as the public sets write their captions."""
    return " ".join(token.typed for token in tokenize(text))


def join(words: Iterable[str]) -> str:
    return " ".join(words).replace(" '", "'")


def mend_articles(text: str) -> str:
    """Captioners learn "a ice rink" from their data. Words in h and u, which go either way, are left alone."""
    return regex.sub(r"(?<!\S)a(?= (?!one\b|once\b|eu|ewe)[aeio])", "an", text)
