"""Generated scenes: a few coloured things, captions that are true of them, and exact boxes.

Each kind of thing has its own outline and its own weave, so one patch is enough to tell its kind and colour, and a
backbone with random weights will do. Scenes are saved in the Entities layout and read like real photos.
"""

import random
import tempfile
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

SIZE = 96
COLOURS = {
    "red": (220, 50, 47),
    "green": (40, 160, 70),
    "blue": (40, 100, 220),
    "yellow": (235, 190, 20),
    "purple": (150, 60, 190),
    "black": (40, 40, 40),
}
# The outline, with u and v running from -1 to 1 across the thing; and the weave, over the scene's pixels x and y.
KINDS = {
    "ball": (lambda u, v: u**2 + v**2 <= 1, lambda x, y: x < 0),
    "box": (lambda u, v: np.maximum(abs(u), abs(v)) <= 1, lambda x, y: (x // 2 + y // 2) % 2 == 0),
    "kite": (lambda u, v: abs(u) + abs(v) <= 1.1, lambda x, y: y % 4 < 2),
    "tent": (lambda u, v: 2 * abs(u) <= v + 1.1, lambda x, y: x % 4 < 2),
}


class Thing(NamedTuple):
    colour: str
    kind: str
    box: tuple[int, int, int, int]  # inclusive pixels


def relation(a: Thing, b: Thing) -> str | None:
    """Where `a` is, seen from `b`, along the axis on which they are furthest apart. None if they are too close."""
    gaps = {
        "to the left of": b.box[0] - a.box[2],
        "to the right of": a.box[0] - b.box[2],
        "above": b.box[1] - a.box[3],
        "below": a.box[1] - b.box[3],
    }
    words = max(gaps, key=gaps.__getitem__)
    return words if gaps[words] > 2 else None


def arrange(rng: random.Random) -> list[Thing]:
    """Two or three things that do not touch, each of another colour and kind."""
    count = rng.choice([2, 3])
    names = list(zip(rng.sample(list(COLOURS), count), rng.sample(list(KINDS), count), strict=True))
    while True:
        things = []
        for colour, kind in names:
            side = rng.randint(26, 44)
            x, y = rng.randint(0, SIZE - side), rng.randint(0, SIZE - side)
            things.append(Thing(colour, kind, (x, y, x + side - 1, y + side - 1)))
        if all(relation(a, b) for a, b in permutations(things, 2)):
            return things


def draw(things: list[Thing]) -> Image.Image:
    pixels = np.full((SIZE, SIZE, 3), 240, np.uint8)
    for colour, kind, (x1, y1, x2, y2) in things:
        outline, weave = KINDS[kind]
        y, x = np.mgrid[y1 : y2 + 1, x1 : x2 + 1]
        inside = outline((2 * x - x1 - x2) / (x2 - x1 + 1), (2 * y - y1 - y2) / (y2 - y1 + 1))
        paint = np.where(weave(x, y)[..., None], (np.array(COLOURS[colour]) + 255) // 2, COLOURS[colour])
        pixels[y[inside], x[inside]] = paint[inside]
    return Image.fromarray(pixels)


def describe(things: list[Thing], rng: random.Random) -> list[str]:
    """Five captions in Entities' markup, such as "[a red ball] is above [a blue tent]"."""
    phrases = {thing: f"[/EN#{n}/other a {thing.colour} {thing.kind}]" for n, thing in enumerate(things, 1)}
    captions = []
    for _ in range(5):
        a, b = rng.sample(things, 2)
        captions.append(f"{phrases[a]} is {relation(a, b)} {phrases[b]}")
    return captions


def _annotation(things: list[Thing]) -> str:
    xml = f"<annotation><size><width>{SIZE}</width><height>{SIZE}</height></size>"
    for n, thing in enumerate(things, 1):
        x1, y1, x2, y2 = (edge + 1 for edge in thing.box)
        edges = f"<xmin>{x1}</xmin><ymin>{y1}</ymin><xmax>{x2}</xmax><ymax>{y2}</ymax>"
        xml += f"<object><name>{n}</name><bndbox>{edges}</bndbox></object>"
    return xml + "</annotation>"


def generate_scenes(folder: Path, train: int = 2000, val: int = 200, test: int = 300, seed: int = 0) -> Path:
    """Writes a data set to `folder`, which must be new or empty. It appears whole or not at all."""
    folder = Path(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "scenes")
        for name in ("images", "Sentences", "Annotations"):
            (draft / name).mkdir(parents=True)
        for split, count in {"train": train, "val": val, "test": test}.items():
            ids = [f"{split}-{n:05}" for n in range(count)]
            (draft / f"{split}.txt").write_text("\n".join(ids))
            for id in ids:
                rng = random.Random(f"{seed} {id}")
                things = arrange(rng)
                draw(things).save(draft / "images" / f"{id}.png")
                (draft / "Sentences" / f"{id}.txt").write_text("\n".join(describe(things, rng)))
                (draft / "Annotations" / f"{id}.xml").write_text(_annotation(things))
        (draft / "scenes_class_name.txt").write_text("\n".join(KINDS))
        return draft.rename(folder)
