"""Seeded inputs of any size, for `benchmarks.sizes`."""

import json
import random
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from wsgic_lib import sample_photos

NOUNS = ("dog", "cat", "person", "horse", "bus", "chair", "bench", "kite", "pizza", "bed")


def sentence(rng: random.Random) -> str:
    first, second, third = rng.sample(NOUNS, 3)
    return f"a {rng.choice(('red', 'small', 'old'))} {first} sitting on a {second} near the {third}"


def text(tokens: int) -> str:
    rng = random.Random(0)
    return " ".join(" ".join(sentence(rng) for _ in range(tokens)).split()[-tokens:])


def photo(folder: Path, megapixels: float) -> Path:
    """A sample, enlarged and given a sensor's noise, so that it is as slow to decode as a camera's."""
    if not (path := folder / f"{megapixels}-megapixels.jpg").exists():
        height = round((megapixels * 1e6 / 1.5) ** 0.5)
        pixels = np.asarray(Image.open(sample_photos()[0]).resize((height * 3 // 2, height))).clip(0, 247)
        Image.fromarray(pixels + np.random.default_rng(0).integers(8, size=pixels.shape, dtype=np.uint8)).save(
            path, quality=92
        )
    return path


def album(folder: Path, count: int, megapixels: float = 0.3) -> Path:
    path = Path(tempfile.mkdtemp(dir=folder))
    for n in range(count):
        (path / f"{n}.jpg").hardlink_to(photo(folder, megapixels))
    return path


def official_files(folder: Path, images: int) -> tuple[Path, Path]:
    """A reference with five captions an image, and a submission."""
    rng, paths = random.Random(0), (folder / f"reference-{images}.json", folder / f"submission-{images}.json")

    def entry(*keys: str) -> dict[str, list]:
        tokens, boxes = sentence(rng).split(), [[rng.randrange(99), rng.randrange(99), 300, 300] for _ in range(3)]
        return dict(zip(keys, ([tokens[n] for n in (2, 6, 9)], [2, 6, 9], boxes, tokens), strict=False))

    keys = "process_clss", "process_idx", "process_bnd_box", "tokens"
    references = [{"image_id": n, "captions": [entry(*keys) for _ in range(5)]} for n in range(images)]
    paths[0].write_text(json.dumps({"annotations": references}))
    paths[1].write_text(json.dumps({"results": {n: [entry("clss", "idx_in_sent", "bbox")] for n in range(images)}}))
    return paths


def coco(folder: Path, images: int) -> Path:
    """Annotations with as many captions, things and outline points a photo as COCO's. Only two photos are there."""
    if (root := folder / f"coco-{images}").exists():
        return root
    rng, ids = random.Random(0), range(1, images + 1)
    for name in ("annotations", "train2017"):
        (root / name).mkdir(parents=True)
    listed = [{"id": id, "file_name": f"{id}.jpg", "width": 640, "height": 480} for id in ids]
    captions = [{"id": 5 * id + n, "image_id": id, "caption": sentence(rng)} for id in ids for n in range(5)]
    thing = {"segmentation": [[round(rng.uniform(0, 480), 2) for _ in range(48)]], "bbox": [20.5, 20.5, 300.0, 300.0]}
    things = [{"id": 7 * id + n, "image_id": id, "category_id": n, **thing} for id in ids for n in range(7)]
    categories = [{"id": n, "name": name} for n, name in enumerate(NOUNS)]
    for name, annotations in {"captions": captions, "instances": things}.items():
        content = {"images": listed, "annotations": annotations, "categories": categories}
        (root / "annotations" / f"{name}_train2017.json").write_text(json.dumps(content))
    for split, chosen in {"test": ids[:2], "train": ids[2:]}.items():
        (root / f"{split}.txt").write_text("\n".join(map(str, chosen)))
    for id in ids[:2]:
        shutil.copy(sample_photos()[id], root / "train2017" / f"{id}.jpg")
    return root
