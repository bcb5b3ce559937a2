"""Table VI's two-stage baseline, Detector+GM. **It is box-supervised**: DETR learned from COCO's boxes.

The decoder attends to a detector's regions in place of patches, and a word's box is the region that it attends to most.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor
from torchvision.ops import box_convert

from wsgic_lib.backbone import DETECTOR, Backbone, BackboneSettings, find_file
from wsgic_lib.captioner import Texts
from wsgic_lib.device import seeded
from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Size, from_shares
from wsgic_lib.pagnet.roi import bin_weights
from wsgic_lib.result import Word
from wsgic_lib.text.nouns import Thing
from wsgic_lib.text.tokens import Token
from wsgic_lib.topdown.captioner import TopDownCaptioner

REGIONS = 36  # of DETR's 100, the most confident
CELLS = 14 * 14  # of the map that is drawn


def _detr(pretrained: bool) -> Any:
    try:
        from transformers import DetrConfig, DetrForObjectDetection
    except ImportError:
        raise InputError(f"backbone {DETECTOR} needs one more package: pip install transformers") from None
    if not pretrained:
        with seeded(0, torch.device("cpu")):
            return DetrForObjectDetection(DetrConfig())
    folder, _ = (find_file(DETECTOR, file, "facebook").parent for file in ("config.json", "model.safetensors"))
    return DetrForObjectDetection.from_pretrained(folder, use_safetensors=True)


class Regions(Backbone):
    """A row a region, after their mean: DETR's 256 numbers, then the box's edges as shares of the photo."""

    def __init__(self, settings: BackboneSettings) -> None:
        super().__init__(settings, {"mean": IMAGENET_DEFAULT_MEAN, "std": IMAGENET_DEFAULT_STD}, 256 + 4, stride=32)
        self.detr, self.patches = _detr(settings.pretrained).requires_grad_(False).eval(), REGIONS

    def see(self, pixels: Tensor) -> Tensor:
        found = self.detr(pixel_values=self.standardise(pixels))
        best = found.logits.softmax(-1)[..., -1].argsort(stable=True)[:, :REGIONS]  # the last class is "no object"
        boxes = box_convert(found.pred_boxes, "cxcywh", "xyxy").clamp(0, 1)
        regions = torch.cat([found.last_hidden_state, boxes], -1).take_along_dim(best[..., None], 1)
        return torch.cat([regions.mean(1, keepdim=True), regions], 1)


class DetectorCaptioner(TopDownCaptioner):
    eye = Regions

    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Texts, asked: Sequence[Thing]) -> list[Word]:
        p, maps = self.read(features, texts)
        chosen, boxes = maps.reshape(*p.shape, REGIONS).argmax(-1), features[:, 1:, -4:].float().cpu()

        def word(b: int, c: int, t: int, token: Token) -> Word:
            box, score = boxes[b, chosen[b, c, t]], float(p[b, c, t])
            grid = bin_weights(box[None], CELLS).view(math.isqrt(CELLS), -1).numpy()
            return Word(token.typed, token.position, from_shares(box.tolist(), sizes[b]), score, grid, 0.5, sizes[b])

        return [word(*thing) for thing in asked]
