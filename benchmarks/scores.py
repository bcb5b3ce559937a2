"""Records what `wsgic evaluate` gives for a shipped model."""

from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.record import record


def main(name: str, data: Path, split: str = "test", greedy: bool = False) -> None:
    model = wsgic.load(name).with_search(beam=1, bonus=0) if greedy else wsgic.load(name)
    scores = wsgic.evaluate(model, data, split, intervals=True)
    record(f"{name}{'-greedy' * greedy}-{data.name}-{split}", {"seed": model.recipe.seed, **scores})


if __name__ == "__main__":
    typer.run(main)
