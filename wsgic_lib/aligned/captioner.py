"""The aligned model as a whole: what it learns from, how it searches, and how a phrase becomes a box."""

import math
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.aligned.aligner import smooth, split
from wsgic_lib.aligned.backbone import AlignedBackbone
from wsgic_lib.aligned.bonus import noun_bonus
from wsgic_lib.aligned.examples import WithImagined
from wsgic_lib.aligned.model import Aligned
from wsgic_lib.aligned.nouns import choose_nouns, noun_of_each_word
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.aligned.writer import Memory
from wsgic_lib.captioner import Captioner
from wsgic_lib.config import Config
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.records import Corpus
from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Size
from wsgic_lib.grounding.maps import map_to_box
from wsgic_lib.result import Word
from wsgic_lib.search import Bonus
from wsgic_lib.text.nouns import things
from wsgic_lib.text.phrases import phrases
from wsgic_lib.text.vocabulary import SPECIALS, Vocabulary
from wsgic_lib.training.batches import Examples
from wsgic_lib.training.recipe import Recipe

SMALL = ("ball", "hat", "hand", "cup", "shoe", "phone", "glove", "spoon")
LARGE = ("person", "animal", "field", "sea", "building", "street", "crowd", "room")
SCORE_MIDDLE, SCORE_SLOPE = 0.07, 60  # the best patch of a thing that is there gets about 0.11, and of any other 0.05


class AlignedCaptioner(Captioner):
    backbone: AlignedBackbone
    network: Aligned

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.settings = AlignedSettings.model_validate(self.recipe.model)
        self.backbone = AlignedBackbone(self.recipe.backbone, self.settings.clip)
        self.network = Aligned(self.settings, self.backbone.width, len(self.vocabulary), len(config.labels))
        self.noun_of = torch.tensor(noun_of_each_word(self.vocabulary, config.labels))

    @staticmethod
    def labels(recipe: Recipe, corpus: Corpus, vocabulary: Vocabulary) -> list[str]:
        least = AlignedSettings.model_validate(recipe.model).noun_count
        if len(nouns := choose_nouns(corpus.captions, vocabulary, least)) < 2:
            raise InputError(f"fewer than two nouns are each used for {least} training photos: lower model.noun_count")
        return nouns

    def examples(self, corpus: Corpus, progress: bool) -> Examples:
        features = cached_features(self.backbone, [record.image for record in corpus.records], progress)
        named = torch.zeros(len(corpus.captions), len(self.config.labels) + 1, dtype=torch.bool)
        kind = WithImagined if corpus.without_photos else Examples
        examples = kind(corpus.captions, features, named[:, :-1], self.vocabulary, self.recipe.max_words)
        for row, captions in zip(named, examples.ids, strict=True):
            row[self.noun_of[list(chain(*captions))]] = True
        return examples

    def prepare_training(self, examples: Examples) -> None:
        network, embed = self.network, self.backbone.embed
        photos, nouns = examples.features.summaries().float(), embed(self.config.labels)
        network.centre[:], network.spread[:] = photos.mean(0), photos.std(0, correction=0).clamp(min=1e-3)
        network.average_noun[:], network.noun_vectors[:] = nouns.mean(0), nouns - nouns.mean(0)
        network.noun_prior[:] = ((examples.labels.count_nonzero(0) + 1) / (len(examples) + 2)).logit()
        network.smallness[:] = embed(SMALL).mean(0) - embed(LARGE).mean(0)
        if isinstance(examples, WithImagined):
            vectors = embed(self.vocabulary.words).cpu()
            examples.imagine(F.pad(vectors - vectors.mean(0), (0, 0, len(SPECIALS), 0)), self.settings.imagined)

    def bonus(self, memory: Memory) -> Bonus | None:
        if not self.search.bonus:
            return None
        return noun_bonus(memory.noun_logits, self.network.noun_prior, self.noun_of.to(self.device), self.search.bonus)

    @torch.no_grad()
    def maps(self, features: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        """features: (B, 1 + N, D). queries: (B, Q, J). Returns maps (B, Q, rows, columns) and scores (B, Q)."""
        clip, dino = split(features)
        named = queries @ clip.float().mT  # (B, Q, N): CLIP's vote for each patch
        votes = named + self.settings.learned_vote * self.network.aligner(queries, dino)
        maps = smooth(votes, dino, self.settings.smoothing)
        side = math.isqrt(maps.shape[-1])
        offset = torch.linspace(-1, 1, side, device=maps.device) ** 2
        span = maps.amax(-1, keepdim=True) - maps.amin(-1, keepdim=True)
        maps = maps - self.settings.centre_pull * span * (offset[:, None] + offset).flatten()
        return maps.unflatten(-1, (side, side)), torch.sigmoid(SCORE_SLOPE * (named.amax(-1) - SCORE_MIDDLE))

    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Sequence[Sequence[str]]) -> list[list[list[Word]]]:
        asked = []  # photo, caption, token, phrase
        for b, photo in enumerate(texts):
            for c, text in enumerate(photo):
                around = phrases(text)
                asked += [(b, c, token, around[t]) for t, token in things(text)]
        vectors = self.backbone.embed([text for *_, token, phrase in asked for text in (token.word, phrase)])
        nouns, whole = (vectors - self.network.average_noun).unflatten(0, (-1, 2)).unbind(1)
        # A map spills over the edge of a small thing and fades inside a large one, so the cut follows the noun's size.
        cuts = (self.settings.cut + self.settings.size_slope * nouns @ self.network.smallness).clamp(0.1, 0.9).tolist()
        found: list[list[list[Word]]] = [[[] for _ in photo] for photo in texts]
        for b, size in enumerate(sizes):
            rows = [row for row, (photo, *_) in enumerate(asked) if photo == b]
            (grids,), (scores,) = self.maps(features[b, None], (nouns[None, rows] + whole[None, rows]) / 2)
            for row, grid, score in zip(rows, grids.cpu().numpy(), scores.tolist(), strict=True):
                _, c, token, _ = asked[row]
                box = map_to_box(grid, size, cuts[row], self.settings.region_share)
                found[b][c].append(Word(token.typed, token.position, box, score, grid, cuts[row], size))
        return found
