"""Counts of the real data, for chapters that run without it. Boxes are those of the validation split."""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.grounding.boxes import area, rescale
from wsgic_lib.text.relations import RelationLabels
from wsgic_lib.text.tokens import words

SIDE = 16


def main(data: Path) -> None:
    dataset = wsgic.open_dataset(data)
    photos = [dataset.captions(id) for id in dataset.ids("train")]
    counts = Counter(word for captions in photos for text in captions for word in words(text))
    kept = [count for count in counts.values() if count >= 5]
    mentions = [(m, r.size) for r in dataset.references("val") for caption in r.captions for m in caption.mentions]
    cover = np.zeros((SIDE, SIDE))
    for mention, size in mentions:
        x1, y1, x2, y2 = map(round, rescale(mention.box, size, (SIDE, SIDE)))
        cover[y1 : y2 + 1, x1 : x2 + 1] += 100 / len(mentions)
    shares = [min(area(m.box) / (width * height), 1) for m, (width, height) in mentions]
    relations = RelationLabels.select(photos)
    results = {
        "training_photos": len(photos),
        "words": {"distinct": len(counts), "kept": len(kept), "text_kept": 100 * sum(kept) / counts.total()},
        "phrases": len(mentions),
        "classes": dict(Counter(mention.label for mention, _ in mentions).most_common(15)),
        "areas": (100 * np.histogram(shares, 10, (0, 1))[0] / len(shares)).tolist(),
        "cover": [" ".join(f"{x:.0f}" for x in row) for row in cover],
        "relations": dict(list(relations.counts.items())[:20]),
        "relation_coverage": relations.coverage,
    }
    record("data-statistics", results)


if __name__ == "__main__":
    typer.run(main)
