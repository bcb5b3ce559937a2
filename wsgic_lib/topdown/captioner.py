"""The top-down model as a whole: what it learns from, and how its attention becomes boxes."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from wsgic_lib.backbone import Backbone, BackboneSettings, VisionTransformer
from wsgic_lib.captioner import Captioner, Texts
from wsgic_lib.config import Config
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.records import Corpus
from wsgic_lib.grounding.boxes import Size
from wsgic_lib.grounding.maps import maps_to_boxes
from wsgic_lib.parts import Parts
from wsgic_lib.result import Word
from wsgic_lib.text.nouns import Thing
from wsgic_lib.text.relations import RelationLabels, multi_hot
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import UNKNOWN, Vocabulary
from wsgic_lib.topdown.model import TopDown
from wsgic_lib.topdown.settings import TopDownSettings
from wsgic_lib.training.batches import Examples, pad_captions
from wsgic_lib.training.recipe import Recipe


class TopDownCaptioner(Captioner):
    network: TopDown
    eye: Callable[[BackboneSettings], Backbone] = VisionTransformer

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.settings = TopDownSettings.model_validate(self.recipe.model)
        self.backbone = self.eye(self.recipe.backbone)
        sizes = self.backbone.width, self.backbone.patches, len(self.vocabulary), len(config.labels)
        self.network = TopDown(self.settings, *sizes)

    def use(self, parts: Parts) -> None:
        super().use(parts)
        if parts.attention:
            self.network.decoder.rgm.attend = partial(parts.attention)  # as a plain function, even if it is a module

    @staticmethod
    def labels(recipe: Recipe, corpus: Corpus, vocabulary: Vocabulary) -> list[str]:
        return list(
            RelationLabels.select(corpus.captions, TopDownSettings.model_validate(recipe.model).relations).counts
        )

    def examples(self, corpus: Corpus, progress: bool) -> Examples:
        features = cached_features(self.backbone, [record.image for record in corpus.records], progress)
        z = torch.tensor([multi_hot(captions, self.config.labels) for captions in corpus.captions], dtype=torch.bool)
        return Examples(corpus.captions, features, z, self.vocabulary, self.recipe.max_words)

    @torch.no_grad()
    def read(self, features: Tensor, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """Each word's probability (B, C, T) and map (B, C, T, rows, columns), in the order of `words(text)`."""
        ids = pad_captions([[self.vocabulary.encode(words(text)) for text in photo] for photo in texts]).to(self.device)
        p, maps = self.network.read(self.network.encode(features), ids)
        p[ids == UNKNOWN] = 0  # the model could never have said this word
        return p.cpu().numpy(), maps.unflatten(-1, (math.isqrt(maps.shape[-1]), -1)).cpu().numpy()

    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Texts, asked: Sequence[Thing]) -> list[Word]:
        (p, maps), rho = self.read(features, texts), self.settings.rho
        grids = [maps[b, c, t].copy() for b, c, t, _ in asked]
        boxes = maps_to_boxes(grids, [sizes[b] for b, *_ in asked], [rho] * len(asked))  # Eq. 2 and 5
        return [
            Word(token.typed, token.position, box, float(p[b, c, t]), grid, rho, sizes[b])
            for (b, c, t, token), box, grid in zip(asked, boxes, grids, strict=True)
        ]
