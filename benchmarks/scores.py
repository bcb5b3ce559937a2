"""Records what `wsgic evaluate` gives for a shipped model."""

from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.record import record


def main(name: str, data: Path, split: str = "test") -> None:
    model = wsgic.load(name)
    record(f"{name}-{data.name}-{split}", {"seed": model.recipe.seed, **wsgic.evaluate(model, data, split)})


if __name__ == "__main__":
    typer.run(main)
