"""The JSON formats of the official grounding evaluator (Zhou et al., 2019)."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError, model_validator

from wsgic_lib.data.records import Mention, Reference, ReferenceCaption
from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import read_text
from wsgic_lib.grounding.boxes import Box
from wsgic_lib.metrics.grounding import Prediction, f1_scores, given_accuracy

T = TypeVar("T")


def _well_formed(box: list[float]) -> Box:
    if len(box) != 4 or box[2] < box[0] or box[3] < box[1]:
        raise ValueError(f"a box is [x1, y1, x2, y2] with x1 <= x2 and y1 <= y2, not {box[:8]}")
    return box[0], box[1], box[2], box[3]  # it may reach outside the photo, and is not clipped


_Box = Annotated[list[Annotated[float, Field(strict=True, allow_inf_nan=False)]], AfterValidator(_well_formed)]


class _Said(BaseModel):
    clss: list[str]
    idx_in_sent: list[NonNegativeInt]
    bbox: list[_Box]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if not len(self.clss) == len(self.idx_in_sent) == len(self.bbox):
            raise ValueError("clss, idx_in_sent and bbox differ in length")
        return self

    def predictions(self) -> list[Prediction]:
        return list(map(Prediction, self.idx_in_sent, self.clss, self.bbox))  # type: ignore[arg-type]


class _Caption(BaseModel):
    tokens: list[str]
    process_clss: list[str]
    process_idx: list[NonNegativeInt]
    process_bnd_box: list[_Box]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if not len(self.process_clss) == len(self.process_idx) == len(self.process_bnd_box):
            raise ValueError("process_clss, process_idx and process_bnd_box differ in length")
        return self

    def caption(self) -> ReferenceCaption:
        mentions = map(Mention, self.process_idx, self.process_clss, self.process_bnd_box)  # type: ignore[arg-type]
        return ReferenceCaption(tuple(token.lower() for token in self.tokens), tuple(mentions))


class _Image(BaseModel):
    image_id: int | str
    image_size: tuple[int, int] = (0, 0)  # scoring does not need it
    captions: list[_Caption]


def _refuse_repeats(path: Path, keys: Iterable[str]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise InputError(f"{path}: {key!r} occurs {count} times")


def _read(path: Path, key: str, kind: type[T]) -> T:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):  # json would silently keep the last
            _refuse_repeats(path, (name for name, _ in pairs))
        return found

    try:
        content = json.loads(read_text(path), object_pairs_hook=unique)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error})") from None
    if not isinstance(content, dict) or not isinstance(value := content.get(key), kind):
        raise InputError(f'{path}: expected an object with a {kind.__name__} under "{key}"')
    return value


def _check(shape: TypeAdapter[T], value: Any, path: Path, image: object) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise InputError(f"{path}: image {image}: {first_problem(error)}") from None


def read_reference(path: Path) -> list[Reference]:
    shape, references = TypeAdapter(_Image), []
    for n, entry in enumerate(_read(path, "annotations", list), 1):
        image = _check(shape, entry, path, (isinstance(entry, dict) and entry.get("image_id")) or f"number {n}")
        references.append(Reference(str(image.image_id), image.image_size, tuple(c.caption() for c in image.captions)))
    _refuse_repeats(path, (reference.id for reference in references))
    return references


def read_submission(path: Path) -> dict[str, list[list[Prediction]]]:
    """For each image, the predictions of each of its captions."""
    shape, results = TypeAdapter(list[_Said]), _read(path, "results", dict)
    return {id: [said.predictions() for said in _check(shape, entry, path, id)] for id, entry in results.items()}


def score_files(reference: str | Path, submission: str | Path, given: bool = False) -> dict[str, float]:
    """F1 for written captions or, with `given`, accuracy on the reference captions."""
    references, said = read_reference(Path(reference)), read_submission(Path(submission))
    submitted = [image for image in references if image.id in said]
    if not submitted:
        raise InputError(f"{submission}: has none of the {len(references)} images of {reference}")
    for image in submitted:
        expected = len(image.captions) if given else 1
        if len(said[image.id]) != expected:
            hint = "one for each reference caption" if given else "for boxes on the reference captions, use --given"
            raise InputError(f"{submission}: image {image.id}: {len(said[image.id])} captions, not {expected} ({hint})")
    if absent := len(references) - len(submitted):
        logging.getLogger(__name__).warning(
            "%d of the reference's %d images are not in the submission, and count as misses", absent, len(references)
        )
    if strays := len(said) - len(submitted):
        logging.getLogger(__name__).warning("%d submitted images are not in the reference, and are not scored", strays)
    if given:
        return given_accuracy(references, said)
    return f1_scores(references, {image.id: said[image.id][0] for image in submitted})
