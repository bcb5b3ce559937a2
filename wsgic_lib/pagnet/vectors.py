"""Word vectors y: counted from the training captions, or read from a word2vec file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.errors import InputError
from wsgic_lib.text.vocabulary import SPECIALS, Vocabulary

_NUMBER = re.compile(r"-?\d*\.\d+(e-?\d+)?|-?\d", re.IGNORECASE)
WINDOW = 3
CONTEXTS = 2000  # a word is described by how often it meets each of this many frequent words


def counted_vectors(captions: Iterable[Sequence[int]], words: int, width: int) -> Tensor:
    """(|Σ|, width). word2vec in effect factorises the words' pointwise mutual information, and so does this, by SVD."""
    ids = torch.tensor([id for caption in captions for id in (*caption, *[0] * WINDOW)])
    counts = torch.zeros(words, min(words, CONTEXTS))
    for gap in range(1, WINDOW + 1):
        for word, context in ((ids[gap:], ids[:-gap]), (ids[:-gap], ids[gap:])):
            kept = (word >= len(SPECIALS)) & (context >= len(SPECIALS)) & (context < CONTEXTS)
            counts.index_put_((word[kept], context[kept]), torch.tensor(1.0), accumulate=True)
    usual = counts.sum(0) ** 0.75  # as in word2vec's negative sampling
    ppmi = (counts / (counts.sum(1, keepdim=True) * usual / usual.sum())).log().nan_to_num().clamp(min=0)
    left, strengths, _ = torch.linalg.svd(ppmi, full_matrices=False)
    vectors = (left * strengths.sqrt())[:, :width] * ppmi.any(1, keepdim=True)
    return F.pad(F.normalize(vectors, dim=1), (0, width - vectors.shape[1]))


def read_vectors(path: Path, vocabulary: Vocabulary, width: int) -> Tensor:
    """(|Σ|, width) from word2vec's or GloVe's text format: a word and its numbers a line. An absent word gets zeros."""
    wanted, found = set(vocabulary.words), dict[str, np.ndarray]()
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, fields in enumerate(filter(None, map(str.split, file)), 1):
                if number == 1 and len(fields) == 2 and all(map(str.isdecimal, fields)):
                    continue  # word2vec's header: the number of words, and their width
                word, where = fields[0], f"{path}: entry {number}, {fields[0][:30]!r},"
                if len(fields) <= width or (len(fields) > 1 + width and _NUMBER.fullmatch(fields[1])):
                    raise InputError(f"{where} has {len(fields) - 1} numbers, and model.word_width is {width}")
                # Any other long line is a name with a space in it. "Dog" stands in only where there is no "dog".
                if (
                    len(fields) == 1 + width
                    and word.lower() in wanted
                    and (word in wanted or word.lower() not in found)
                ):
                    found[word.lower()] = _numbers(fields[1:], where)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; convert a binary or zipped word2vec file to text") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not found:
        raise InputError(f"{path}: has a vector for none of the {len(wanted)} words of the vocabulary")
    rows = np.stack([found.get(word, np.zeros(width, np.float32)) for word in vocabulary.tokens])
    return F.normalize(torch.from_numpy(rows), dim=1)


def _numbers(fields: list[str], where: str) -> np.ndarray:
    try:
        return np.asarray_chkfinite(fields, np.float32)
    except ValueError:
        raise InputError(f"{where} has something that is not a finite number") from None
