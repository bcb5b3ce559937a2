"""Table VI's Transformer decoder, with the same interface as the LSTM's."""

import torch
from torch import Tensor, nn

from wsgic_lib.network import State
from wsgic_lib.topdown.decoder import Memory
from wsgic_lib.topdown.rgm import RGM
from wsgic_lib.topdown.settings import TopDownSettings


class Layer(nn.Module):
    def __init__(self, settings: TopDownSettings) -> None:
        super().__init__()
        d = settings.width
        self.words = nn.MultiheadAttention(d, settings.heads, batch_first=True)
        self.query, self.out = nn.Linear(d, d), nn.Linear(d, d)
        self.ffn = nn.Sequential(nn.Linear(d, settings.ffn_width), nn.ReLU(), nn.Linear(settings.ffn_width, d))
        self.norms = nn.ModuleList(nn.LayerNorm(d) for _ in range(3))

    def forward(self, past: Tensor, rgm: RGM, previous_map: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """past: (B, C, t, d), this layer's inputs so far, the newest last. Returns its output and its map."""
        x, past = past[:, :, -1], past.flatten(0, 1)
        x = self.norms[0](x + self.words(past[:, -1:], past, past, need_weights=False)[0].view_as(x))
        c_g, s_star = rgm(self.query(x), previous_map, memory.keys, memory.values)
        x = self.norms[1](x + self.out(c_g))
        return self.norms[2](x + self.ffn(x)), s_star


class TransformerDecoder(nn.Module):
    """The layers share the photo's keys and values. A word's map is the last layer's."""

    def __init__(self, settings: TopDownSettings, words: int, patches: int) -> None:
        super().__init__()
        self.width = settings.width
        self.embed = nn.Embedding(words, self.width)
        self.rgm = RGM(self.width, settings.heads, patches, settings.grounding == "rgm", settings.attention_dropout)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.transformer_layers))
        self.dropout = nn.Dropout(settings.dropout)

    def start(self, memory: Memory, captions: int) -> State:
        """s*, then each layer's past inputs."""
        zeros = memory.mean.float().new_zeros
        shape = (len(memory.mean), captions)
        return zeros(*shape, self.rgm.patches), *(zeros(*shape, 0, self.width) for _ in self.layers)

    def forward(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        previous_map, *pasts = state
        i = torch.arange(self.width, device=previous.device)
        position = torch.sin(pasts[0].shape[2] / 10000 ** (2 * (i // 2) / self.width) + i % 2 * torch.pi / 2)
        x = self.dropout(self.embed(previous)) + position
        for n, layer in enumerate(self.layers):
            pasts[n] = torch.cat([pasts[n], x.unsqueeze(2)], 2)
            x, s_star = layer(pasts[n], self.rgm, previous_map, memory)
        return x, (s_star, *pasts)
