"""Two frozen models side by side: CLIP knows what a patch is called, and DINOv2 which patches belong together."""

import math
from collections.abc import Sequence
from itertools import groupby, islice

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
TOKENS_A_BATCH = 2000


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

    @torch.no_grad()
    def forward(self, pixels: Sequence[Tensor]) -> Tensor:
        x = torch.stack(list(pixels)).to(self.mean.device) / 255
        x = (x - x.new_tensor(OPENAI_CLIP_MEAN)) / x.new_tensor(OPENAI_CLIP_STD)
        z = self.clip.visual(x.permute(0, 3, 1, 2).to(self.clip.text_projection.dtype))  # (B, 1 + 14², J)
        grid = F.interpolate(z[:, 1:].mT.unflatten(-1, (14, 14)), math.isqrt(self.patches), mode="bilinear")
        return torch.cat([torch.cat([z[:, :1], grid.flatten(2).mT], 1).half(), super().forward(pixels)], -1)

    @torch.no_grad()
    def embed(self, phrases: Sequence[str]) -> Tensor:
        """Unit vectors (len(phrases), J). Phrases of one length go together, so nothing is padded."""
        ids = {phrase: self.tokenizer.encode(f"a photo of a {phrase}.").ids for phrase in dict.fromkeys(phrases)}
        vectors: dict[str, Tensor] = {}
        for length, group in groupby(sorted(ids, key=lambda phrase: len(ids[phrase])), lambda phrase: len(ids[phrase])):
            while batch := list(islice(group, TOKENS_A_BATCH // length)):
                tokens = torch.tensor([ids[phrase] for phrase in batch], device=self.mean.device)
                vectors.update(zip(batch, self.clip.text(tokens), strict=True))
        return torch.stack([vectors[phrase] for phrase in phrases]) if phrases else self.mean.new_zeros(0, J)
