"""CLIP's two towers (Radford et al., 2021), for inference. Names follow the weights' file.

They are spelt out here because grounding needs something that CLIP does not give: a vector for each patch.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

HEAD_WIDTH = 64
CONTEXT = 77  # the most tokens that the text tower reads


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = nn.MultiheadAttention(width, width // HEAD_WIDTH)  # holds the weights; `forward` applies them
        self.mlp = nn.ModuleDict({"c_fc": nn.Linear(width, 4 * width), "c_proj": nn.Linear(4 * width, width)})

    def forward(self, x: Tensor, mask: Tensor | None = None, first_only: bool = False) -> tuple[Tensor, Tensor]:
        """x: (B, n, D). Returns the block's output, for all tokens or the first, and each token's value (B, n, D)."""
        q, k, v = F.linear(self.ln_1(x), self.attn.in_proj_weight, self.attn.in_proj_bias).chunk(3, -1)
        if first_only:
            x, q = x[:, :1], q[:, :1]
        queries, keys, values = (y.unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2) for y in (q, k, v))
        mixed = F.scaled_dot_product_attention(queries, keys, values, mask)
        x = x + self.attn.out_proj(mixed.transpose(1, 2).flatten(2))
        hidden = F.silu(self.mlp["c_fc"](self.ln_2(x)).mul_(1.702), inplace=True).div_(1.702)  # QuickGELU
        return x + self.mlp["c_proj"](hidden), v


class Blocks(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.resblocks = nn.ModuleList(Block(width) for _ in range(depth))


class ImageTower(nn.Module):
    def __init__(self, size: int, patch: int, width: int, depth: int, joint_width: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, width, patch, patch, bias=False)
        self.class_embedding = nn.Parameter(torch.empty(width))
        self.positional_embedding = nn.Parameter(torch.empty(1 + (size // patch) ** 2, width))
        self.ln_pre, self.ln_post = nn.LayerNorm(width), nn.LayerNorm(width)
        self.transformer = Blocks(width, depth)
        self.proj = nn.Parameter(torch.empty(width, joint_width))

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, 3, size, size) to unit vectors (B, 1 + N, J): the photo's, then each patch's."""
        x = self.conv1(pixels).flatten(2).mT
        x = self.ln_pre(torch.cat([self.class_embedding.expand(len(x), 1, -1), x], 1) + self.positional_embedding)
        *body, last = self.transformer.resblocks
        for block in body:
            x, _ = block(x)
        photo, values = last(x, first_only=True)
        # The photo's vector is a weighted mean of these values, so each value is one patch's say in it (MaskCLIP).
        patches = last.get_submodule("attn.out_proj")(values[:, 1:])
        return F.normalize((self.ln_post(torch.cat([photo, patches], 1)) @ self.proj).float(), dim=-1)


class Clip(nn.Module):
    """ViT-B/16. The text tower's parts lie at the top, as they do in the file."""

    def __init__(self) -> None:
        super().__init__()
        self.visual = ImageTower(size=224, patch=16, width=768, depth=12, joint_width=512)
        self.token_embedding = nn.Embedding.from_pretrained(torch.empty(49408, 512))
        self.positional_embedding = nn.Parameter(torch.empty(CONTEXT, 512))
        self.transformer = Blocks(512, depth=12)
        self.ln_final = nn.LayerNorm(512)
        self.text_projection = nn.Parameter(torch.empty(512, 512))
        self.logit_scale = nn.Parameter(torch.empty(()))

    def text(self, texts: Sequence[tuple[int, ...]]) -> Tensor:
        """Token ids, each text closed by the end token, to unit vectors (len(texts), J).

        A token sees only those before it, so texts that begin alike share that work: each beginning is one row.
        """
        beginnings = list(dict.fromkeys(ids[:n] for ids in texts for n in range(1, len(ids) + 1)))
        row = {ids: n for n, ids in enumerate(beginnings)}
        sees = np.eye(len(row), dtype=bool)
        for ids, n in row.items():
            sees[n] |= sees[row.get(ids[:-1], n)]  # whatever the token before it sees
        device = self.text_projection.device
        tokens, places = torch.tensor([(ids[-1], len(ids) - 1) for ids in beginnings], device=device).T
        x, mask = (
            (self.token_embedding(tokens) + self.positional_embedding[places])[None],
            torch.tensor(sees).to(device),
        )
        for block in self.transformer.resblocks:
            x, _ = block(x, mask)
        ends = x[0, [row[ids] for ids in texts]]
        return F.normalize((self.ln_final(ends) @ self.text_projection).float(), dim=-1)
