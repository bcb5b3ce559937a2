"""Two frozen models side by side: CLIP knows what a patch is called, and DINOv2 which patches belong together."""

import math
from collections.abc import Sequence

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.aligned.clip import CONTEXT, Clip
from wsgic_lib.backbone import BackboneSettings, VisionTransformer, find_file
from wsgic_lib.errors import InputError

J = 512  # the width of the space that CLIP's two towers share
PHRASES_A_BATCH = 64


class AlignedBackbone(VisionTransformer):
    """Row 0 is the whole photo and the others its patches. Each row is `[CLIP's J numbers; DINOv2's]`."""

    def __init__(self, settings: BackboneSettings, clip: str) -> None:
        super().__init__(settings)
        self.width += J
        if settings.size != 224:
            raise InputError(f"CLIP reads photos of 224 pixels, so backbone.size cannot be {settings.size}")
        weights, tokens = find_file(clip, "open_clip_model.safetensors"), find_file(clip, "tokenizer.json")
        with torch.device("meta"):  # nothing is drawn at random only to be replaced
            self.clip = Clip()
        try:
            self.clip.load_state_dict(load_file(weights), assign=True)
        except (SafetensorError, RuntimeError) as error:
            raise InputError(f"{weights}: not the weights of CLIP ViT-B/16 ({str(error).splitlines()[0]})") from None
        self.clip.requires_grad_(False)
        try:
            self.tokenizer = Tokenizer.from_file(str(tokens))
        except Exception as error:  # tokenizers raises nothing narrower
            raise InputError(f"{tokens}: not a tokeniser ({error})") from None
        self.tokenizer.enable_truncation(CONTEXT, direction="left")  # a phrase ends in its noun

    def see(self, pixels: Tensor) -> Tensor:
        x = (pixels / 255 - self.mean.new_tensor(OPENAI_CLIP_MEAN)) / self.mean.new_tensor(OPENAI_CLIP_STD)
        z = self.clip.visual(x.permute(0, 3, 1, 2).to(self.clip.text_projection.dtype))  # (B, 1 + 14², J)
        grid = F.interpolate(z[:, 1:].mT.unflatten(-1, (14, 14)), math.isqrt(self.patches), mode="bilinear")
        return torch.cat([torch.cat([z[:, :1], grid.flatten(2).mT], 1), super().see(pixels).float()], -1)

    @torch.no_grad()
    def embed(self, phrases: Sequence[str]) -> Tensor:
        """Unit vectors (len(phrases), J)."""
        vectors: dict[str, Tensor] = {}
        distinct = sorted(set(phrases))  # those that begin alike go together
        for start in range(0, len(distinct), PHRASES_A_BATCH):
            batch = distinct[start : start + PHRASES_A_BATCH]
            texts = [tuple(self.tokenizer.encode(f"a photo of a {phrase}.").ids) for phrase in batch]
            vectors.update(zip(batch, self.clip.text(texts), strict=True))
        return torch.stack([vectors[phrase] for phrase in phrases]) if phrases else self.mean.new_zeros(0, J)
