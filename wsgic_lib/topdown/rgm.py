"""The Recurrent Grounding Module (Eq. 3, 4 and 7)."""

import math

from torch import Tensor, nn


def attend(u: Tensor, keys: Tensor) -> Tensor:
    """Eq. 3. u: (..., C, d_h) queries. keys: (..., 2 + N, d_h). Returns s: (..., C, 2 + N), whose rows sum to one."""
    scores = u @ keys.mT / math.sqrt(keys.shape[-1])
    return scores.float().softmax(dim=-1)


class RGM(nn.Module):
    """Where this word looks, given where the last one looked. With `recurrent=False` it is the paper's plain GM."""

    def __init__(self, width: int, heads: int, patches: int, recurrent: bool = True, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads, self.patches, self.attend = heads, patches, attend  # `Parts` can swap in another
        self.f = nn.Linear(patches, width) if recurrent else None
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.key.bias.requires_grad_(False)  # it adds the same to every score, so its gradient is only rounding
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(dropout)

    def split(self, x: Tensor) -> Tensor:
        """(B, n, d) to (B, N_h, n, d_h), where d_h = d / N_h."""
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def prepare(self, V: Tensor) -> tuple[Tensor, Tensor]:
        """Keys and values. They do not depend on the word, so they are made once a photo."""
        return self.split(self.key(V)).contiguous(), self.split(self.value(V)).contiguous()

    def forward(self, h: Tensor, previous_map: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """h: (B, C, d). previous_map: (B, C, N). Returns c^g: (B, C, d) and the map s*: (B, C, N)."""
        u = h if self.f is None else h + self.f(previous_map)  # Eq. 4
        s = self.attend(self.split(self.query(self.norm(u))), keys)  # Eq. 3: (B, N_h, C, 2 + N)
        c_g = (self.dropout(s) @ values).transpose(1, 2).flatten(2)  # Eq. 7, the heads side by side
        s_star = s[..., -self.patches :].sum(dim=1)  # δ drops [REL] and [CLS]; the heads are summed
        return c_g, s_star
