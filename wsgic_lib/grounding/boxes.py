"""Boxes are (x1, y1, x2, y2) in inclusive pixels, as the official evaluator has them: width = x2 - x1 + 1."""

from collections.abc import Iterable, Sequence

Box = tuple[float, float, float, float]
Size = tuple[int, int]  # width, height


def area(box: Box) -> float:
    return max(box[2] - box[0] + 1, 0) * max(box[3] - box[1] + 1, 0)


def intersection(a: Box, b: Box) -> float:
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def iou(a: Box, b: Box) -> float:
    """Intersection over union, from 0 to 1."""
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box around all of them."""
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def rescale(box: Box, old: Size, new: Size) -> Box:
    """The same part of the picture in a frame of another size. A box stays at least one pixel wide and high."""
    x2, y2 = max((box[2] + 1) * new[0] / old[0] - 1, 0), max((box[3] + 1) * new[1] / old[1] - 1, 0)
    return min(box[0] * new[0] / old[0], x2), min(box[1] * new[1] / old[1], y2), x2, y2


def from_shares(window: Sequence[float], size: Size) -> Box:
    """From edges that are shares of the photo's width and height, each from 0 to 1."""
    x1, y1, x2, y2 = window
    return rescale((x1, y1, x2 - 1, y2 - 1), (1, 1), size)


def central_box(size: Size, share: float = 1.0) -> Box:
    """The centred box whose sides are `share` of the photo's."""
    x, y = size[0] * (1 - share) / 2, size[1] * (1 - share) / 2
    return x, y, size[0] - 1 - x, size[1] - 1 - y
