"""A whole model, as users hold it: photos in, grounded captions out."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import torch
from PIL import Image
from pydantic import ValidationError
from torch import Tensor

from wsgic_lib.backbone import Backbone
from wsgic_lib.config import Config
from wsgic_lib.data.photos import Photo, open_photo, photo_name, shrunk
from wsgic_lib.data.reading import read_photos
from wsgic_lib.data.records import Corpus
from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.grounding.boxes import Size
from wsgic_lib.network import Network
from wsgic_lib.parts import Parts, checked_box
from wsgic_lib.processes import own_part
from wsgic_lib.result import GroundedCaption, Word
from wsgic_lib.search import Bonus, Search, beam_search
from wsgic_lib.text.nouns import Thing, all_things
from wsgic_lib.text.tokens import MAX_TOKENS, join, tokenize
from wsgic_lib.text.vocabulary import Vocabulary
from wsgic_lib.training.batches import Examples, Stage
from wsgic_lib.training.recipe import Recipe

BATCH = 32
PREVIEW = 640
Texts = Sequence[Sequence[str]]  # each photo's captions


class Prepared(NamedTuple):
    """What is kept of a photo once it has been read."""

    name: str | None
    size: Size
    pixels: Tensor
    preview: Image.Image

    def attach(self, result: GroundedCaption) -> GroundedCaption:
        return replace(result, image=self.name, preview=self.preview)


def checked_caption(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"the caption must be a string, not {type(text).__name__}")
    if len(text) > 100 * MAX_TOKENS or len(tokenize(text)) > MAX_TOKENS:
        raise InputError(f"the caption is longer than the limit of {MAX_TOKENS} tokens")
    return text.encode(errors="replace").decode()  # a shell may pass stray bytes


class Captioner(ABC):
    """Made by `wsgic.load` and `wsgic.train`. Each family of models says how it learns, and how it boxes words."""

    backbone: Backbone
    network: Network
    folder: Path | None = None  # that it was loaded from

    def __init__(self, config: Config) -> None:
        self.config, self.recipe, self.search = config, config.recipe, config.recipe.search
        self.vocabulary = Vocabulary(config.vocabulary)

    def use(self, parts: Parts) -> None:
        self.network.parts = parts

    @staticmethod
    @abstractmethod
    def labels(recipe: Recipe, corpus: Corpus, vocabulary: Vocabulary) -> list[str]:
        """What a new model will predict of the whole photo, chosen from the training captions."""

    @abstractmethod
    def examples(self, corpus: Corpus, progress: bool) -> Examples:
        """What the training loop makes its batches from."""

    @abstractmethod
    def locate(self, features: Tensor, sizes: Sequence[Size], texts: Texts, asked: Sequence[Thing]) -> list[Word]:
        """A boxed word for each of the `asked` tokens of `texts`. There is at least one."""

    def initialise(self, examples: Examples) -> None:  # noqa: B027
        """Sets those of a new model's weights that are counted or copied, not learned."""

    def prepare_training(self, examples: Examples) -> None:  # noqa: B027
        """Adds to the examples what only training needs."""

    def stages(self, examples: Examples, epoch: int) -> Iterator[Stage]:
        """What an epoch does, in order. Most models make one pass over the photos."""

        def step(photos: Tensor) -> dict[str, Tensor]:
            with own_part(photos, self.device) as part:
                return self.network.losses(examples.batch(part, self.device))

        steps = [partial(step, photos) for photos in examples.shuffled(self.recipe.batch_photos)]
        yield Stage("captions", steps, epoch, self.recipe.epochs)

    def calibrate(self, examples: Examples) -> None:  # noqa: B027
        """Sets whatever is counted from the learned weights, before they are saved."""

    def bonus(self, features: Tensor, memory: Any) -> Bonus | None:
        """What the search adds to the words' log-probabilities."""
        return None

    @property
    def teacher(self) -> str | None:
        """The model whose boxes this one was trained towards, if any."""
        return None

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def with_search(self, beam: int | None = None, bonus: float | None = None) -> Self:
        """The same model with another search. `beam=1, bonus=0` is plain greedy search, as published scores use."""
        changes = {name: value for name, value in {"beam": beam, "bonus": bonus}.items() if value is not None}
        other = copy.copy(self)
        try:
            other.search = Search.model_validate(self.search.model_dump() | changes)
            self.recipe.model_validate(self.recipe.model_dump() | {"search": other.search})
        except ValidationError as error:
            raise InputError(first_problem(error)) from None
        return other

    @overload
    def caption(self, photo: list[Any] | tuple[Any, ...] | Iterator[Any]) -> list[GroundedCaption]: ...
    @overload
    def caption(self, photo: Photo) -> GroundedCaption: ...
    def caption(self, photo: Any) -> GroundedCaption | list[GroundedCaption]:
        """Writes a caption and boxes its words. A photo is a path, a PIL image or an array; a list gives a list."""
        if isinstance(photo, list | tuple | Iterator) and not hasattr(photo, "read"):
            return list(self.caption_each(photo))
        return self._caption_batch([self.prepare(photo)])[0]

    def ground(self, photo: Photo, text: str) -> GroundedCaption:
        """Boxes the words of a caption that you give."""
        text, prepared = checked_caption(text), self.prepare(photo)
        return prepared.attach(self.ground_features(self.backbone([prepared.pixels]), [prepared.size], [[text]])[0][0])

    def prepare(self, photo: Photo) -> Prepared:
        image = open_photo(photo)
        return Prepared(photo_name(photo), image.size, self.backbone.pixels(image), shrunk(image, PREVIEW))

    def caption_each(
        self, photos: Iterable[Photo], skip: Callable[[InputError], None] | None = None
    ) -> Iterator[GroundedCaption]:
        """Holds one batch at a time, however many photos there are. A bad file's error goes to `skip`, if given."""
        prepared = read_photos(photos, self.prepare, skip)
        while batch := list(islice(prepared, BATCH)):
            yield from self._caption_batch(batch)

    def _caption_batch(self, batch: Sequence[Prepared]) -> list[GroundedCaption]:
        results = self.caption_features(self.backbone([p.pixels for p in batch]), [p.size for p in batch])
        return list(map(Prepared.attach, batch, results))

    @torch.no_grad()
    def write(self, features: Tensor) -> list[str]:
        """Captions alone, from the backbone's output."""
        features = features.to(self.device)
        memory = self.network.encode(features)
        ids = beam_search(self.network, memory, self.search.beam, self.bonus(features, memory))
        return [join(self.vocabulary.decode(row)) for row in ids.tolist()]

    def caption_features(self, features: Tensor, sizes: Sequence[Size]) -> list[GroundedCaption]:
        """`caption`, from the backbone's output and the sizes of the frames that boxes are wanted in.

        The finished caption is read again, so each word has its own map whichever beam it came from.
        """
        return [
            result for (result,) in self.ground_features(features, sizes, [[text] for text in self.write(features)])
        ]

    @torch.no_grad()
    def ground_features(self, features: Tensor, sizes: Sequence[Size], texts: Texts) -> list[list[GroundedCaption]]:
        """`ground`, from the backbone's output, for any number of captions a photo."""
        results = [
            [GroundedCaption(text, [], *size) for text in photo] for photo, size in zip(texts, sizes, strict=True)
        ]
        if asked := all_things(texts):
            for thing, word in zip(asked, self.locate(features.to(self.device), sizes, texts, asked), strict=True):
                if rule := self.network.parts.box_rule:
                    word = replace(word, box=checked_box(rule(word.grid.copy(), word.photo_size)), path=())
                results[thing.b][thing.c].words.append(word)
        return results
