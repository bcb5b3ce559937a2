"""Trains the top-down paper's ablations into a folder, or resumes those that are there, and scores them.

With --only it does the runs whose names start so, and records nothing: several such processes can share the work.
"""

import json
from pathlib import Path
from typing import Any

import typer

import wsgic_lib as wsgic
from benchmarks.record import record

FLICKR, COCO = "flickr8k-entities", "coco-1k"
TABLE_II = [f"table2-{module}{tokens}" for module in ("gm", "rgm") for tokens in ("", "-cls", "-tokens")]
SUBSET = [f"table3-{name}" for name in ("deit", "vit", "swin")] + [f"table4-heads-{n}" for n in (1, 4, 8, 12)]
SUBSET += ["table5-layers-2", "table5-layers-3"]  # one layer is table4-heads-8
SUBSET += [f"table6-{name}" for name in ("transformer", "lstm", "gm", "detector")]
ON_COCO = [f"table7-{name}" for name in ("lstm", "detector", "cls", "tokens")] + ["table8-swin", "table8-rl"]
THREE_SEEDS = ("table2-gm", "table2-rgm", "table3-deit", "table4-heads-8", "table7-tokens")
WHERE = (
    dict.fromkeys(TABLE_II, (FLICKR, "test"))
    | dict.fromkeys(SUBSET, (FLICKR, "val"))
    | dict.fromkeys(ON_COCO, (COCO, "test"))
)


def summary(scores: dict[str, Any]) -> dict[str, float]:
    kept = {"photos": scores["photos"], **scores["captions"], **scores["grounding"]["model"], **scores["wording"]}
    trivial = {
        f"{boxes}_{key}": value
        for boxes in ("whole_image", "central")
        for key, value in scores["grounding"][boxes].items()
    }
    return {key: value for key, value in (kept | trivial).items() if "precision" not in key and "recall" not in key}


def scored(recipe: str, data: Path, out: Path, split: str, settings: dict[str, Any]) -> dict[str, float]:
    """A run is scored once: its figures are kept in its folder."""
    path = out / f"scores-{split}.json"
    if not path.exists():
        model = wsgic.train(recipe, data, out, settings)
        path.write_text(json.dumps(summary(wsgic.evaluate(model, data, split, meteor=False))))
    return json.loads(path.read_text())


def main(data: Path, runs: Path = Path("runs"), only: str = "") -> None:
    """DATA holds flickr8k-entities and coco-1k."""
    results: dict[str, list[dict[str, float]]] = {}
    for recipe, (folder, split) in WHERE.items():
        start = {"start": runs / "table7-tokens-0"} if recipe == "table8-rl" else {}
        for seed in range(3 if recipe in THREE_SEEDS else 1):
            if (name := f"{recipe}-{seed}").startswith(only):
                scores = scored(recipe, data / folder, runs / name, split, {"seed": seed} | start)
                results.setdefault(recipe, []).append(scores)
    if not only:
        record("ablations", {"runs": results})


if __name__ == "__main__":
    typer.run(main)
