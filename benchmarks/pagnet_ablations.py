"""Trains PAGNet's variants into a folder, or resumes those that are there, and scores them."""

from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.memory import peak_gigabytes
from benchmarks.record import record
from wsgic_lib.training.runs import read_history

VARIANTS = {
    "pagnet": ["pagnet"],
    "no-update": ["pagnet", "--set", "model.attention_update=false"],
    "no-mil": ["pagnet", "--set", "model.mil_weight=0"],
    "literal": ["pagnet-literal"],
}


def train(name: str, data: Path, runs: Path) -> float:
    """Returns the peak memory in gigabytes, over however many sittings the run took."""
    peak = peak_gigabytes("train", *VARIANTS[name], "--data", data, "--out", runs / name)
    path = runs / f"{name}-peak.txt"
    path.write_text(str(max(peak, float(path.read_text()) if path.exists() else 0)))
    return float(path.read_text())


def main(data: Path, runs: Path = Path("runs"), split: str = "test") -> None:
    results, dataset = {}, wsgic.open_dataset(data)
    for name in VARIANTS:
        peak, history = train(name, data, runs), read_history(runs / name)
        scores = wsgic.evaluate(wsgic.load(runs / name), dataset, split, intervals=True)
        results[name] = {"gigabytes": peak, "history": history, **scores}
    photos = len(dataset.ids(split))
    record("pagnet-ablations", {"seed": 0, "split": split, "photos": photos, "variants": results})


if __name__ == "__main__":
    typer.run(main)
