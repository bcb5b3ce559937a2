"""Scores a model on a split, beside the trivial boxes."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.datasets import open_dataset
from wsgic_lib.data.records import Dataset, Record, Reference
from wsgic_lib.metrics.baselines import BOX_RULES, BoxRule
from wsgic_lib.metrics.captions import caption_scores
from wsgic_lib.metrics.grounding import Prediction, f1_scores, given_accuracy
from wsgic_lib.metrics.relations import mean_average_precision
from wsgic_lib.result import GroundedCaption
from wsgic_lib.text.lemmas import class_of
from wsgic_lib.text.relations import multi_hot
from wsgic_lib.text.tokens import tokenize

BATCH = 32


class Answer(NamedTuple):
    """All that a model says about one photo."""

    text: str
    written: list[Prediction]  # for its own caption
    given: list[list[Prediction]]  # for each reference caption
    relation_logits: np.ndarray | None


def class_words(result: GroundedCaption, classes: Container[str]) -> list[Prediction]:
    """Every token whose lemma is a class, whether or not the model boxed it."""
    boxes = {word.index: word.box for word in result.words}
    labelled = ((token.position, class_of(token.word, classes)) for token in tokenize(result.text))
    return [Prediction(position, label, boxes.get(position)) for position, label in labelled if label]


@torch.no_grad()
def answer_all(
    model: Captioner, records: Sequence[Record], references: Sequence[Reference], classes: Container[str], progress: bool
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


def evaluate(
    model: Captioner,
    data: str | Path | Dataset,
    split: str = "test",
    meteor: bool = True,
    spice: bool = False,
    progress: bool = True,
) -> dict[str, Any]:
    """Caption, grounding and relation scores, as percentages. `wsgic evaluate --json` prints this dictionary."""
    dataset = open_dataset(data)
    records, references = dataset.records(split), dataset.references(split)
    answers = answer_all(model, records, references, dataset.classes(), progress)
    captions = caption_scores([a.text for a in answers], [record.captions for record in records], meteor, spice)
    logits = [answer.relation_logits for answer in answers if answer.relation_logits is not None]
    targets = np.array([multi_hot(record.captions, model.relations) for record in records])
    return {
        "split": split,
        "photos": len(records),
        "captions": captions.scores,
        "missing": captions.missing,
        "grounding": {name: grounding_scores(references, answers, rule) for name, rule in BOX_RULES.items()},
        "relation_map": mean_average_precision(np.stack(logits), targets) if logits else None,
    }
