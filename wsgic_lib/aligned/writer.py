"""The part that writes: an LSTM on the photo's summary, with a glance at its patches if it has any."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.network import Batch, Network, State, label_loss, shift

HEADS = 4
REGIONS = 8  # the glance sees the patches pooled to 8 × 8


class Memory(NamedTuple):
    photo: Tensor  # (B, 1, 3 E): one part each for the LSTM's input, the gate and the output
    regions: Tensor | None  # (B, 2, heads, 8², E / heads): keys and values. An imagined photo has none
    agreement: Tensor  # (B, C) or (B, 1), from 0 to 1: how typical of the photo the caption is, or is to be
    noun_logits: Tensor  # (B, L)


class Glance(nn.Module):
    """Plain attention, for what a summary loses: whose shirt is red, and how many dogs there are."""

    def __init__(self, feature_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(dropout), nn.Linear(feature_width, width), nn.GELU())
        self.position = nn.Parameter(0.02 * torch.randn(REGIONS**2, width))
        self.keys_values, self.out = nn.Linear(width, 2 * width), nn.Linear(width, width, bias=False)

    def prepare(self, patches: Tensor) -> Tensor:
        grid = patches.unflatten(1, (math.isqrt(patches.shape[1]), -1)).permute(0, 3, 1, 2)
        pooled = F.adaptive_avg_pool2d(grid, REGIONS).flatten(2).mT.float()  # (B, 8², D)
        x = torch.cat([F.layer_norm(part, part.shape[-1:]) for part in (pooled[..., :J], pooled[..., J:])], -1)
        return self.keys_values(self.project(x) + self.position).unflatten(-1, (2, HEADS, -1)).permute(0, 2, 3, 1, 4)

    def forward(self, queries: Tensor, regions: Tensor) -> Tensor:
        """queries: (B, C, T, E). Returns what each one sees, in the same shape."""
        heads = queries.flatten(1, 2).unflatten(-1, (HEADS, -1)).transpose(1, 2)
        seen = F.scaled_dot_product_attention(heads, regions[:, 0], regions[:, 1])
        return self.out(seen.transpose(1, 2).reshape(queries.shape))


class Writer(Network):
    """E is the width of a word's vector, d that of the LSTM, and L the number of nouns."""

    centre: Tensor  # (D,), the mean of the training photos' summaries...
    spread: Tensor  # ...and their standard deviation
    noun_vectors: Tensor  # (L, J), from CLIP's text tower, less their mean
    noun_prior: Tensor  # (L,), the log-odds that a photo's captions use the noun

    def __init__(self, settings: AlignedSettings, feature_width: int, words: int, nouns: int) -> None:
        super().__init__()
        D, E, d, self.settings = feature_width, settings.word_width, settings.width, settings
        for name, shape in {"centre": [D], "spread": [D], "noun_vectors": [nouns, J], "noun_prior": [nouns]}.items():
            self.register_buffer(name, torch.ones(shape))
        self.dropout = nn.Dropout(settings.dropout)
        self.see = nn.Sequential(self.dropout, nn.Linear(D, d), nn.GELU(), self.dropout)
        self.for_words, self.for_nouns = nn.Linear(d, 3 * E), nn.Linear(d, J)
        self.own_nouns = nn.Sequential(nn.Linear(d, E // 2), nn.Linear(E // 2, nouns))
        self.tone = nn.Linear(1, E)
        self.lstm = nn.LSTM(2 * E, d, batch_first=True)
        self.glance = Glance(D, E, settings.dropout)
        self.fuse, self.norm = nn.Linear(d, 3 * E), nn.LayerNorm(E)
        self.ffn = nn.Sequential(nn.Linear(E, d), nn.GELU(), nn.Linear(d, E))
        self.output = nn.Linear(E, words)  # its matrix is the input's embedding too

    def encode(self, features: Tensor) -> Memory:
        v = features[:, 0].float() - self.centre  # (B, D)
        seen = self.see(v / self.spread)  # (B, d)
        # CLIP's own opinion of each noun, which needs no training, and two learned corrections to it.
        nouns = (20 * v[:, :J] + self.for_nouns(seen)) @ self.noun_vectors.T + self.own_nouns(seen)
        regions = self.glance.prepare(features[:, 1:]) if features.shape[1] > 1 else None
        agreement = v.new_full((len(v), 1), self.settings.agreement)
        return Memory(self.for_words(seen)[:, None], regions, agreement, nouns + self.noun_prior)

    def start(self, memory: Memory, captions: int) -> State:
        zeros = self.centre.new_zeros(len(memory.photo), captions, self.lstm.hidden_size)
        return zeros, zeros

    def run(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """Any number of steps at once. previous: (B, C, T) word ids. Returns c: (B, C, T, E), and the last state."""
        to_input, to_gate, shown = memory.photo[:, :, None].chunk(3, -1)  # each (B, 1, 1, E)
        word = self.dropout(F.embedding(previous, self.output.weight) * self.output.in_features**0.5)
        context = to_input + self.tone(2 * memory.agreement[..., None, None] - 1)
        x = torch.cat([word, context.expand_as(word)], -1).flatten(0, 1)
        h, last = self.lstm(x, tuple(part.flatten(0, 1)[None] for part in state))
        said, gate, query = self.fuse(self.dropout(h.unflatten(0, previous.shape[:2]))).chunk(3, -1)
        if memory.regions is not None:
            shown = shown + self.glance(query, memory.regions)
        x = said + torch.sigmoid(gate + to_gate) * shown  # the gate lets the photo in when a word needs it
        return self.norm(x + self.ffn(x)), tuple(part.view_as(state[0]) for part in last)

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        c, state = self.run(memory, state, previous[..., None])
        return c[:, :, 0], state

    def logits(self, c: Tensor) -> Tensor:
        return self.output(c)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        memory = self.encode(batch.features)
        if batch.agreement is not None:
            memory = memory._replace(agreement=batch.agreement)
        c, _ = self.run(memory, self.start(memory, batch.words.shape[1]), shift(batch.words))
        return {"xe": self.cross_entropy(c, batch.words), "nouns": label_loss(memory.noun_logits, batch.labels)}
