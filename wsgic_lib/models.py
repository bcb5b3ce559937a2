"""Builds, saves and loads models.

A model's folder holds `config.json` (format version, recipe, vocabulary, relation labels) and `weights.safetensors`
(the trained part, in half precision). Nothing is ever unpickled.
"""

import json
from pathlib import Path

import torch
from pydantic import ValidationError
from torch import nn

from wsgic_lib.backbone import Backbone
from wsgic_lib.captioner import Captioner
from wsgic_lib.catalogue import DEFAULT_MODEL, model_folder
from wsgic_lib.device import default_device
from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import atomic, read_text
from wsgic_lib.settings import Settings
from wsgic_lib.text.vocabulary import Vocabulary
from wsgic_lib.topdown.model import TopDown
from wsgic_lib.training.checkpoints import read_tensors, write_tensors
from wsgic_lib.training.recipe import Recipe

FORMAT = 1
CONFIG, WEIGHTS = "config.json", "weights.safetensors"


class Config(Settings):
    format: int = FORMAT
    recipe: Recipe
    data: str  # a digest of the training captions and photos, so that a run resumes only on the same ones
    relations: tuple[str, ...]
    vocabulary: tuple[str, ...]

    @classmethod
    def read(cls, folder: Path) -> "Config":
        path = folder / CONFIG
        try:
            stored = json.loads(read_text(path))
            if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
                raise InputError(f"{path}: has format {stored['format']}, and this release reads {FORMAT}: upgrade it")
            return cls.model_validate(stored)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}: not JSON ({error})") from None
        except ValidationError as error:
            raise InputError(f"{path}: not a model's settings ({first_problem(error)})") from None

    def write(self, folder: Path) -> None:
        with atomic(folder / CONFIG) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")


def build(config: Config, device: torch.device) -> Captioner:
    """An untrained model, whose first weights come from the recipe's seed."""
    recipe, vocabulary = config.recipe, Vocabulary(config.vocabulary)
    backbone = Backbone(recipe.backbone).place(device)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        network = TopDown(recipe.model, backbone.width, backbone.patches, len(vocabulary), len(config.relations))
    return Captioner(recipe, backbone, network.to(device).eval(), vocabulary, config.relations)


def stored_part(model: Captioner) -> nn.Module:
    """A random backbone is stored too: another release of torch or timm might draw other numbers."""
    parts: dict[str, nn.Module] = {"network": model.network}
    return nn.ModuleDict(parts if model.recipe.backbone.pretrained else parts | {"backbone": model.backbone})


def save_weights(model: Captioner, folder: Path) -> None:
    write_tensors(folder / WEIGHTS, {name: tensor.half() for name, tensor in stored_part(model).state_dict().items()})


def load(name: str | Path = DEFAULT_MODEL, device: str | torch.device | None = None) -> Captioner:
    """A shipped model by name, or a run by its folder. It runs on the GPU if there is one."""
    folder = model_folder(name)
    config = Config.read(folder)
    weights, _ = read_tensors(folder / WEIGHTS)
    model = build(config, torch.device(device) if device else default_device())
    try:
        stored_part(model).load_state_dict(weights)
    except RuntimeError:
        raise InputError(f"{folder}: {WEIGHTS} does not belong to the model in {CONFIG}") from None
    return model
