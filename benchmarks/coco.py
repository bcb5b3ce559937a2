"""`aligned` on coco-1k: captions, boxes, and whether a word's score tells present things from absent ones."""

from pathlib import Path

import numpy as np
import typer
from scipy.stats import mannwhitneyu

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.coco import Coco
from wsgic_lib.data.photos import find_photos


class WithoutGallery(Coco):
    """The gallery's photos are looked at all the time, so they are not scored."""

    def __init__(self, folder: Path, gallery: Path) -> None:
        super().__init__(folder)
        self.seen = {str(int(photo.stem)) for photo in find_photos(gallery)}

    def ids(self, split: str) -> list[str]:
        return [id for id in super().ids(split) if id not in self.seen]


def presence_auc(model: wsgic.Captioner, dataset: Coco, split: str) -> float:
    """The chance that a present class outscores an absent one, over all photos and all classes but "person"."""
    names, boxes = sorted(set(dataset.classes().values()) - {"person"}), dataset.instances(split)
    features = cached_features(model.backbone, [r.image for r in dataset.records(split)])
    texts, scores = [f"a {name}" for name in names], []
    for start in range(0, len(features), 32):
        x = features[start : start + 32]
        for results in model.ground_features(x, [(224, 224)] * len(x), [texts] * len(x)):
            scores.append([result.words[-1].score for result in results])
    present, found = np.array([[name in boxes[id] for name in names] for id in boxes]), np.array(scores)
    return float(mannwhitneyu(found[present], found[~present]).statistic / present.sum() / (~present).sum())


def main(data: Path, gallery: Path, split: str = "test") -> None:
    model, dataset = wsgic.load("aligned"), WithoutGallery(data, gallery)
    scores = wsgic.evaluate(model, dataset, split, intervals=True)
    record(
        f"aligned-{data.name}-{split}",
        {"seed": model.recipe.seed, **scores, "auc": presence_auc(model, dataset, split)},
    )


if __name__ == "__main__":
    typer.run(main)
