"""The encoder, the decoder and the two losses (Eq. 9 and 10)."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.grounding.maps import map_to_box
from wsgic_lib.network import Batch, Network, State
from wsgic_lib.topdown.decoder import Decoder, Memory
from wsgic_lib.topdown.encoder import Encoder
from wsgic_lib.topdown.settings import TopDownSettings
from wsgic_lib.topdown.transformer import TransformerDecoder


def relation_loss(logits: Tensor, z: Tensor) -> Tensor:
    """L_MLC. Eq. 9 shows only the term for z = 1, which p = 1 everywhere would satisfy; both terms are needed."""
    return F.binary_cross_entropy_with_logits(logits.float(), z.float(), reduction="sum") / len(z)


class TopDown(Network):
    def __init__(self, settings: TopDownSettings, feature_width: int, patches: int, words: int, relations: int) -> None:
        super().__init__()
        self.rho = settings.rho
        self.encoder = Encoder(settings, feature_width, relations)
        self.decoder = (Decoder if settings.decoder == "lstm" else TransformerDecoder)(settings, words, patches)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.width, words))

    def encode(self, features: Tensor) -> Memory:
        V, relation_logits = self.encoder(features)
        keys, values = self.decoder.rgm.prepare(V)
        return Memory(V.mean(1, keepdim=True), keys, values, relation_logits)

    def start(self, memory: Memory, captions: int) -> State:
        return self.decoder.start(memory, captions)

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, Tensor, State]:
        return self.decoder(memory, state, previous)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        memory = self.encode(batch.features)
        losses = {"xe": self.cross_entropy(memory, batch.words)}  # Eq. 10
        if memory.relation_logits is not None:
            losses["mlc"] = relation_loss(memory.relation_logits, batch.relations)  # Eq. 9
        return losses

    def box(self, grid: np.ndarray, size: Size) -> Box:
        return map_to_box(grid, size, self.rho)  # Eq. 2 and 5

    def relation_logits(self, memory: Memory) -> Tensor | None:
        return memory.relation_logits
