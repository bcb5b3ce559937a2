"""The one training loop. It reads a `Corpus` only, so neither training nor validation can see a box."""

import sys
import time
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tqdm.auto import tqdm

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.datasets import Source
from wsgic_lib.device import choose_device
from wsgic_lib.models import build, load, save_weights
from wsgic_lib.parts import Parts
from wsgic_lib.training import runs
from wsgic_lib.training.budget import budget
from wsgic_lib.training.checkpoints import restore_checkpoint, save_checkpoint
from wsgic_lib.training.corpora import corpora
from wsgic_lib.training.curves import write_curves
from wsgic_lib.training.recipe_files import load_recipe
from wsgic_lib.training.self_critical import Critic
from wsgic_lib.training.start import inherit_weights
from wsgic_lib.training.trainer import Trainer


def train(
    recipe: str | Path,
    data: Source | list[Source] | tuple[Source, ...],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    device: str | torch.device | None = None,
    progress: bool = True,
    parts: Parts | None = None,
) -> Captioner:
    """Trains into the folder `out`, or resumes the run that is there. `settings` changes the recipe.

    Given a list of data sets, it trains on all of them and validates on the first.
    """
    plan, out = load_recipe(recipe, settings), Path(out).expanduser()
    (parts := parts or Parts()).refuse_unused(plan.model.family, plan.objective)
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True)  # a stage may train one module alone
    accelerator = Accelerator(device_placement=False, cpu=not torch.cuda.is_available(), kwargs_handlers=[sharing])
    writes = accelerator.is_main_process  # of several processes, one writes and speaks
    corpus, held_out = corpora(data, plan)
    config = runs.configure(out, plan, corpus, parts)
    with runs.claim(out, config) if writes else nullcontext():
        model = build(config, choose_device(device), parts)
        inherit_weights(model)
        trainer = Trainer(model, accelerator)
        history = restore_checkpoint(out, model.network, trainer.optimizer, trainer.scaler)
        needs = progress and budget(model, corpus, out)
        if progress := progress and writes:
            tqdm.write(str(needs), sys.stderr)
        training = model.examples(corpus, progress)
        validation = model.examples(held_out, progress) if held_out.records else None
        if not (history or plan.start):
            model.initialise(training)
        model.prepare_training(training)
        stages = (
            Critic(model, training).stages if plan.objective == "self-critical" else partial(model.stages, training)
        )
        if writes:
            runs.begin(out, config, corpus)
        while True:
            if history and writes:  # after the checkpoint, from which a resumed run can write these again
                model.calibrate(training)
                save_weights(model, out)
                write_curves(out, history)
            if (epoch := len(history)) == plan.epochs:
                accelerator.wait_for_everyone()
                return load(out, model.device, parts._replace(similarity=None, reward=None))
            start = time.perf_counter()
            row = trainer.epoch(stages(epoch), epoch, progress) | (trainer.validate(validation) if validation else {})
            history.append({"epoch": epoch + 1, **row, "seconds": time.perf_counter() - start})
            if writes:
                save_checkpoint(out, model.network, trainer.optimizer, trainer.scaler, history)
            if progress:
                tqdm.write("  ".join(f"{name} {value:.4g}" for name, value in history[-1].items()), sys.stderr)
