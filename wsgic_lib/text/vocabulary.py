"""Words to numbers and back."""

from collections import Counter
from collections.abc import Iterable, Sequence

PAD, START, END, UNKNOWN = range(4)
SPECIALS = ("<pad>", "<start>", "<end>", "<unk>")


class Vocabulary:
    """Σ in the paper: the special tokens, then the words."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self.tokens = (*SPECIALS, *words)
        self._ids = {word: id for id, word in enumerate(self.tokens)}

    @classmethod
    def build(cls, captions: Iterable[Sequence[str]], min_count: int) -> "Vocabulary":
        counts = Counter(word for caption in captions for word in caption)
        return cls([word for word in most_frequent(counts) if counts[word] >= min_count])

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The words, without the end token and the padding."""
        return [self.tokens[id] for id in ids if id not in (PAD, START, END)]


def most_frequent(counts: Counter[str]) -> list[str]:
    """Ties are alphabetical, so the order of the captions does not matter."""
    return sorted(counts, key=lambda word: (-counts[word], word))
