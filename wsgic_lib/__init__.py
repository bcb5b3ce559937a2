"""Weakly supervised grounded image captioning.

>>> import wsgic_lib as wsgic
>>> model = wsgic.load()
>>> model.caption(wsgic.sample_photos()[0]).text  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wsgic_lib.errors import InputError

if TYPE_CHECKING:
    from wsgic_lib.captioner import Captioner
    from wsgic_lib.data.datasets import open_dataset
    from wsgic_lib.data.samples import sample_photos
    from wsgic_lib.metrics.evaluation import evaluate
    from wsgic_lib.models import load
    from wsgic_lib.parts import Parts
    from wsgic_lib.result import GroundedCaption, Word
    from wsgic_lib.training.loop import train

__all__ = [
    "Captioner",
    "GroundedCaption",
    "InputError",
    "Parts",
    "Word",
    "evaluate",
    "load",
    "open_dataset",
    "sample_photos",
    "train",
]

# Imported on first use, so that `wsgic --help` and `wsgic score` never wait for torch.
_HOMES = {
    "Captioner": "captioner",
    "GroundedCaption": "result",
    "Parts": "parts",
    "Word": "result",
    "evaluate": "metrics.evaluation",
    "load": "models",
    "open_dataset": "data.datasets",
    "sample_photos": "data.samples",
    "train": "training.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wsgic_lib' has no attribute {name!r}")
    return getattr(import_module(f"wsgic_lib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
