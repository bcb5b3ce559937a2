"""PAGNet as a whole: what it learns from, in which order, and how its agent's windows become boxes."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from wsgic_lib.backbone import VisionTransformer
from wsgic_lib.captioner import Captioner, Texts
from wsgic_lib.config import Config
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.records import Corpus
from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Size, from_shares
from wsgic_lib.pagnet import vgg
from wsgic_lib.pagnet.bonus import length_bonus
from wsgic_lib.pagnet.episodes import Queries
from wsgic_lib.pagnet.examples import PagnetExamples, Things, mark
from wsgic_lib.pagnet.lstm import Memory
from wsgic_lib.pagnet.model import Pagnet
from wsgic_lib.pagnet.settings import PagnetSettings
from wsgic_lib.pagnet.stages import agent_stage, map_stage
from wsgic_lib.pagnet.teacher import ask_aligned
from wsgic_lib.pagnet.vectors import counted_vectors, read_vectors
from wsgic_lib.result import Word
from wsgic_lib.search import Bonus
from wsgic_lib.text.lemmas import class_of
from wsgic_lib.text.noun_labels import choose_nouns, noun_of_each_word, nouns_used
from wsgic_lib.text.nouns import Thing, things
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary
from wsgic_lib.training.batches import Examples, Stage, pad_captions
from wsgic_lib.training.recipe import Recipe


class PagnetCaptioner(Captioner):
    network: Pagnet

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.settings, backbone = PagnetSettings.model_validate(self.recipe.model), self.recipe.backbone
        self.backbone = (vgg.Vgg if backbone.name.partition(".")[0] in vgg.NAMES else VisionTransformer)(backbone)
        if self.settings.channels > self.backbone.width:
            raise InputError(f"model.channels must be at most the {self.backbone.width} of backbone {backbone.name}")
        noun_of = torch.tensor(noun_of_each_word(self.vocabulary, config.labels))
        self.network = Pagnet(self.settings, self.backbone.width, self.backbone.patches, noun_of, len(config.labels))

    @staticmethod
    def labels(recipe: Recipe, corpus: Corpus, vocabulary: Vocabulary) -> list[str]:
        return choose_nouns(corpus.captions, vocabulary, PagnetSettings.model_validate(recipe.model).noun_count)

    def examples(self, corpus: Corpus, progress: bool) -> Examples:
        if self.settings.vectors and not self.network.vectors.any():  # a bad file is refused before the features' wait
            path = Path(self.settings.vectors).expanduser()
            self.network.vectors[:] = read_vectors(path, self.vocabulary, self.settings.word_width)
        photos = [record.image for record in corpus.records]
        named = nouns_used(corpus.captions, self.vocabulary, self.config.labels)
        features = cached_features(self.backbone, photos, progress)
        examples = PagnetExamples(corpus.captions, features, named, self.vocabulary, self.recipe.max_words)
        examples.practice, examples.progress = photos[: self.settings.agent_photos], progress
        return examples

    @torch.no_grad()
    def initialise(self, examples: Examples) -> None:
        network, settings, device = self.network, self.settings, self.device
        if not settings.vectors:
            captions = (ids for photo in examples.ids for ids in photo)
            network.vectors[:] = counted_vectors(captions, len(self.vocabulary), settings.word_width)
        network.lstm.embed.weight[:] = network.vectors * math.sqrt(settings.word_width) / 2
        photos = examples.features.summaries().to(device).float()
        network.reduce.fit(photos, examples.features[:: 1 + len(photos) // 100][:, 1:].flatten(0, 1).to(device).float())
        photo, noun = examples.labels.nonzero().unbind(1)  # the pairs that CCA has, with no boxes
        network.cca.fit(network.reduce(photos)[photo], network.vectors[self.noun_ids][noun])

    def prepare_training(self, examples: Examples) -> None:
        assert isinstance(examples, PagnetExamples)
        if self.teacher and self.recipe.objective == "cross-entropy":
            nouns = [examples.nouns(n) for n in range(len(examples.practice))]
            examples.opinions = ask_aligned(
                examples.practice, nouns, self.backbone.patches, self.device, examples.progress
            )

    @property
    def teacher(self) -> str | None:
        return self.settings.teacher

    @property
    def noun_ids(self) -> list[int]:
        return self.vocabulary.encode(self.config.labels)

    def stages(self, examples: Examples, epoch: int) -> Iterator[Stage]:
        """Sec. 3.5: Module I, then Module II, and then III and II in turn, each while the other is fixed."""
        assert isinstance(examples, PagnetExamples)
        network, settings = self.network, self.settings
        after = 0 if self.recipe.start else settings.update_after  # until then attention is too poor to start from
        if epoch == 0:
            yield map_stage(network, examples, self.noun_ids)
        network.updating.fill_(settings.attention_update and epoch >= after)
        yield from super().stages(examples, epoch)
        first = max(min(after, self.recipe.epochs) - 1, 0)
        if epoch >= first:
            network.eval()  # no dropout
            yield agent_stage(network, examples, self.recipe.batch_photos, epoch - first, self.recipe.epochs - first)

    def bonus(self, features: Tensor, memory: Memory) -> Bonus | None:
        return length_bonus(self.network.noun_of, self.network.nouns, self.search.bonus) if self.search.bonus else None

    def read(self, features: Tensor, texts: Texts) -> tuple[Queries, Things]:
        """A query for each word that can name a thing, and those words. An unknown plural is read as its singular."""
        known = set(self.vocabulary.words)
        ids = [
            [self.vocabulary.encode(class_of(w, known) or w for w in words(text)) for text in photo] for photo in texts
        ]
        padded, found = pad_captions(ids).to(self.device), [[things(text) for text in photo] for photo in texts]
        return self.network.read(features.to(self.device), padded, mark(found, padded)), found

    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Texts, asked: Sequence[Thing]) -> list[Word]:
        queries, _ = self.read(features, texts)
        episodes, scores = self.network.search(queries)
        grids = queries.maps.unflatten(1, (math.isqrt(self.backbone.patches),) * 2).cpu().numpy()
        found = []
        for (b, *_, token), windows, score, grid in zip(asked, episodes.paths(), scores.tolist(), grids, strict=True):
            path = tuple(from_shares(window, sizes[b]) for window in windows.tolist())
            found.append(Word(token.typed, token.position, path[-1], score, grid, 0.5, sizes[b], path))
        return found
