"""Lemmas ("men" is "man"), and the scored class that a word belongs to."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from lemminflect import getAllLemmas


@lru_cache(maxsize=1 << 16)
def lemmas(word: str) -> tuple[str, ...]:
    """Every lemma that a lower-case word may have as a noun, itself first ("shorts" need not be "short")."""
    found = [word, *getAllLemmas(word).get("NOUN", ())]
    if word.endswith("s") and not word.endswith("ss"):  # plurals that the lexicon lacks: "skateboarders", "sunglasses"
        found.append(word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1])
    return tuple(dict.fromkeys(found))


def singular(word: str) -> str:
    return str(getAllLemmas(word).get("NOUN", [word])[0])


def class_of(word: str, classes: Container[str]) -> str | None:
    return next((lemma for lemma in lemmas(word) if lemma in classes), None)


def classes_of(words: Sequence[str], classes: Mapping[str, str]) -> list[str | None]:
    """Each word's class. A name of two words, such as "hot dog", belongs to its last word alone."""
    labels: list[str | None] = []
    for before, word in zip(["", *words], words, strict=False):
        name = next((pair for lemma in lemmas(word) if (pair := f"{before} {lemma}") in classes), None)
        if name and labels:
            labels[-1] = None
        labels.append(classes.get(name or class_of(word, classes) or ""))
    return labels
