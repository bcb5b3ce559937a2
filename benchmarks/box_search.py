"""Times PAGNet's search for all the words of a batch at once, against one word and one step at a time."""

import statistics
import time
from pathlib import Path

import torch
import typer

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.cache import cached_features


def main(data: Path, repeats: int = 3) -> None:
    model, records, results = wsgic.load("pagnet"), wsgic.open_dataset(data).records("val"), {}
    for photos in (1, model.recipe.batch_photos, 4 * model.recipe.batch_photos):
        features = cached_features(model.backbone, [record.image for record in records[:photos]])[:]
        queries, _ = model.read(features, [record.captions for record in records[:photos]])
        singles = [queries.part(slice(n, n + 1)) for n in range(len(queries.word))]
        seconds: dict[str, list[float]] = {"together": [], "one_at_a_time": []}
        for _ in range(repeats):
            boxes = []
            for way, parts in zip(seconds, ([queries], singles), strict=True):
                start = time.perf_counter()
                boxes.append(torch.cat([model.network.search(part)[0].windows for part in parts]).cpu())
                seconds[way].append(time.perf_counter() - start)
        same = 100 * float((boxes[0] == boxes[1]).all(1).float().mean())
        times = {way: 1000 * statistics.median(taken) for way, taken in seconds.items()}
        results[photos] = {"words": len(singles), "milliseconds": times, "same_boxes": same}
    record("box-search", {"batches": results})


if __name__ == "__main__":
    typer.run(main)
