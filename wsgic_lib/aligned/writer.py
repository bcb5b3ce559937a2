"""The part that writes. It reads one vector a photo, and predicts the photo's nouns beside its caption."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.network import Batch, Network, State, label_loss, shift


class Memory(NamedTuple):
    photo: Tensor  # (B, 1, 3 E): one part each for the LSTM's input, the gate and the output
    noun_logits: Tensor  # (B, L)


class Writer(Network):
    """E is the width of a word's vector, d that of the LSTM, and L the number of nouns."""

    centre: Tensor  # (D,), the mean of the training photos' vectors...
    spread: Tensor  # ...and their standard deviation
    noun_vectors: Tensor  # (L, J), from CLIP's text tower, less their mean
    noun_prior: Tensor  # (L,), the log-odds that a photo's captions use the noun

    def __init__(self, settings: AlignedSettings, feature_width: int, words: int, nouns: int) -> None:
        super().__init__()
        E, d, drop = settings.word_width, settings.width, settings.dropout
        for name, shape in {
            "centre": [feature_width],
            "spread": [feature_width],
            "noun_vectors": [nouns, J],
            "noun_prior": [nouns],
        }.items():
            self.register_buffer(name, torch.ones(shape))
        self.see = nn.Sequential(
            nn.Dropout(settings.feature_dropout), nn.Linear(feature_width, d), nn.GELU(), nn.Dropout(drop)
        )
        self.for_words, self.for_nouns = nn.Linear(d, 3 * E), nn.Linear(d, J)
        self.noun_bias = nn.Parameter(torch.zeros(nouns))
        self.own_nouns = nn.Sequential(nn.Linear(d, E // 2), nn.Linear(E // 2, nouns, bias=False))
        self.lstm = nn.LSTM(2 * E, d, batch_first=True)
        self.fuse, self.norm = nn.Linear(d, 2 * E), nn.LayerNorm(E)
        self.output = nn.Linear(E, words)  # its matrix is the input's embedding too
        self.dropout = nn.Dropout(drop)

    def encode(self, features: Tensor) -> Memory:
        v = features[:, 0].float() - self.centre  # (B, D)
        seen = self.see(v / self.spread)  # (B, d)
        # CLIP's own opinion of each noun, which needs no training, and two learned corrections to it.
        nouns = (20 * v[:, :J] + self.for_nouns(seen)) @ self.noun_vectors.T + self.own_nouns(seen)
        return Memory(self.for_words(seen)[:, None], nouns + self.noun_bias + self.noun_prior)

    def start(self, memory: Memory, captions: int) -> State:
        zeros = self.centre.new_zeros(len(memory.photo), captions, self.lstm.hidden_size)
        return zeros, zeros

    def run(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """Any number of steps at once. previous: (B, C, T) word ids. Returns c: (B, C, T, E), and the last state."""
        to_input, to_gate, to_output = memory.photo[:, :, None].chunk(3, -1)  # each (B, 1, 1, E)
        word = self.dropout(F.embedding(previous, self.output.weight) * self.output.in_features**0.5)
        x = torch.cat([word, to_input.expand_as(word)], -1).flatten(0, 1)
        h, last = self.lstm(x, tuple(part.flatten(0, 1)[None] for part in state))
        said, gate = self.fuse(self.dropout(h.unflatten(0, previous.shape[:2]))).chunk(2, -1)
        c = self.norm(
            said + torch.sigmoid(gate + to_gate) * to_output
        )  # the gate lets the photo in when a word needs it
        return c, tuple(part.view_as(state[0]) for part in last)

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        c, state = self.run(memory, state, previous[..., None])
        return c[:, :, 0], state

    def logits(self, c: Tensor) -> Tensor:
        return self.output(c)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        memory = self.encode(batch.features)
        c, _ = self.run(memory, self.start(memory, batch.words.shape[1]), shift(batch.words))
        return {"xe": self.cross_entropy(c, batch.words), "nouns": label_loss(memory.noun_logits, batch.labels)}
