"""Where a box's label goes, so that it hides no other."""

from collections.abc import Sequence

from wsgic_lib.result import Word

LETTER, LINE = 0.025, 0.052  # a letter's width and a label's height, as shares of the photo's width


def label_tops(words: Sequence[Word]) -> list[float]:
    """In the photo's pixels. A label slides down its box's left edge until it is clear, or the photo ends."""
    tops = [word.box[1] for word in words]
    placed: list[tuple[float, float, float]] = []  # left, right, bottom
    for n in sorted(range(len(words)), key=tops.__getitem__):
        (width, height), left = words[n].photo_size, words[n].box[0]
        right = left + LETTER * width * (len(words[n].word) + 1)
        clear = max((bottom for start, end, bottom in placed if start < right and left < end), default=0)
        tops[n] = max(tops[n], min(clear, height - LINE * width))
        placed.append((left, right, tops[n] + LINE * width))
    return tops
