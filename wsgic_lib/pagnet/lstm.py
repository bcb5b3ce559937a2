"""Module II's attention LSTM (Song et al., Eq. 1-10). Its tensors are for B photos and C captions of each."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from wsgic_lib.pagnet.settings import PagnetSettings


class Memory(NamedTuple):
    V: Tensor  # (B, m, channels)
    keys: Tensor  # (B, m, k): M_v V + b_s, the half of Eq. 8 that is the same for every word
    cells: Tensor  # (B, m, ·): the same half of Module I's word maps


def update_attention(alpha: Tensor, z: Tensor, renormalise: bool) -> Tensor:
    """Eq. 10: attention (..., m) outside the word's box is dropped. z is 1 for a cell inside it, and else 0."""
    kept = alpha * z
    return kept / kept.sum(-1, keepdim=True).clamp(min=1e-30) if renormalise else kept


class AttentionLSTM(nn.Module):
    def __init__(self, settings: PagnetSettings, words: int) -> None:
        super().__init__()
        channels, d, k, E = settings.channels, settings.width, settings.attention_width, settings.word_width
        self.embed = nn.Embedding(words, E)
        self.init_h, self.init_c = (nn.Sequential(nn.Linear(channels, d), nn.Tanh()) for _ in "hc")
        self.M_v, self.M_h, self.M_s = nn.Linear(channels, k), nn.Linear(d, k, bias=False), nn.Linear(k, 1, bias=False)
        self.cell = nn.LSTMCell(E + channels, d)
        self.P_h, self.P_z, self.P_o = nn.Linear(d, E), nn.Linear(channels, E, bias=False), nn.Linear(E, words)
        self.dropout = nn.Dropout(settings.dropout)

    def attend(self, keys: Tensor, h: Tensor) -> Tensor:
        """α_t (B, C, m), from the keys (B, m, k) and h_{t-1} (B, C, d)."""
        s = (keys[:, None] + self.M_h(h)[:, :, None]).tanh_()  # Eq. 8: (B, C, m, k)
        return self.M_s(s)[..., 0].float().softmax(-1)  # Eq. 7, whose bias b a softmax would not notice

    def read(self, V: Tensor, alpha: Tensor, y: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Looks where α says, after the word y_{t-1}. Returns what P_o makes the next word from, then h_t and c_t."""
        x = self.dropout(alpha @ V)  # Eq. 6: (B, C, channels)
        gated = self.cell(torch.cat([y, x], -1).flatten(0, 1), (h.flatten(0, 1), c.flatten(0, 1)))  # Eq. 1-5
        h, c = (part.view(h.shape) for part in gated)
        return y + self.P_h(self.dropout(h)) + self.P_z(x), h, c  # Eq. 9, inside the brackets
