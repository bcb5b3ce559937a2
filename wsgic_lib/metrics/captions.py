"""BLEU, METEOR, ROUGE-L, CIDEr-D and SPICE, from pycocoevalcap."""

import contextlib
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from nltk.tokenize import TreebankWordTokenizer
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PUNCTUATIONS

from wsgic_lib.errors import InputError

_TOKENIZER = TreebankWordTokenizer()
Texts = dict[int, list[str]]


class CaptionScores(NamedTuple):
    scores: dict[str, float]
    missing: dict[str, str]  # why each absent score is absent


def treebank(caption: str) -> str:
    """pycocoevalcap's tokens, without the Java and the writable install that its own tokeniser needs."""
    text = (
        unicodedata.normalize("NFC", caption.lower()).replace("|", " ").replace("’", "'")
    )  # METEOR's protocol splits on "|||" and on lines
    text = text.encode(errors="replace").decode()
    return " ".join(token for token in _TOKENIZER.tokenize(" ".join(text.split())) if token not in PUNCTUATIONS)


def _texts(captions: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[Texts, Texts]:
    if not len(captions) or len(captions) != len(references):
        raise InputError(f"each caption needs references: got {len(captions)} captions and {len(references)} photos")
    for n, (caption, texts) in enumerate(zip(captions, references, strict=True)):
        if isinstance(texts, str) or not len(texts) or not all(isinstance(text, str) for text in (caption, *texts)):
            raise InputError(f"each caption needs references: number {n} must be a string, with a list of strings")
    truth = {i: [treebank(text) for text in texts] for i, texts in enumerate(references)}
    return truth, {i: [treebank(text)] for i, text in enumerate(captions)}


def _ciders(truth: Texts, written: Texts) -> list[float]:
    if len(truth) < 2 or not any(any(texts) for texts in truth.values()):
        return []
    return [100 * float(score) for score in Cider().compute_score(truth, written)[1]]


def ciders(captions: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """Each photo's score. One photo alone has none: an n-gram's weight comes from how few of the photos have it."""
    return _ciders(*_texts(captions, references))


def cider(captions: Sequence[str], references: Sequence[Sequence[str]]) -> float | None:
    return fmean(scores) if (scores := ciders(captions, references)) else None


def _meteor(truth: Texts, written: Texts) -> float:
    meteor = Meteor()
    try:
        return float(meteor.compute_score(truth, written)[0])
    finally:
        if meteor.lock.locked():  # left so by a failure, and its destructor would wait for ever
            meteor.lock.release()


def _spice(truth: Texts, written: Texts) -> float:
    from pycocoevalcap.spice.spice import Spice

    with contextlib.redirect_stdout(sys.stderr):
        return float(Spice().compute_score(truth, written)[0])


def caption_scores(
    captions: Sequence[str], references: Sequence[Sequence[str]], meteor: bool = True, spice: bool = False
) -> CaptionScores:
    """One caption a photo against that photo's references. METEOR and SPICE need Java; SPICE downloads CoreNLP."""
    truth, written = _texts(captions, references)
    bleu, _ = Bleu(4).compute_score(truth, written, verbose=0)
    scores = {f"bleu_{n}": 100 * float(score) for n, score in enumerate(bleu, 1)}
    filled = {n: [text or "<empty>"] for n, (text,) in written.items()}  # or an empty reference would match in full
    scores["rouge_l"] = 100 * float(Rouge().compute_score(truth, filled)[0])
    missing = {}
    if each := _ciders(truth, written):
        scores["cider"] = fmean(each)
    else:
        missing["cider"] = "it needs references for at least two photos"
    java: dict[str, Any] = {"meteor": meteor and _meteor, "spice": spice and _spice}
    for name, scorer in java.items():
        if scorer and not shutil.which("java"):
            missing[name] = "it needs Java, which is not on the PATH"
        elif scorer:
            try:
                scores[name] = 100 * scorer(truth, written)
            except (OSError, ValueError, subprocess.SubprocessError) as error:
                missing[name] = f"its Java program failed ({error})"
    return CaptionScores(scores, missing)
