"""Self-critical training of the shipped top-down model, what the end token is worth, and a check of the reward."""

from pathlib import Path

import typer
from pycocoevalcap.cider.cider import Cider

import wsgic_lib as wsgic
from benchmarks.ablations import scored, summary
from benchmarks.record import record
from wsgic_lib.data.records import Dataset
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import END, PAD, Vocabulary
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.cider import CiderD
from wsgic_lib.training.runs import read_history

SMALL = {"epochs": 1, "learning_rate": 0.001}


def reward(dataset: Dataset) -> dict[str, str]:
    """One caption of each validation photo against its others. Both count frequencies over these same photos."""
    texts = [[words(text) for text in dataset.captions(id)] for id in dataset.ids("val")]
    vocabulary = Vocabulary.build((text for photo in texts for text in photo), 1)
    ids = [[vocabulary.encode(text) for text in photo] for photo in texts]
    cider = CiderD([photo[1:] for photo in ids])
    ours = []
    for n in range(0, len(ids), 24):
        x = pad_captions(ids[n : n + 24])
        ours += cider(*x.masked_fill(x == END, PAD).tensor_split([1], 1))[:, 0].tolist()
    joined = [[" ".join(text) for text in photo] for photo in texts]
    theirs = Cider().compute_score(
        *({n: photo[part] for n, photo in enumerate(joined)} for part in (slice(1, None), slice(1)))
    )[1]
    return {"largest_difference": f"{abs(theirs - ours).max():.0e}"}


def main(data: Path, runs: Path = Path("runs")) -> None:
    """RUNS must hold table2-rgm-tokens-0, which benchmarks.ablations trains."""
    small = {"before": summary(wsgic.evaluate(wsgic.load(runs / "table2-rgm-tokens-0"), data, "val", meteor=False))}
    for name, counted in {"with-end": True, "without-end": False}.items():
        settings = SMALL | {"start": runs / "table2-rgm-tokens-0", "self_critical.end_token": counted}
        small[name] = scored("self-critical", data, runs / name, "val", settings)
    shipped = {
        "before": summary(wsgic.evaluate(wsgic.load("top-down"), data, meteor=False)),
        "after": scored("self-critical", data, runs / "self-critical", "test", {}),
    }
    results = {"seed": 0, "shipped": shipped, "history": read_history(runs / "self-critical"), "small": small}
    record("self-critical", results | {"reward": reward(wsgic.open_dataset(data))})


if __name__ == "__main__":
    typer.run(main)
