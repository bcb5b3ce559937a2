"""Sorts the three models' mistakes on the same photos, and counts their gendered words."""

from collections import Counter, defaultdict
from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.metrics.evaluation import answer_all
from wsgic_lib.metrics.mistakes import gender, given_mistakes, written_mistake


def main(data: Path, split: str = "val") -> None:
    dataset, models = wsgic.open_dataset(data), {}
    records, references = dataset.records(split), dataset.references(split)
    for name in ("top-down", "pagnet", "aligned"):
        answers = answer_all(wsgic.load(name), records, references, dataset.classes(), progress=True)
        kinds = (written_mistake(p, r) for r, answer in zip(references, answers, strict=True) for p in answer.written)
        genders = defaultdict(Counter)
        for photo, answer in zip(records, answers, strict=True):
            genders[gender(photo.captions)][gender([answer.text])] += 1
        given = given_mistakes(references, [answer.given for answer in answers])
        models[name] = {"written": Counter(filter(None, kinds)), "given": given, "gender": genders}
    record("mistakes", {"seed": 0, "split": split, "photos": len(records), "models": models})


if __name__ == "__main__":
    typer.run(main)
