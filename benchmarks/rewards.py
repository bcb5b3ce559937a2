"""Asks each of PAGNet's rewards for the window that it likes best, by trying them all. No agent takes part."""

from pathlib import Path

import torch
import typer

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.cache import cached_features
from wsgic_lib.pagnet.diagnostic import best_windows, share_right
from wsgic_lib.pagnet.similarity import cosine, overlap
from wsgic_lib.pagnet.teacher import ask_aligned


@torch.no_grad()
def main(data: Path, photos: int = 200) -> None:
    model, dataset = wsgic.load("pagnet"), wsgic.open_dataset(data)
    records, references = dataset.records("val")[:photos], dataset.references("val")[:photos]
    images = [record.image for record in records]
    queries, found = model.read(cached_features(model.backbone, images)[:], [record.captions for record in records])
    tokens = [(b, c, token) for b, photo in enumerate(found) for c, caption in enumerate(photo) for _, token in caption]
    boxes = {
        (b, c, m.index): (torch.tensor(m.box) + torch.tensor([0, 0, 1, 1])) / torch.tensor(reference.size * 2)
        for b, reference in enumerate(references)
        for c, caption in enumerate(reference.captions)
        for m in caption.mentions
    }
    rows = [n for n, (b, c, token) in enumerate(tokens) if (b, c, token.position) in boxes]
    truth = torch.stack([boxes[b, c, token.position] for b, c, token in (tokens[n] for n in rows)]).to(model.device)
    queries, nouns = queries.take(torch.tensor(rows)), [{} for _ in records]
    for n in rows:
        nouns[tokens[n][0]][n] = tokens[n][2].word
    opinions = ask_aligned(images, nouns, model.backbone.patches, model.device, progress=True)
    taught = opinions.boxes[opinions.find(queries.photo, torch.tensor(rows))].to(model.device)
    flat = queries._replace(alpha=torch.ones_like(queries.alpha))
    judges = {
        "CCA cosine, as printed": cosine(model.network.cca, queries, model.network.vectors),
        "CCA cosine, without attention": cosine(model.network.cca, flat, model.network.vectors),
        "Overlap with `aligned`'s box": overlap(taught),
    }
    results = {}
    for name, judge in judges.items():
        windows, tau = best_windows(judge, len(truth), model.device)
        area = (windows[:, 2:] - windows[:, :2]).prod(1)
        at_truth = judge(torch.arange(len(truth), device=model.device), truth)
        results[name] = {
            "right": share_right(windows, truth),
            "median_area": 100 * float(area.median()),
            "best_above_0.8": 100 * float((tau > 0.8).float().mean()),
            "median_at_truth": float(at_truth.median()),
        }
    whole = share_right(torch.tensor([0.0, 0, 1, 1]).to(truth).expand_as(truth), truth)
    area = 100 * float((truth[:, 2:] - truth[:, :2]).prod(1).median())
    record("rewards", {"split": "val", "photos": photos, "rewards": results, "whole_image": whole, "true_area": area})


if __name__ == "__main__":
    typer.run(main)
