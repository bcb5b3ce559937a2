"""A whole model, as users hold it: photos in, grounded captions out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, overload

import torch
from PIL import Image
from torch import Tensor

from wsgic_lib.backbone import Backbone
from wsgic_lib.data.photos import Photo, open_photo, photo_name
from wsgic_lib.errors import InputError
from wsgic_lib.grounding.boxes import Size
from wsgic_lib.network import Network
from wsgic_lib.result import GroundedCaption, Word
from wsgic_lib.search import greedy
from wsgic_lib.text.nouns import can_name_thing
from wsgic_lib.text.tokens import join, tokenize, words
from wsgic_lib.text.vocabulary import UNKNOWN, Vocabulary
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.recipe import Recipe

BATCH = 16
MAX_WORDS = 24  # of a written caption
MAX_TOKENS = 1000  # of a given one
PREVIEW = 640


class Prepared(NamedTuple):
    """What is kept of a photo once it has been read."""

    name: str | None
    size: Size
    pixels: Tensor
    preview: Image.Image

    def attach(self, result: GroundedCaption) -> GroundedCaption:
        return replace(result, image=self.name, preview=self.preview)


class Captioner:
    """Made by `wsgic.load` and `wsgic.train`."""

    def __init__(
        self, recipe: Recipe, backbone: Backbone, network: Network, vocabulary: Vocabulary, relations: Sequence[str]
    ) -> None:
        self.recipe, self.backbone, self.network = recipe, backbone, network
        self.vocabulary, self.relations = vocabulary, tuple(relations)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @overload
    def caption(self, photo: list[Any] | tuple[Any, ...] | Iterator[Any]) -> list[GroundedCaption]: ...
    @overload
    def caption(self, photo: Photo) -> GroundedCaption: ...
    def caption(self, photo: Any) -> GroundedCaption | list[GroundedCaption]:
        """Writes a caption and boxes its words. A photo is a path, a PIL image or an array; a list gives a list."""
        if isinstance(photo, list | tuple | Iterator) and not hasattr(photo, "read"):
            return list(self.caption_each(map(self.prepare, photo)))
        return self.caption([photo])[0]

    def ground(self, photo: Photo, text: str) -> GroundedCaption:
        """Boxes the words of a caption that you give."""
        if not isinstance(text, str):
            raise InputError(f"the caption must be a string, not {type(text).__name__}")
        if len(text) > 100 * MAX_TOKENS or len(tokenize(text)) > MAX_TOKENS:
            raise InputError(f"the caption is longer than the limit of {MAX_TOKENS} tokens")
        prepared = self.prepare(photo)
        return prepared.attach(self.ground_features(self.backbone([prepared.pixels]), [prepared.size], [[text]])[0][0])

    def prepare(self, photo: Photo) -> Prepared:
        image = open_photo(photo)
        size, pixels = image.size, self.backbone.pixels(image)
        image.thumbnail((PREVIEW, PREVIEW))
        return Prepared(photo_name(photo), size, pixels, image)

    def caption_each(self, photos: Iterable[Prepared]) -> Iterator[GroundedCaption]:
        """Holds one batch at a time, however many photos there are."""
        photos = iter(photos)
        while batch := list(islice(photos, BATCH)):
            results = self.caption_features(self.backbone([p.pixels for p in batch]), [p.size for p in batch])
            yield from map(Prepared.attach, batch, results)

    @torch.no_grad()
    def caption_features(self, features: Tensor, sizes: Sequence[Size]) -> list[GroundedCaption]:
        """`caption`, from the backbone's output and the sizes of the frames that boxes are wanted in."""
        written = greedy(self.network, self.network.encode(features.to(self.device)), MAX_WORDS)
        return [
            self._result(join(self.vocabulary.decode(ids.tolist())), p, maps, size)
            for ids, p, maps, size in zip(*written, sizes, strict=True)
        ]

    @torch.no_grad()
    def ground_features(
        self, features: Tensor, sizes: Sequence[Size], texts: Sequence[Sequence[str]]
    ) -> list[list[GroundedCaption]]:
        """`ground`, from the backbone's output, for any number of captions a photo."""
        ids = pad_captions([[self.vocabulary.encode(words(text)) for text in photo] for photo in texts]).to(self.device)
        c, maps = self.network.teacher_force(self.network.encode(features.to(self.device)), ids)
        p = self.network.output(c).softmax(-1).gather(-1, ids.unsqueeze(-1)).squeeze(-1)  # (B, C, T)
        p[ids == UNKNOWN] = 0  # the model could never have said this word
        return [
            [self._result(text, p[i, j], maps[i, j], size) for j, text in enumerate(photo)]
            for i, (photo, size) in enumerate(zip(texts, sizes, strict=True))
        ]

    def _result(self, text: str, probabilities: Tensor, maps: Tensor, size: Size) -> GroundedCaption:
        """probabilities (T,) and maps (T, N) have a row for each of `words(text)`."""
        tokens = tokenize(text)
        is_thing = can_name_thing([token.word for token in tokens])
        read = [(token, thing) for token, thing in zip(tokens, is_thing, strict=True) if token.is_word]
        grids = maps.unflatten(-1, (math.isqrt(maps.shape[-1]), -1)).cpu().numpy()
        found = [
            Word(token.typed, token.position, self.network.box(grid, size), score, grid.copy(), size)
            for (token, thing), score, grid in zip(read, probabilities.tolist(), grids, strict=False)
            if thing
        ]
        return GroundedCaption(text, found, *size)
