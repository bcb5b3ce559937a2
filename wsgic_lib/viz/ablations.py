"""The top-down model's recorded experiments as Markdown, for both the chapters and the results page."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from wsgic_lib.metrics.report import figure, table

Row = tuple[str, str, str]  # its name, our recipe, and the paper's CIDEr and F1_loc
TABLES: dict[str, list[Row]] = {
    "II": [
        ("GM", "table2-gm", "62.1 / 14.1"),
        ("GM + [CLS]", "table2-gm-cls", "62.3 / 15.0"),
        ("GM + both tokens", "table2-gm-tokens", "63.9 / 15.5"),
        ("RGM", "table2-rgm", "63.8 / 18.7"),
        ("RGM + [CLS]", "table2-rgm-cls", "63.9 / 18.9"),
        ("RGM + both tokens", "table2-rgm-tokens", "64.1 / 19.9"),
    ],
    "III": [
        ("DeiT", "table3-deit", "63.8 / 18.7"),
        ("ViT", "table3-vit", "63.2 / 14.7"),
        ("Swin", "table3-swin", "66.0 / 10.3"),
    ],
    "IV": [
        ("One head", "table4-heads-1", "61.2 / 17.7"),
        ("Four heads", "table4-heads-4", "65.4 / 18.9"),
        ("Eight heads", "table4-heads-8", "64.1 / 19.9"),
        ("Twelve heads", "table4-heads-12", "64.1 / 18.6"),
    ],
    "V": [
        ("One layer", "table4-heads-8", "64.8 / 17.5"),
        ("Two layers", "table5-layers-2", "65.4 / 17.3"),
        ("Three layers", "table5-layers-3", "64.1 / 19.9"),
    ],
    "VI": [
        ("Transformer decoder", "table6-transformer", "50.7 / 8.7"),
        ("Plain LSTM", "table6-lstm", "45.6 / 9.1"),
        ("DeiT + GM", "table6-gm", "62.1 / 14.1"),
        ("Detector + GM (box-supervised)", "table6-detector", "61.1 / 15.6"),
        ("RGM", "table3-deit", "63.8 / 18.7"),
        ("RGM + both tokens", "table4-heads-8", "64.1 / 19.9"),
    ],
    "VII-VIII": [
        ("Plain LSTM", "table7-lstm", "101.4 / 6.7"),
        ("Detector + GM (box-supervised)", "table7-detector", "116.2 / 8.1"),
        ("RGM + [CLS]", "table7-cls", "116.7 / 9.8"),
        ("RGM + both tokens", "table7-tokens", "117.7 / 11.5"),
        ("The same, self-critical", "table8-rl", "126.2 / none"),
        ("The same, on Swin", "table8-swin", "121.3 / none"),
    ],
}
SCORES = {"bleu_4": "BLEU-4", "cider": "CIDEr", "f1_all": "F1_all", "f1_loc": "F1_loc", "phrase_accuracy": "Given"}
WORDING = {"length": "Words", "ends_in_a_or_with": '"a", "with"', "unfinished": "Unfinished"}


def over_seeds(runs: Sequence[Mapping[str, float]], key: str) -> float | str:
    values = [run[key] for run in runs]
    return figure(fmean(values), stdev(values) if len(values) > 1 else None)


def ablation_table(results: Mapping[str, Any], number: str) -> str:
    """± is the standard deviation over three seeds. A row with none is one seed."""
    rows: list[list[object]] = []
    for name, recipe, theirs in TABLES[number]:
        rows.append([name, *(over_seeds(results["runs"][recipe], key) for key in SCORES), theirs])
    central = {"II": "table2-rgm", "VII-VIII": "table7-tokens"}.get(number, "table3-deit")
    boxes = [over_seeds(results["runs"][central], f"central_{key}") for key in ("f1_all", "f1_loc")]
    rows.append(["Central 80% as the box", "", "", *boxes, results["runs"][central][0]["central_phrase_accuracy"], ""])
    return table([f"Table {number}", *SCORES.values(), "Paper"], rows)


def scores_table(models: Mapping[str, Mapping[str, float]], wording: bool = False) -> str:
    columns = SCORES | WORDING if wording else SCORES
    return table(["Model", *columns.values()], [[name, *(row[key] for key in columns)] for name, row in models.items()])


def self_critical_table(results: Mapping[str, Any]) -> str:
    return scores_table(
        {"`top-down`": results["shipped"]["before"], "Self-critical": results["shipped"]["after"]}, True
    )


def end_token_table(results: Mapping[str, Any]) -> str:
    names = {"before": "Cross-entropy alone", "with-end": "The end counts", "without-end": "The end does not count"}
    return scores_table({label: results["small"][name] for name, label in names.items()}, True)
