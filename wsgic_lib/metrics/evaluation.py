"""Scores a model on a split, beside the trivial boxes."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.datasets import open_dataset
from wsgic_lib.data.records import Dataset, Record, Reference
from wsgic_lib.data.seen import read_seen, seen_keys
from wsgic_lib.errors import InputError
from wsgic_lib.metrics.baselines import BOX_RULES, BoxRule, start_window
from wsgic_lib.metrics.captions import caption_scores, ciders
from wsgic_lib.metrics.entity_types import average_precisions
from wsgic_lib.metrics.grounding import Prediction, f1_scores, given_accuracy
from wsgic_lib.metrics.intervals import bootstrap
from wsgic_lib.metrics.relations import mean_average_precision
from wsgic_lib.metrics.submission import submission_files, write_submission
from wsgic_lib.metrics.wording import wording
from wsgic_lib.result import GroundedCaption
from wsgic_lib.text.lemmas import classes_of
from wsgic_lib.text.relations import multi_hot
from wsgic_lib.text.tokens import tokenize

BATCH = 32


class Answer(NamedTuple):
    """All that a model says about one photo."""

    text: str
    written: list[Prediction]  # for its own caption
    given: list[list[Prediction]]  # for each reference caption
    relation_logits: np.ndarray | None


def class_words(result: GroundedCaption, classes: Mapping[str, str]) -> list[Prediction]:
    """Every token whose lemma is a class, whether or not the model boxed it."""
    found = {word.index: (word.box, word.score, word.path) for word in result.words}
    tokens = tokenize(result.text)
    labelled = zip(tokens, classes_of([token.word for token in tokens], classes), strict=True)
    return [Prediction(t.position, label, *found.get(t.position, (None, 0.0, ()))) for t, label in labelled if label]


@torch.no_grad()
def answer_all(
    model: Captioner,
    records: Sequence[Record],
    references: Sequence[Reference],
    classes: Mapping[str, str],
    progress: bool,
) -> list[Answer]:
    """The model is told the size of each reference's frame, and nothing else of it."""
    features = cached_features(model.backbone, [record.image for record in records], progress)
    answers = []
    for start in tqdm(range(0, len(records), BATCH), "evaluating", unit="batch", disable=not progress):
        part = slice(start, start + BATCH)
        x, sizes = features[part].to(model.device), [reference.size for reference in references[part]]
        given = model.ground_features(x, sizes, [record.captions for record in records[part]])
        logits = model.network.relation_logits(model.network.encode(x))
        for i, result in enumerate(model.caption_features(x, sizes)):
            grounded = [class_words(caption, classes) for caption in given[i]]
            relations = None if logits is None else logits[i].cpu().numpy()
            answers.append(Answer(result.text, class_words(result, classes), grounded, relations))
    return answers


def grounding_scores(references: Sequence[Reference], answers: Sequence[Answer], rule: BoxRule) -> dict[str, float]:
    written, given = {}, {}
    for reference, answer in zip(references, answers, strict=True):
        written[reference.id] = [p._replace(box=rule(reference, p, None)) for p in answer.written]
        given[reference.id] = [[p._replace(box=rule(reference, p, n)) for p in ps] for n, ps in enumerate(answer.given)]
    return f1_scores(references, written) | given_accuracy(references, given)


def type_scores(references: Sequence[Reference], answers: Sequence[Answer]) -> dict[str, dict[str, float]]:
    """PAGNet's AP for each entity type, in both readings and for the trivial boxes. Empty if the data has no types."""
    written = [answer.written for answer in answers]
    scores = {"final_box": average_precisions(references, written)}
    if any(p.path for said in written for p in said):
        scores["any_window"] = average_precisions(references, written, any_window=True)
    for name in ("whole_image", "central"):
        rule, pairs = BOX_RULES[name], zip(references, written, strict=True)
        scores[name] = average_precisions(
            references, [[p._replace(box=rule(r, p, None)) for p in ps] for r, ps in pairs]
        )
    return scores if scores["final_box"] else {}


def _intervals(
    records: Sequence[Record], references: Sequence[Reference], answers: Sequence[Answer], boxed: bool
) -> dict[str, float]:
    each = ciders([answer.text for answer in answers], [record.captions for record in records])
    written = {reference.id: answer.written for reference, answer in zip(references, answers, strict=True)}
    given = {reference.id: answer.given for reference, answer in zip(references, answers, strict=True)}

    def score(photos: Sequence[int]) -> dict[str, float]:
        drawn = [references[n] for n in photos]
        scores = f1_scores(drawn, written) | given_accuracy(drawn, given) if boxed else {}
        return scores | ({"cider": fmean(each[n] for n in photos)} if each else {})

    return bootstrap(score, range(len(references)))


def _held_out(model: Captioner, dataset: Dataset, split: str) -> tuple[list[Record], list[Reference]]:
    """The split, less any photos that the model was trained on."""
    if not (records := dataset.records(split)):
        raise InputError(f"{dataset.folder}: its {split} split has no photos")
    trained = read_seen(model.folder) if split != "train" else set()
    unseen = [not (trained and seen_keys(dataset, record.id) & trained) for record in records]
    if not any(unseen):
        raise InputError(f"this model was trained on every {split} photo in {dataset.folder}")
    return list(compress(records, unseen)), list(compress(dataset.references(split), unseen))


def evaluate(
    model: Captioner,
    data: str | Path | Dataset,
    split: str = "test",
    meteor: bool = True,
    spice: bool = False,
    intervals: bool = False,
    progress: bool = True,
    submission: str | Path | None = None,
) -> dict[str, Any]:
    """Caption, grounding and relation scores, as percentages. `wsgic evaluate --json` prints this dictionary.

    `submission` is a folder for the model's answers, in the official evaluators' formats.
    """
    dataset = open_dataset(data)
    records, references = _held_out(model, dataset, split)
    classes, files = dataset.classes(), submission and submission_files(Path(submission).expanduser())
    answers = answer_all(model, records, references, classes, progress)
    texts, truths = [answer.text for answer in answers], [record.captions for record in records]
    captions = caption_scores(texts, truths, meteor, spice)
    logits = [answer.relation_logits for answer in answers if answer.relation_logits is not None]
    targets = np.array([multi_hot(record.captions, model.config.labels) for record in records if logits])
    searched = any(p.path for answer in answers for said in answer.given for p in said)
    rules = BOX_RULES | ({"start": start_window} if searched else {})
    boxed = any(caption.mentions for reference in references for caption in reference.captions)
    scores = {
        "split": split,
        "photos": len(records),
        "left_out": len(dataset.ids(split)) - len(records),
        "search": model.search.model_dump(),
        "teacher": model.teacher,
        "box_supervised": model.recipe.box_supervised,
        "captions": captions.scores,
        "wording": wording(texts, truths, classes),
        "missing": captions.missing | ({} if boxed else {"grounding": "no word of these captions has a box"}),
        "grounding": {name: grounding_scores(references, answers, rule) for name, rule in rules.items() if boxed},
        "entity_ap": type_scores(references, answers),
        "relation_map": mean_average_precision(np.stack(logits), targets) if logits else None,
        "intervals": _intervals(records, references, answers, boxed) if intervals else {},
    }
    if files:  # last, so that a run that is interrupted can be started again
        said = {record.id: answer[:3] for record, answer in zip(records, answers, strict=True)}
        write_submission(files, said, model.recipe.backbone.name)
    return scores
