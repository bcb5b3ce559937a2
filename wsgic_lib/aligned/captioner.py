"""The aligned model as a whole: what it learns from, how it searches, and how a phrase becomes a box."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wsgic_lib.aligned.aligner import split
from wsgic_lib.aligned.backbone import AlignedBackbone
from wsgic_lib.aligned.bonus import echo_table, noun_bonus
from wsgic_lib.aligned.examples import AlignedExamples
from wsgic_lib.aligned.maps import choose, smooth, to_maps
from wsgic_lib.aligned.model import Aligned
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.aligned.writer import Memory
from wsgic_lib.captioner import Captioner, Texts
from wsgic_lib.config import Config
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.records import Corpus
from wsgic_lib.grounding.boxes import Size
from wsgic_lib.grounding.maps import maps_to_boxes
from wsgic_lib.result import Word
from wsgic_lib.search import Bonus
from wsgic_lib.text.lexicon import lookup
from wsgic_lib.text.noun_labels import choose_nouns, noun_of_each_word, nouns_used
from wsgic_lib.text.nouns import Thing
from wsgic_lib.text.phrases import phrases
from wsgic_lib.text.tokens import mend_articles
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
        return choose_nouns(corpus.captions, vocabulary, AlignedSettings.model_validate(recipe.model).noun_count)

    def examples(self, corpus: Corpus, progress: bool) -> Examples:
        features = cached_features(self.backbone, [record.image for record in corpus.records], progress)
        named = nouns_used(corpus.captions, self.vocabulary, self.config.labels)
        return AlignedExamples(corpus.captions, features, named, self.vocabulary, self.recipe.max_words)

    def initialise(self, examples: Examples) -> None:
        network, embed = self.network, self.backbone.embed
        photos, nouns = examples.features.summaries().float(), embed(self.config.labels)
        network.centre[:], network.spread[:] = photos.mean(0), photos.std(0, correction=0).clamp(min=1e-3)
        network.average_noun[:], network.noun_vectors[:] = nouns.mean(0), nouns - nouns.mean(0)
        network.noun_prior[:] = ((examples.labels.count_nonzero(0) + 1) / (len(examples) + 2)).logit()
        network.smallness[:] = embed(SMALL).mean(0) - embed(LARGE).mean(0)

    def prepare_training(self, examples: Examples) -> None:
        assert isinstance(examples, AlignedExamples)
        examples.asked = self.settings.agreement
        if len(examples) > len(examples.features):
            vectors = self.backbone.embed(self.vocabulary.words).cpu()
            examples.imagine(F.pad(vectors - vectors.mean(0), (0, 0, len(SPECIALS), 0)), self.settings.imagined)

    @torch.no_grad()
    def calibrate(self, examples: Examples) -> None:
        if self.recipe.start:  # its own figures come from far more photos, and go with its `noun_prior`
            return
        sample = examples.features[:: 1 + len(examples.features) // 500].to(self.device)
        self.network.usual_vote[:] = self.network.patch_votes(sample).mean(0)

    @cached_property
    def echoes(self) -> Tensor:
        return echo_table(self.vocabulary.tokens, self.noun_of.to(self.device), self.network.noun_vectors)

    def bonus(self, features: Tensor, memory: Memory) -> Bonus | None:
        if not self.search.bonus:
            return None
        logits = self.network.likely_nouns(features, memory)
        return noun_bonus(logits, self.network.noun_prior, self.noun_of.to(self.device), self.echoes, self.search.bonus)

    def write(self, features: Tensor) -> list[str]:
        return [mend_articles(text) for text in super().write(features)]

    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Texts, asked: Sequence[Thing]) -> list[Word]:
        around = [[phrases(text) for text in photo] for photo in texts]
        # Three wordings of each thing: "man", "tall man" and "tall man in red".
        wordings = [wording for b, c, t, token in asked for wording in (token.word, *around[b][c][t])]
        queries = (self.backbone.embed(wordings) - self.network.average_noun).unflatten(0, (-1, 3))
        counts = Counter(thing.b for thing in asked)
        parts = zip(counts, queries.split(list(counts.values())), strict=True)
        rows = [row for b, part in parts for row in self.point(features[b], part)]
        maps, clues, cuts, scores = zip(*rows, strict=True)
        grids = [  # "two brown dogs" wants both, not the browner
            grid if lookup(thing.token.word).plural else choose(grid, clue, cut, self.settings.phrase_margin)
            for thing, grid, clue, cut in zip(asked, maps, clues, cuts, strict=True)
        ]
        boxes = maps_to_boxes(grids, [sizes[thing.b] for thing in asked], cuts, self.settings.region_share)
        return [
            Word(token.typed, token.position, box, score, grid, cut, sizes[b])
            for (b, *_, token), box, score, grid, cut in zip(asked, boxes, scores, grids, cuts, strict=True)
        ]

    def point(self, features: Tensor, queries: Tensor) -> list[tuple[np.ndarray, np.ndarray, float, float]]:
        """One photo (1 + N, D), and three wordings (Q, 3, J) of each thing. Returns its map, clue, cut and score."""
        settings, (clip, dino) = self.settings, split(features)
        noun, short, whole = queries.unbind(1)
        query = (4 * noun + 3 * short + whole) / 8  # with more of the whole, "saucer with a spoon" finds the spoon
        likeness = dino @ dino.T
        named = query @ clip.T  # (Q, N): CLIP's vote for each patch
        maps = to_maps(named + settings.learned_vote * self.network.aligner(query, dino), likeness, settings)
        clues = smooth((whole - noun) @ clip.T, likeness, settings.smoothing)
        # A map spills over the edge of a small thing and fades inside a large one, so the cut follows the noun's size.
        cuts = (settings.cut + settings.size_slope * noun @ self.network.smallness).clamp(0.1, 0.9)
        scores = torch.sigmoid(SCORE_SLOPE * (named.amax(-1) - SCORE_MIDDLE))
        grids, hints = torch.stack([maps, clues]).unflatten(-1, (math.isqrt(len(dino)), -1)).cpu().numpy()
        return list(zip(grids, hints, cuts.tolist(), scores.tolist(), strict=True))
