"""Are a few hundred photos enough? `top-down` has seen no COCO photo, and gets 300 of them."""

from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.ablations import scored, summary
from benchmarks.record import record

FEW = {"train_photos": 300}


def main(data: Path, runs: Path = Path("runs")) -> None:
    results = {
        "`top-down`, as shipped": summary(wsgic.evaluate(wsgic.load("top-down"), data, meteor=False)),
        "Its recipe, from scratch": scored("flickr8k", data, runs / "from-scratch", "test", FEW | {"min_count": 2}),
        "`top-down`, fine-tuned": scored("fine-tune", data, runs / "fine-tuned", "test", FEW | {"start": "top-down"}),
    }
    record(
        "fine-tune",
        {"seed": 0, "split": "test", "photos": len(wsgic.open_dataset(data).ids("test")), "models": results},
    )


if __name__ == "__main__":
    typer.run(main)
