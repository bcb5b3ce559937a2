"""The top-down image encoder: [REL], [CLS] and the patches become V (Eq. 1)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.errors import InputError
from wsgic_lib.topdown.settings import TopDownSettings


class RelationLayer(nn.Module):
    """A pre-norm transformer encoder layer that can answer for its first token alone."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise InputError(f"the backbone's width {width} is not a multiple of relation_heads {heads}")
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.key.bias.requires_grad_(False)  # it adds the same to every score, which the softmax ignores
        self.ffn = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, z: Tensor, first_only: bool = False) -> Tensor:
        """z: (B, n, D). Returns (B, n, D), or just (B, 1, D)."""
        x = self.norm(z)
        z = z[:, :1] + self.out(self.attend_first(x)) if first_only else z + self.out(self.attend(x))
        return z + self.ffn(z)

    def attend(self, x: Tensor) -> Tensor:
        q, k, v = (
            project(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (B, heads, n, D / heads)
            for project in (self.query, self.key, self.value)
        )
        return F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)

    def attend_first(self, x: Tensor) -> Tensor:
        """`attend(x)[:, :1]`. q · (W x) is (Wᵀq) · x, and Σ s (W x) is W Σ s x, so no patch need be projected."""
        q = self.query(x[:, 0]).unflatten(-1, (self.heads, -1))  # (B, heads, D / heads)
        W_k, W_v = (layer.weight.unflatten(0, (self.heads, -1)) for layer in (self.key, self.value))
        scores = torch.einsum("bhe,hed->bhd", q, W_k) @ x.mT  # (B, heads, n)
        s = (scores / q.shape[-1] ** 0.5).softmax(-1)
        return torch.einsum("bhd,hed->bhe", s @ x, W_v).flatten(1)[:, None] + self.value.bias


class RelationEncoder(nn.Module):
    """T_enc of Eq. 1, and the head that predicts the relation labels."""

    def __init__(self, width: int, heads: int, layers: int, relations: int) -> None:
        super().__init__()
        self.token = nn.Parameter(0.02 * torch.randn(1, 1, width))  # z_rel^0
        self.layers = nn.ModuleList(RelationLayer(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, relations)

    def forward(self, patches: Tensor) -> Tensor:
        """patches: (B, N, D). Returns z_rel: (B, 1, D)."""
        z = torch.cat([self.token.expand(len(patches), -1, -1), patches], 1)
        for layer in self.layers:
            z = layer(z, first_only=layer is self.layers[-1])  # V keeps the frozen patches, so only [REL] is needed
        return self.norm(z)


class Encoder(nn.Module):
    def __init__(self, settings: TopDownSettings, feature_width: int, relations: int) -> None:
        super().__init__()
        self.cls_token = settings.cls_token
        self.relation = None
        if settings.rel_token:
            self.relation = RelationEncoder(feature_width, settings.relation_heads, settings.relation_layers, relations)
        self.dropout = nn.Dropout(settings.feature_dropout)
        self.project = nn.Linear(feature_width, settings.width)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor | None]:
        """features: [z_cls; Z_patch], (B, 1 + N, D). Returns V, (B, 2 + N, d), and the relation logits, (B, N_c)."""
        features = self.dropout(features.float())
        z, logits = features if self.cls_token else features[:, 1:], None
        if self.relation is not None:
            z_rel = self.relation(features[:, 1:])  # Eq. 1
            z, logits = torch.cat([z_rel, z], 1), self.relation.head(z_rel[:, 0])
        return self.project(z), logits  # V = [z_rel; z_cls; Z_patch]
