"""The encoder, the decoder and the two losses (Eq. 9 and 10)."""

import torch
from torch import Tensor, nn

from wsgic_lib.network import Batch, Network, State, label_loss
from wsgic_lib.topdown.decoder import Decoder, Memory
from wsgic_lib.topdown.encoder import Encoder
from wsgic_lib.topdown.settings import TopDownSettings
from wsgic_lib.topdown.transformer import TransformerDecoder


class TopDown(Network):
    def __init__(self, settings: TopDownSettings, feature_width: int, patches: int, words: int, relations: int) -> None:
        super().__init__()
        self.encoder = Encoder(settings, feature_width, relations)
        self.decoder = (Decoder if settings.decoder == "lstm" else TransformerDecoder)(settings, words, patches)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.width, words))

    def encode(self, features: Tensor) -> Memory:
        V, relation_logits = self.encoder(features)
        keys, values = self.decoder.rgm.prepare(V)
        return Memory(V.mean(1, keepdim=True), keys, values, relation_logits)

    def start(self, memory: Memory, captions: int) -> State:
        return self.decoder.start(memory, captions)

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        return self.decoder(memory, state, previous)

    def logits(self, c: Tensor) -> Tensor:
        return self.output(c)

    def read(self, memory: Memory, words: Tensor) -> tuple[Tensor, Tensor]:
        """For captions (B, C, T): each word's probability (B, C, T), and its map s* (B, C, T, N)."""
        c, states = self.teacher_force(memory, words)
        p = self.logits(c).softmax(-1).gather(-1, words[..., None])[..., 0]
        return p, torch.stack([s_star for s_star, *_ in states], 2)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        memory = self.encode(batch.features)
        c, _ = self.teacher_force(memory, batch.words)
        losses = {"xe": self.cross_entropy(c, batch.words)}  # Eq. 10
        if memory.relation_logits is not None:
            # Eq. 9 shows only the term for z = 1, which p = 1 everywhere would satisfy; both terms are needed.
            losses["mlc"] = label_loss(memory.relation_logits, batch.labels)
        return losses

    def relation_logits(self, memory: Memory) -> Tensor | None:
        return memory.relation_logits
