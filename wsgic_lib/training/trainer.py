"""One epoch of training, and one of validation, on one process or several."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor, nn
from tqdm.auto import tqdm

from wsgic_lib.captioner import Captioner
from wsgic_lib.device import autocast, fast_dtype, seeded
from wsgic_lib.errors import InputError
from wsgic_lib.metrics.captions import cider
from wsgic_lib.training.batches import Examples, Stage
from wsgic_lib.training.recipe import Recipe

Step = Callable[[], dict[str, Tensor]]
DIVERGED = "training diverged: a loss, gradient or weight is not a number. Lower learning_rate, in another folder"


def rate_factor(schedule: str, done: float, epoch: int = 0) -> float:
    """The share of the peak learning rate, when the share `done` of training is over."""
    if schedule == "cosine":  # after climbing for a twentieth
        return done / 0.05 if done < 0.05 else (1 + math.cos(math.pi * (done - 0.05) / 0.95)) / 2
    return 0.8 ** (epoch // 3) if schedule == "steps" else 1.0  # Cai et al.'s, or Song et al.'s


def make_optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    parameters = list(network.parameters())  # the backbone's are not among them
    groups = [
        {"params": [p for p in parameters if p.dim() > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in parameters if p.dim() <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.SGD(groups, momentum=0.9) if recipe.optimizer == "sgd" else torch.optim.AdamW(groups, fused=True)


class Stepper(nn.Module):
    """Gradients are shared between processes around a module's `forward`, and a stage's steps are plain functions."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, step: Step) -> dict[str, Tensor]:
        return step()


class Trainer:
    def __init__(self, model: Captioner, accelerator: Accelerator) -> None:
        self.model, self.recipe, self.accelerator = model, model.recipe, accelerator
        self.optimizer = make_optimizer(model.network, self.recipe)
        self.stepper = accelerator.prepare(Stepper(model.network))
        # float16 cannot hold small gradients, so the loss is scaled up. A step that overflows is skipped.
        self.scaler = torch.amp.GradScaler(model.device.type, 2**10, enabled=fast_dtype(model.device) == torch.float16)

    def step(self, step: Step) -> dict[str, float]:
        recipe, parameters = self.recipe, list(self.model.network.parameters())
        with autocast(self.model.device):
            terms = self.stepper(step)
        loss = torch.stack(list(terms.values())).sum()
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        norm = nn.utils.clip_grad_norm_(parameters, recipe.max_gradient_norm or math.inf)
        if not (loss.isfinite() and (norm.isfinite() or self.scaler.is_enabled())):
            raise InputError(DIVERGED)
        if recipe.max_gradient_value:
            nn.utils.clip_grad_value_(parameters, recipe.max_gradient_value)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return {name: term.item() for name, term in terms.items()}

    def epoch(self, stages: Iterable[Stage], epoch: int, progress: bool) -> dict[str, float]:
        """Returns the mean of each term."""
        recipe, rows = self.recipe, []
        self.model.network.train().own_words = min(recipe.scheduled_sampling * (epoch // 5), 0.25)
        with seeded(recipe.seed * 100_003 + epoch, self.model.device):  # so a resumed run goes as an unbroken one
            for stage in stages:
                steps = tqdm(stage.steps, f"epoch {epoch + 1}, {stage.name}", leave=False, disable=not progress)
                for n, step in enumerate(steps):
                    done = (stage.done + (n + 0.5) / len(stage.steps)) / stage.total
                    for group in self.optimizer.param_groups:
                        group["lr"] = recipe.learning_rate * rate_factor(recipe.schedule, done, epoch)
                    rows.append(self.step(step))
        if not all(p.half().isfinite().all() for p in self.model.network.parameters()):  # as they will be saved
            raise InputError(DIVERGED)
        return _means(rows)

    @torch.no_grad()
    def validate(self, examples: Examples) -> dict[str, float]:
        """The losses, and the CIDEr of greedy search. Each batch goes to one process, so no photo counts twice."""
        network, greedy, device = self.model.network.eval(), self.model.with_search(beam=1, bonus=0), self.model.device
        batches, found = torch.arange(len(examples)).split(50), []
        for photos in batches[self.accelerator.process_index :: self.accelerator.num_processes]:
            batch = examples.batch(photos, device)
            with autocast(device):
                losses = {f"val_{name}": loss.item() for name, loss in network.losses(batch).items()}
                found += [
                    (n, text, losses) for n, text in zip(photos.tolist(), greedy.write(batch.features), strict=True)
                ]
        photos, captions, rows = zip(*gather_object(found), strict=True)
        if not all(map(math.isfinite, (means := _means(rows)).values())):
            raise InputError(DIVERGED)
        score = cider(captions, [examples.captions[n] for n in photos])
        return means | ({} if score is None else {"val_cider": score})


def _means(rows: Iterable[dict[str, float]]) -> dict[str, float]:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}
