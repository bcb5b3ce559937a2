"""Boxes that need no model, put on the model's own words. Photos centre their subject, so these score well."""

from collections.abc import Callable

from wsgic_lib.data.records import Reference
from wsgic_lib.grounding.boxes import Box, central_box
from wsgic_lib.metrics.grounding import Prediction, hit

# A box for a prediction. The number says which reference caption it is from, and is None for a written caption.
BoxRule = Callable[[Reference, Prediction, int | None], Box | None]


def perfect_box(reference: Reference, prediction: Prediction, caption: int | None) -> Box | None:
    """The annotated box. If a photo has several of the class, the one that agrees with most of them."""
    if caption is not None:
        return next((m.box for m in reference.captions[caption].mentions if m.index == prediction.position), None)
    mentions = [m for text in reference.captions for m in text.mentions if m.label == prediction.label]
    return max((m.box for m in mentions), key=lambda box: sum(hit(box, other) for other in mentions), default=None)


BOX_RULES: dict[str, BoxRule] = {
    "model": lambda reference, prediction, caption: prediction.box,
    "whole_image": lambda reference, prediction, caption: central_box(reference.size),
    "central": lambda reference, prediction, caption: central_box(reference.size, 0.8),
    "perfect": perfect_box,
}


def start_window(reference: Reference, prediction: Prediction, caption: int | None) -> Box | None:
    """Where a searching agent began: its box, had it done nothing."""
    return prediction.path[0] if prediction.path else None
