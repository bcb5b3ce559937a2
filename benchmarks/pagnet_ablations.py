"""Trains PAGNet's variants into a folder, or resumes those that are there, and scores them."""

from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.memory import peak_gigabytes
from benchmarks.record import record
from wsgic_lib.config import Config
from wsgic_lib.training.recipe_files import load_recipe

VARIANTS = {
    "pagnet": ("pagnet", {}),
    "no-update": ("pagnet", {"model.attention_update": False}),
    "no-mil": ("pagnet", {"model.mil_weight": 0}),
    "literal": ("pagnet-literal", {}),
}


def train(name: str, data: Path, runs: Path) -> float:
    """Returns the peak memory in gigabytes, which is written beside a run once it has finished."""
    (recipe, settings), path = VARIANTS[name], runs / f"{name}-peak.txt"
    if not (path.exists() and Config.read(runs / name).recipe == load_recipe(recipe, settings)):
        changes = [f"--set={key}={value}" for key, value in settings.items()]
        path.write_text(str(peak_gigabytes("train", recipe, *changes, "--data", data, "--out", runs / name)))
    return float(path.read_text())


def main(data: Path, runs: Path = Path("runs"), split: str = "test") -> None:
    results, dataset = {}, wsgic.open_dataset(data)
    for name in VARIANTS:
        peak = train(name, data, runs)
        scores = wsgic.evaluate(wsgic.load(runs / name), dataset, split, intervals=True)
        results[name] = {"gigabytes": peak, **scores}
    photos = len(dataset.ids(split))
    record("pagnet-ablations", {"seed": 0, "split": split, "photos": photos, "variants": results})


if __name__ == "__main__":
    typer.run(main)
