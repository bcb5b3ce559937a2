"""The frozen image backbone: photos in, one vector a patch out."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from PIL import Image
from pydantic import Field, PositiveInt
from safetensors import SafetensorError
from torch import Tensor, nn

from wsgic_lib.device import LinearAsConvolution, fast_dtype, seeded
from wsgic_lib.errors import InputError
from wsgic_lib.settings import BackboneName, Settings

CPU_BATCH = 8  # more photos at once take more memory, and no less time
DETECTOR = "detr-resnet-50"  # the one backbone that has seen boxes: see `topdown/detector.py`


class BackboneSettings(Settings):
    name: BackboneName = "deit_small_patch16_224.fb_in1k"  # a timm ViT or Swin (Table III); for PAGNet, a VGG too
    size: PositiveInt = 224  # photos are squashed to size × size, never cropped: every thing stays in view
    pretrained: bool = True  # False: seeded random weights, and no download
    shape: dict[Literal["patch_size", "embed_dim", "depth", "num_heads"], PositiveInt] = Field(default={})  # if random


def find_file(name: str, file: str = "model.safetensors", owner: str = "timm") -> Path:
    """A backbone's file: under $WSGIC_BACKBONES if that is set, else from the Hugging Face hub."""
    if folder := os.environ.get("WSGIC_BACKBONES"):
        path = Path(folder, name, file)
        if not path.is_file():
            raise InputError(f"{path}: no such file, though WSGIC_BACKBONES says that backbone {name} is there")
        return path
    repo = f"{owner}/{name}"
    cached = try_to_load_from_cache(repo, file)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(repo, file))
    except Exception as error:  # the hub's client raises the errors of whichever HTTP library it has
        raise InputError(
            f"backbone {name} could not be downloaded ({type(error).__name__}). To supply it from a folder, save "
            f"https://huggingface.co/{repo}/resolve/main/{file} as DIR/{name}/{file} "
            "and set WSGIC_BACKBONES=DIR"
        ) from None


def _create(settings: BackboneSettings) -> Any:
    if not timm.is_model(settings.name):
        raise InputError(f"unknown backbone {settings.name!r}: timm.list_models(pretrained=True) lists the choices")
    options: dict[Any, Any] = {"num_classes": 0, "img_size": settings.size, **settings.shape}
    with seeded(0, torch.device("cpu")):
        if not settings.pretrained:
            vit = timm.create_model(settings.name, **options)
            if isinstance(position := getattr(vit, "pos_embed", None), Tensor):
                nn.init.normal_(position, std=0.3)  # timm's 0.02 would be lost among the colours
            return vit
        path = find_file(settings.name)
        try:
            return timm.create_model(settings.name, True, pretrained_cfg_overlay={"file": str(path)}, **options)
        except (SafetensorError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{path}: not the weights of backbone {settings.name} ({cause})") from None


class Backbone(nn.Module, ABC):
    """A network that is never trained. It gives (B, 1 + N, D): a row about the whole photo, then a row a patch."""

    mean: Tensor
    std: Tensor

    def __init__(self, settings: BackboneSettings, pretrained_cfg: dict[str, Any], width: int, stride: int) -> None:
        super().__init__()
        self.settings, self.width, self.patches = settings, width, (settings.size // stride) ** 2  # D, N
        if not self.patches:
            raise InputError(f"backbone.size {settings.size} is smaller than one patch")
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(pretrained_cfg[name]), persistent=False)

    def place(self, device: torch.device) -> "Backbone":
        """Moves to `device`, in the fastest precision that it has."""
        for part in self.to(device).children():
            part.to(fast_dtype(device))
        return self

    def pixels(self, photo: Image.Image) -> Tensor:
        """An upright RGB photo as (size, size, 3) bytes."""
        size = self.settings.size
        return torch.from_numpy(np.array(photo.resize((size, size), Image.Resampling.BICUBIC)))

    def standardise(self, pixels: Tensor) -> Tensor:
        """(B, 3, size, size), as the network was trained to see them."""
        return ((pixels - self.mean) / self.std).permute(0, 3, 1, 2).to(next(self.parameters()).dtype)

    @abstractmethod
    def see(self, pixels: Tensor) -> Tensor:
        """(B, size, size, 3) bytes to (B, 1 + N, D)."""

    @torch.no_grad()
    def forward(self, pixels: Sequence[Tensor]) -> Tensor:
        """In half precision, as the cache stores them, so that both paths agree."""
        x = torch.stack(list(pixels)).to(self.mean.device)
        with LinearAsConvolution():
            return torch.cat([self.see(part).float() for part in x.split(CPU_BATCH if x.is_cpu else len(x))]).half()

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that changes the features: settings, weights or precision."""
        digest = hashlib.sha256(self.settings.model_dump_json().encode())
        for tensor in self.state_dict().values():
            digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()[:24]


class VisionTransformer(Backbone):
    """A ViT or a Swin. It gives `[z_cls; Z_patch]`."""

    def __init__(self, settings: BackboneSettings) -> None:
        try:
            vit = _create(settings).requires_grad_(False).eval()
        except (TypeError, AssertionError) as error:
            raise InputError(f"backbone {settings.name} is not a ViT or Swin of this shape ({error})") from None
        super().__init__(settings, vit.pretrained_cfg, vit.num_features, vit.feature_info[-1]["reduction"])
        self.vit = vit

    def see(self, pixels: Tensor) -> Tensor:
        z = self.vit.forward_features(self.standardise(pixels))
        patches = z.flatten(1, -2)[:, -self.patches :]  # (B, N, D)
        cls = z[:, :1] if z.dim() == 3 else patches.mean(1, keepdim=True)  # Swin has no [CLS]
        return torch.cat([cls, patches], 1)
