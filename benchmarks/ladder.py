"""From `top-down` to `aligned`, a change a row; and CIDEr against F1 as the bonus grows."""

import copy
from pathlib import Path

import typer

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.records import Dataset
from wsgic_lib.metrics.captions import cider
from wsgic_lib.metrics.evaluation import class_words
from wsgic_lib.metrics.grounding import f1_scores
from wsgic_lib.metrics.wording import wording

BONUSES = (0, 0.25, 0.5, 0.75, 1.25, 2, 3)
BATCH = 50


def measure(writer: wsgic.Captioner, pointer: wsgic.Captioner, dataset: Dataset, split: str) -> dict[str, float]:
    """One model's captions with another's boxes."""
    records, references, classes = dataset.records(split), dataset.references(split), dataset.classes()
    seen, pointed = (cached_features(m.backbone, [r.image for r in records]) for m in (writer, pointer))
    results = []
    for start in range(0, len(records), BATCH):
        part = slice(start, start + BATCH)
        texts = [[text] for text in writer.write(seen[part])]
        results += [r for (r,) in pointer.ground_features(pointed[part], [r.size for r in references[part]], texts)]
    f1 = f1_scores(
        references, {r.id: class_words(result, classes) for r, result in zip(references, results, strict=True)}
    )
    texts, truths = [result.text for result in results], [r.captions for r in records]
    return {
        "cider": cider(texts, truths),
        "f1_all": f1["f1_all"],
        "f1_loc": f1["f1_loc"],
        **wording(texts, truths, classes),
    }


def changed(model: wsgic.Captioner, **settings: float) -> wsgic.Captioner:
    other = copy.copy(model)
    other.settings = model.settings.model_copy(update=settings)
    return other


def main(data: Path, split: str = "val") -> None:
    dataset, top_down, aligned = wsgic.open_dataset(data), wsgic.load("top-down"), wsgic.load("aligned")
    greedy = aligned.with_search(beam=1, bonus=0)
    untold = copy.copy(greedy)
    untold.network = copy.deepcopy(greedy.network)
    untold.network.settings = greedy.settings.model_copy(update={"agreement": 0.5})
    one_cut = changed(aligned, size_slope=0, centre_pull=0, peak_pull=0, phrase_margin=1)
    clips_vote = changed(one_cut, learned_vote=0, smoothing=1e-3)
    steps = {
        "`top-down`": (top_down, top_down),
        "Maps: CLIP's vote for the phrase": (top_down, clips_vote),
        "Backbone: our writer, on CLIP and DINOv2": (untold, clips_vote),
        "Writer: asked for a typical caption": (greedy, clips_vote),
        "Maps: smoothed along DINOv2": (greedy, changed(one_cut, learned_vote=0)),
        "Maps: the aligner's vote": (greedy, one_cut),
        "Maps: the four small rules": (greedy, aligned),
        "Search: a beam": (aligned.with_search(bonus=0), aligned),
        "Search: the bonus and its fines, which give `aligned`": (aligned, aligned),
    }
    ladder = {name: measure(*models, dataset, split) for name, models in steps.items()}
    curve = {bonus: measure(aligned.with_search(bonus=bonus), aligned, dataset, split) for bonus in BONUSES}
    facts = {"split": split, "photos": len(dataset.ids(split)), "seed": aligned.recipe.seed}
    record("ladder", facts | {"ladder": ladder, "curve": curve})


if __name__ == "__main__":
    typer.run(main)
