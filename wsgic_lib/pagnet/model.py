"""PAGNet's three modules, joined (Song et al., Fig. 1)."""

import torch
from torch import Tensor

from wsgic_lib.aligned.maps import unit_range
from wsgic_lib.network import Batch, Network, State
from wsgic_lib.pagnet.cca import CCA
from wsgic_lib.pagnet.dqn import QNetwork, play
from wsgic_lib.pagnet.episodes import Episodes, Queries, state_width
from wsgic_lib.pagnet.features import Reduce, WordMaps
from wsgic_lib.pagnet.lstm import AttentionLSTM, Memory, update_attention
from wsgic_lib.pagnet.mil import MIL
from wsgic_lib.pagnet.roi import by_photo, cells_inside
from wsgic_lib.pagnet.settings import PagnetSettings
from wsgic_lib.text.vocabulary import END, PAD


class Pagnet(Network):
    vectors: Tensor  # (|Σ|, E): y, of unit length, as Modules I and III use it. Module II tunes its own copy
    noun_of: Tensor  # (|Σ|,): each word's place among MIL's K nouns, or K
    updating: Tensor  # whether Module II has been trained with Eq. 10

    def __init__(self, settings: PagnetSettings, concat: int, m: int, noun_of: Tensor, nouns: int) -> None:
        super().__init__()
        self.settings, self.nouns, C, E = settings, nouns, settings.channels, settings.word_width
        self.reduce, self.word_maps = Reduce(concat, C), WordMaps(C, E, m)  # Module I
        self.lstm = AttentionLSTM(settings, len(noun_of))  # Module II
        self.q = QNetwork(state_width(settings.rules, C), settings.agent_width)  # Module III
        self.cca, self.mil = CCA(C, E), MIL(C, settings.agent_width, nouns)
        self.register_buffer("vectors", torch.zeros(len(noun_of), E))
        self.register_buffer("noun_of", noun_of, persistent=False)
        self.register_buffer("updating", torch.tensor(False))

    def encode(self, features: Tensor) -> Memory:
        V = self.reduce(features[:, 1:])
        with torch.no_grad():
            cells = self.word_maps.cells(V)
        return Memory(V, self.lstm.M_v(V), cells)

    def start(self, memory: Memory, captions: int) -> State:
        """h_0 and c_0, from the mean of V. The state's third part is the α that its word was looked for with."""
        mean = memory.V.mean(1, keepdim=True).expand(-1, captions, -1)
        return self.lstm.init_h(mean), self.lstm.init_c(mean), mean.new_zeros(len(mean), captions, memory.V.shape[1])

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, State]:
        (h, c, _), y = state, self.lstm.dropout(self.lstm.embed(previous))
        alpha = corrected = self.lstm.attend(memory.keys, h)
        if self.updating:
            draft = self.lstm.P_o(self.lstm.read(memory.V, alpha, y, h, c)[0]).argmax(-1)  # (B, C)
            noun = (self.noun_of[draft] < self.nouns) & (previous != PAD) & (previous != END)
            episodes, _ = self.search(self.queries(memory, draft, alpha, noun))  # Module III boxes each drafted noun
            z = torch.ones_like(alpha)
            z[noun] = cells_inside(episodes.windows, alpha.shape[-1])
            corrected = update_attention(alpha, z, self.settings.renormalise)
        output, h, c = self.lstm.read(memory.V, corrected, y, h, c)
        return output, (h, c, alpha)

    def logits(self, c: Tensor) -> Tensor:
        return self.lstm.P_o(self.lstm.dropout(c))  # Eq. 9

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Module II's. Those of Modules I and III are in `stages.py`."""
        c, _ = self.teacher_force(self.encode(batch.features), batch.words)
        return {"xe": self.cross_entropy(c, batch.words)}

    def map_logits(self, cells: Tensor, photo: Tensor, word: Tensor) -> Tensor:
        """(n, m): Module I's map of each word, in its photo."""
        return by_photo(photo, self.vectors[word], len(cells), lambda y: self.word_maps(cells, y))

    @torch.no_grad()
    def queries(self, memory: Memory, words: Tensor, alpha: Tensor, wanted: Tensor) -> Queries:
        """For those of `words` (B, ...) that are `wanted`. Each has its attention in `alpha` (B, ..., m)."""
        photo, word = wanted.nonzero()[:, 0].contiguous(), words[wanted]
        logits = self.map_logits(memory.cells, photo, word)
        taught = self.settings.teacher  # if there is none, only a map's mean was trained: its scale is arbitrary
        return Queries(memory.V, photo, word, alpha[wanted], logits.sigmoid() if taught else unit_range(logits))

    @torch.no_grad()
    def read(self, features: Tensor, words: Tensor, wanted: Tensor) -> Queries:
        """Reads captions (B, C, T), and hands the `wanted` words to Module III."""
        memory = self.encode(features)
        alpha = torch.stack([alpha for _, _, alpha in self.teacher_force(memory, words)[1]], 2)
        return self.queries(memory, words, alpha, wanted)

    def search(self, queries: Queries) -> tuple[Episodes, Tensor]:
        """The agent's best effort, and its confidence in each box. No reward is needed to act."""
        episodes = Episodes(queries, self.settings.rules)
        Q = play(self.parts.policy or self.q, episodes)
        return episodes, (Q * 2 / 3).sigmoid()  # about (Q + 3) / 6, the chance that Eq. 12 pays
