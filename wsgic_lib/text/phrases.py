"""The words that tell one thing from another of its kind: "tall man in a red shirt", for "man"."""

from wsgic_lib.text.tagging import tag
from wsgic_lib.text.tokens import join, tokenize

_INSIDE = ("ADJ", "NOUN")
_ATTACH = ("in", "wearing", "with")
MAX_WORDS = 8  # on each side of the noun


def phrases(text: str) -> list[tuple[str, str]]:
    """For each of `words(text)`, the phrase that it would head as a noun: up to that word, and whole."""
    tokens = tokenize(text)
    words = [token.word for token in tokens]
    tags = [*tag(words), "PUNCT", "PUNCT"]  # also what tags[-1] reads, before the first word

    def joins_adjectives(i: int) -> bool:  # "black and white"
        return tags[i - 1 : i + 2] == ["ADJ", "CONJ", "ADJ"]

    def phrase(head: int) -> tuple[str, str]:
        start = end = head
        while head - start < MAX_WORDS and (tags[start - 1] in _INSIDE or joins_adjectives(start - 1)):
            start -= 1
        if words[head + 1 : head + 2] and words[head + 1] in _ATTACH:
            end = first = head + 1 + (tags[head + 2] in ("DET", "NUM"))
            while end - head < MAX_WORDS and (tags[end + 1] in _INSIDE or joins_adjectives(end + 1)):
                end += 1
            if end == first or words[head + 1 : head + 3] == ["in", "the"]:  # "in the snow" is a place, not a look
                end = head
        return join(words[start : head + 1]), join(words[start : end + 1])

    return [phrase(i) for i, token in enumerate(tokens) if token.is_word]
