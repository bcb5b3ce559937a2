"""The grounded language decoder (Eq. 6-8)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from wsgic_lib.network import State
from wsgic_lib.topdown.rgm import RGM
from wsgic_lib.topdown.settings import TopDownSettings


class Memory(NamedTuple):
    mean: Tensor  # v̄: (B, 1, d)
    keys: Tensor  # (B, N_h, 2 + N, d_h)
    values: Tensor  # the same
    relation_logits: Tensor | None  # (B, N_c)


class Fusion(nn.Module):
    """Eq. 6: what was said (h) and what was seen (c^g) become c. Two gates, as in the authors' code."""

    def __init__(self, width: int, ffn_width: int) -> None:
        super().__init__()
        self.first_glu = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.GLU())
        self.second_glu = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.GLU())
        self.ffn = nn.Sequential(nn.Linear(width, ffn_width), nn.ReLU(), nn.Linear(ffn_width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, h: Tensor, c_g: Tensor) -> Tensor:
        x = self.first_glu(torch.cat([c_g, h], -1))
        x = self.second_glu(torch.cat([x, h], -1))
        return self.norm(x + self.ffn(x))


class Decoder(nn.Module):
    """The LSTM, the RGM and the fusion, one word at a time."""

    def __init__(self, settings: TopDownSettings, words: int, patches: int) -> None:
        super().__init__()
        self.width = settings.width
        self.looks = settings.grounding != "none"
        self.embed = nn.Embedding(words, self.width)  # W_e
        self.lstm = nn.LSTMCell(2 * self.width, self.width)
        self.rgm = RGM(self.width, settings.heads, patches, settings.grounding == "rgm", settings.attention_dropout)
        self.fusion = Fusion(self.width, settings.ffn_width)
        self.dropout = nn.Dropout(settings.dropout)

    def start(self, memory: Memory, captions: int) -> State:
        """s*, h, the LSTM's cell and c: all zero before the first word."""
        widths = (self.rgm.patches, self.width, self.width, self.width)
        return tuple(torch.zeros(len(memory.mean), captions, n, device=memory.mean.device) for n in widths)

    def forward(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """previous: (B, C) word ids. Returns c_t: (B, C, d), and the new state, which starts with s*_t: (B, C, N)."""
        s_star, h, cell, c = state
        x = torch.cat([memory.mean + self.dropout(c), self.dropout(self.embed(previous))], -1)
        h, cell = self.lstm(x.flatten(0, 1), (h.flatten(0, 1), cell.flatten(0, 1)))  # Eq. 8
        h, cell = h.view_as(c), cell.view_as(c)
        if self.looks:
            c_g, s_star = self.rgm(h, s_star, memory.keys, memory.values)  # Eq. 3, 4 and 7
        else:  # Table VI's plain LSTM: the map is only read off, and nothing learns from it
            c_g, s_star = (
                torch.zeros_like(h),
                self.rgm.attend(self.rgm.split(h), memory.keys)[..., -self.rgm.patches :].sum(1),
            )
        c = self.fusion(self.dropout(h), c_g)  # Eq. 6
        return c, (s_star, h, cell, c)
