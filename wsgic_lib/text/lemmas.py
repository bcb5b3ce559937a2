"""Lemmas ("men" is "man"), and the scored class that a word belongs to."""

from collections.abc import Container
from functools import lru_cache

from lemminflect import getAllLemmas


@lru_cache(maxsize=1 << 16)
def lemmas(word: str) -> tuple[str, ...]:
    """Every lemma that a lower-case word may have: itself, then as a noun, then as a verb."""
    known = getAllLemmas(word)
    found = [word, *known.get("NOUN", ()), *known.get("VERB", ())]
    if word.endswith("s") and not word.endswith("ss"):  # plurals that the lexicon lacks: "skateboarders", "sunglasses"
        found.append(word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1])
    return tuple(dict.fromkeys(found))


def class_of(word: str, classes: Container[str]) -> str | None:
    return next((lemma for lemma in lemmas(word) if lemma in classes), None)
