"""Trains the scenes recipe from scratch, and sets its boxes against the best box that never moves."""

import os
import tempfile
import time
from itertools import combinations, product
from typing import Any

import torch
from torchvision.ops import box_iou

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.records import Reference
from wsgic_lib.data.scenes import SIZE


def best_fixed_box(references: list[Reference]) -> float:
    """Its accuracy over phrases. Every box on a 2-pixel grid is tried, on the very phrases that are scored."""
    truth = torch.tensor([m.box for r in references for c in r.captions for m in c.mentions]) + torch.tensor(
        [0, 0, 1, 1]
    )
    truth, counts = truth.unique(dim=0, return_counts=True)
    spans = list(combinations(range(0, SIZE + 1, 2), 2))
    boxes = torch.tensor([(x1, y1, x2, y2) for (x1, x2), (y1, y2) in product(spans, spans)], dtype=torch.float32)
    hits = max(((box_iou(part, truth) > 0.5).float() @ counts.float()).max() for part in boxes.split(2000))
    return float(100 * hits / counts.sum())


def measure(folder: str) -> dict[str, Any]:
    start = time.perf_counter()
    model = wsgic.train("scenes", "scenes", folder)
    seconds = time.perf_counter() - start
    fixed = best_fixed_box(wsgic.open_dataset("scenes").references("test"))
    scores = wsgic.evaluate(model, "scenes", meteor=False)
    return {"seed": model.recipe.seed, "seconds": seconds, "best_fixed_box": fixed, **scores}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WSGIC_CACHE"] = f"{scratch}/cache"  # so the time includes drawing the scenes and their features
        record("scenes", measure(f"{scratch}/run"))
