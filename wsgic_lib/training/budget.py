"""What a run will need, said before it starts."""

import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.cache import Shelf
from wsgic_lib.data.datasets import Source
from wsgic_lib.data.records import Corpus
from wsgic_lib.device import autocast, choose_device, seeded
from wsgic_lib.files import amount, file_key, nearest
from wsgic_lib.models import build
from wsgic_lib.network import Batch
from wsgic_lib.processes import process_count
from wsgic_lib.text.vocabulary import UNKNOWN
from wsgic_lib.training.corpora import corpora
from wsgic_lib.training.recipe_files import load_recipe
from wsgic_lib.training.runs import configure


class Budget(NamedTuple):
    """In bytes."""

    features: int  # of the training photos that are not cached yet
    room: int  # for them
    run: int  # the run's folder, while a checkpoint replaces another
    free: int  # where that folder is
    memory: int
    device: str

    def __str__(self) -> str:
        features = f"The training photos' features need {amount(self.features)}; there is room for {amount(self.room)}."
        if self.features > self.room:
            features += " They will not be cached: the backbone runs at every step."
        return (
            f"Disk: the run needs {amount(self.run)}, and {amount(self.free)} is free. "
            f"{features if self.features else 'The features are cached.'}\n"
            f"Memory on {self.device}: about {amount(self.memory)} for the weights, the optimiser and one batch."
        )


def _bytes(module: nn.Module) -> int:
    return sum(tensor.nbytes for tensor in module.state_dict().values())


def _saved_for_backward(model: Captioner, photos: int, captions: int) -> int:
    """Runs a blank batch of the longest captions, and adds up what autograd keeps."""
    kept: dict[int, int] = {}

    def keep(tensor: Tensor) -> Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    features = torch.zeros(photos, 1 + model.backbone.patches, model.backbone.width)
    words = torch.full((photos, captions, model.recipe.max_words + 1), UNKNOWN)
    batch = Batch(*(x.to(model.device) for x in (features, words, torch.ones(photos, len(model.config.labels)))))
    with seeded(0, model.device), autocast(model.device), torch.autograd.graph.saved_tensors_hooks(keep, lambda x: x):
        model.network.train().losses(batch)
    model.network.eval()
    return sum(kept.values())


def budget(model: Captioner, corpus: Corpus, out: Path) -> Budget:
    """It takes a loss, so of several processes all must call it."""
    recipe, shelf, weights = model.recipe, Shelf(model.backbone), _bytes(model.network)
    captions = recipe.self_critical.samples if recipe.objective == "self-critical" else max(map(len, corpus.captions))
    one, two = (_saved_for_backward(model, photos, captions) for photos in (1, 2))
    batch = (two - one) * math.ceil(min(recipe.batch_photos, len(corpus.records)) / process_count())
    return Budget(
        features=shelf.row_bytes * len(shelf.absent(file_key(record.image) for record in corpus.records)),
        room=shelf.room(),
        run=int(6.5 * weights),  # two checkpoints, each with Adam's two moments, and the weights in half precision
        free=shutil.disk_usage(nearest(out)).free,
        memory=_bytes(model.backbone) + 4 * weights + batch,
        device=str(model.device),
    )


def estimate(
    recipe: str | Path,
    data: Source | list[Source] | tuple[Source, ...],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
) -> Budget:
    """What `train` would need for these arguments. Nothing is trained, and `out` is not written to."""
    plan, out = load_recipe(recipe, settings), Path(out).expanduser()
    corpus, _ = corpora(data, plan)
    return budget(build(configure(out, plan, corpus), choose_device()), corpus, out)
