"""The one training loop. It reads a `Corpus` only, so neither training nor validation can see a box."""

import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from tqdm.auto import tqdm

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.datasets import Source, open_dataset
from wsgic_lib.device import autocast, choose_device
from wsgic_lib.errors import InputError
from wsgic_lib.metrics.captions import cider
from wsgic_lib.models import build, load, save_weights
from wsgic_lib.training import runs
from wsgic_lib.training.batches import Examples
from wsgic_lib.training.checkpoints import restore_checkpoint, save_checkpoint
from wsgic_lib.training.corpora import corpora
from wsgic_lib.training.recipe import load_recipe


def train(
    recipe: str | Path,
    data: Source | list[Source] | tuple[Source, ...],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    device: str | torch.device | None = None,
    progress: bool = True,
) -> Captioner:
    """Trains into the folder `out`, or resumes the run that is there. `settings` changes the recipe.

    Given a list of data sets, it trains on all of them and validates on the first.
    """
    plan, out = load_recipe(recipe, settings), Path(out).expanduser()
    datasets = [open_dataset(source) for source in (data if isinstance(data, list | tuple) else [data])]
    corpus, held_out = corpora(datasets, plan)
    with runs.claim(out):
        config = runs.configure(out, plan, corpus)
        model = build(config, choose_device(device))
        training, validation = model.examples(corpus, progress), model.examples(held_out, progress)
        model.prepare_training(training)
        config.write(out)
        optimizer = _optimizer(model)
        history = restore_checkpoint(out, model.network, optimizer)
        while True:
            if history:  # after the checkpoint, from which a resumed run can write these again
                model.calibrate(training)
                save_weights(model, out)
                runs.write_history(out, history)
            if len(history) == plan.epochs:
                return load(out, model.device)
            start = time.perf_counter()
            row = _train_epoch(model, training, optimizer, len(history), progress) | _validate(model, validation)
            history.append({"epoch": len(history) + 1, **row, "seconds": time.perf_counter() - start})
            save_checkpoint(out, model.network, optimizer, history)
            if progress:
                tqdm.write("  ".join(f"{name} {value:.4g}" for name, value in history[-1].items()), sys.stderr)


def _optimizer(model: Captioner) -> torch.optim.Optimizer:
    parameters = list(model.network.parameters())  # the backbone's are not among them
    groups = [
        {"params": [p for p in parameters if p.dim() > 1], "weight_decay": model.recipe.weight_decay},
        {"params": [p for p in parameters if p.dim() <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, fused=True)


def rate_factor(done: float) -> float:
    """The share of the peak learning rate, when the share `done` of training is over."""
    return done / 0.05 if done < 0.05 else (1 + math.cos(math.pi * (done - 0.05) / 0.95)) / 2


def _train_epoch(
    model: Captioner, examples: Examples, optimizer: torch.optim.Optimizer, epoch: int, progress: bool
) -> dict[str, float]:
    recipe, parameters = model.recipe, list(model.network.train().parameters())
    rows = []
    with torch.random.fork_rng(devices=[model.device] if model.device.type == "cuda" else []):
        torch.manual_seed(recipe.seed * 100_003 + epoch)  # a resumed run shuffles and drops out as an unbroken one
        for stage in model.stages(examples, epoch):
            for n, step in enumerate(
                tqdm(stage.steps, f"epoch {epoch + 1}, {stage.name}", leave=False, disable=not progress)
            ):
                done = (stage.done + (n + 0.5) / len(stage.steps)) / stage.total
                for group in optimizer.param_groups:
                    group["lr"] = recipe.learning_rate * rate_factor(done)
                with autocast(model.device):
                    losses = step()
                optimizer.zero_grad()
                torch.stack(list(losses.values())).sum().backward()
                if not torch.nn.utils.clip_grad_norm_(parameters, recipe.max_gradient_norm).isfinite():
                    raise InputError(f"training diverged in epoch {epoch + 1}: lower learning_rate, in another folder")
                optimizer.step()
                rows.append({name: loss.item() for name, loss in losses.items()})
    return _means(rows)


@torch.no_grad()
def _validate(model: Captioner, examples: Examples) -> dict[str, float]:
    network, greedy = model.network.eval(), model.with_search(beam=1, bonus=0)
    rows, captions = [], []
    for photos in torch.arange(len(examples)).split(50):
        batch = examples.batch(photos, model.device)
        with autocast(model.device):
            rows += [{f"val_{name}": loss.item() for name, loss in network.losses(batch).items()}] * len(photos)
            captions += greedy.write(batch.features)
    score = cider(captions, examples.captions)
    return _means(rows) | ({} if score is None else {"val_cider": score})


def _means(rows: Iterable[dict[str, float]]) -> dict[str, float]:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}
