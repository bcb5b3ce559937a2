"""Builds, saves and loads models."""

from pathlib import Path

import torch
from torch import nn

from wsgic_lib.aligned.captioner import AlignedCaptioner
from wsgic_lib.captioner import Captioner
from wsgic_lib.catalogue import model_folder
from wsgic_lib.config import CONFIG, WEIGHTS, Config
from wsgic_lib.device import choose_device, seeded
from wsgic_lib.errors import InputError
from wsgic_lib.pagnet.captioner import PagnetCaptioner
from wsgic_lib.parts import Parts
from wsgic_lib.topdown.captioner import TopDownCaptioner
from wsgic_lib.topdown.detector import DetectorCaptioner
from wsgic_lib.training.checkpoints import read_tensors, write_tensors

FAMILIES: dict[str, type[Captioner]] = {
    "top-down": TopDownCaptioner,
    "pagnet": PagnetCaptioner,
    "aligned": AlignedCaptioner,
}


def build(config: Config, device: torch.device, parts: Parts | None = None) -> Captioner:
    """An untrained model, whose first weights come from the recipe's seed."""
    recipe = config.recipe
    with seeded(recipe.seed, torch.device("cpu")):
        model = (DetectorCaptioner if recipe.box_supervised else FAMILIES[recipe.model.family])(config)
    model.use(parts or Parts())
    model.backbone.place(device)
    model.network.to(device).eval()
    return model


def stored_part(model: Captioner) -> nn.Module:
    """A random backbone is stored too: another release of torch or timm might draw other numbers."""
    parts: dict[str, nn.Module] = {"network": model.network}
    return nn.ModuleDict(parts if model.recipe.backbone.pretrained else parts | {"backbone": model.backbone})


def save_weights(model: Captioner, folder: Path) -> None:
    write_tensors(folder / WEIGHTS, {name: tensor.half() for name, tensor in stored_part(model).state_dict().items()})


def load(
    name: str | Path | None = None, device: str | torch.device | None = None, parts: Parts | None = None
) -> Captioner:
    """A shipped model by name, or a run by its folder. It runs on the GPU if there is one."""
    folder = model_folder(name)
    config = Config.read(folder)
    (parts := parts or Parts()).refuse_unused(config.recipe.model.family, None)
    if "attention" in config.parts and not parts.attention:
        raise InputError(f"{folder}: was trained with your own attention; give it again, as Parts(attention=...)")
    weights, _ = read_tensors(folder / WEIGHTS)
    model = build(config, choose_device(device), parts)
    try:
        stored_part(model).load_state_dict(weights)
    except RuntimeError:
        raise InputError(f"{folder}: {WEIGHTS} does not belong to the model in {CONFIG}") from None
    model.folder = folder.absolute()
    return model
