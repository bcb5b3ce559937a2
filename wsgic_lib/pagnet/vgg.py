"""The frozen part of Module I (Song et al., Fig. 2): the last three blocks of VGG16, side by side."""

from typing import Any

import timm
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.backbone import Backbone, BackboneSettings, find_file
from wsgic_lib.errors import InputError

NAMES = ("vgg11", "vgg13", "vgg16", "vgg19")


class Vgg(Backbone):
    """Gives the Concat block, 256 + 512 + 512 channels on block 5's grid, after a row that holds its mean."""

    def __init__(self, settings: BackboneSettings) -> None:
        with torch.device("meta"):  # nine tenths of VGG are its classifier, which is never made or read
            vgg: Any = timm.create_model(settings.name.partition(".")[0])
        super().__init__(settings, vgg.pretrained_cfg, width=256 + 512 + 512, stride=16)
        self.features = vgg.features[:-1].to_empty(device="cpu").requires_grad_(False)  # up to the last max-pool
        if settings.pretrained:
            self._read_weights()
        else:
            generator = torch.Generator().manual_seed(0)
            for tensor in self.parameters():
                nn.init.kaiming_normal_(tensor, generator=generator) if tensor.dim() > 1 else tensor.zero_()
        self.features.to(memory_format=torch.channels_last)

    def _read_weights(self) -> None:
        path = find_file(self.settings.name)
        try:
            with safe_open(path, "pt") as file:
                self.load_state_dict({name: file.get_tensor(name) for name in self.state_dict()})
        except (SafetensorError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{path}: not the weights of backbone {self.settings.name} ({cause})") from None

    def see(self, pixels: Tensor) -> Tensor:
        x, blocks = self.standardise(pixels), []
        for layer in self.features:
            x = layer(x)
            if isinstance(layer, nn.MaxPool2d):
                blocks.append(x)  # blocks 1 to 4, each at half its own size
        concat = torch.cat([F.max_pool2d(blocks[2], 2), blocks[3], x], 1).flatten(2).mT.float()  # (B, m, 1280)
        return torch.cat([concat.mean(1, keepdim=True), concat], 1)
