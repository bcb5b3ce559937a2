"""PAGNet's recorded results, and the three models' together, as Markdown, for the chapters and the results page."""

from collections.abc import Mapping
from typing import Any

from wsgic_lib.metrics.mistakes import KINDS
from wsgic_lib.metrics.report import TRIVIAL, figure, table

VARIANTS = {
    "pagnet": "PAGNet†",
    "no-update": "PAGNet-1†: no attention update",
    "no-mil": "PAGNet-2†: no MIL",
    "literal": "The reward as printed, and no teacher",
}
THEIRS = {"pagnet": (57.5, 40.7), "no-update": (49.6, 30.4), "no-mil": (54.3, 34.9)}  # CIDEr, mAP: Tables 2 and 3
TAUGHT = "† `aligned` supplied the reward, and the targets of Module I's maps."


def agent_table(results: Mapping[str, Any]) -> str:
    return table(["Agent", "Final box right"], list(results["right"].items()))


def rewards_table(results: Mapping[str, Any]) -> str:
    rows = [
        [name, row["right"], row["median_area"], row["best_above_0.8"], f"{row['median_at_truth']:.2f}"]
        for name, row in results["rewards"].items()
    ]
    header = ["Similarity τ", "Best window right", "Its median area", "Its τ is above 0.8", "Median τ of the true box"]
    whole, area = results["whole_image"], results["true_area"]
    return (
        f"{table(header, rows)}\n\nThe whole image is right for {whole:.1f}%. The median true box covers {area:.1f}%."
    )


def captions_table(results: Mapping[str, Any]) -> str:
    rows = []
    for name, (theirs, _) in THEIRS.items():
        scores, spreads = (results["variants"][name][part] for part in ("captions", "intervals"))
        rows.append([VARIANTS[name], scores["bleu_4"], figure(scores["cider"], spreads["cider"]), theirs])
    return f"{table(['Model', 'BLEU-4', 'CIDEr', 'CIDEr in the paper'], rows)}\n\n{TAUGHT}"


def boxes_table(results: Mapping[str, Any]) -> str:
    rows = []
    for name, label in VARIANTS.items():
        scores = results["variants"][name]
        own, start = (scores["grounding"][boxes]["phrase_accuracy"] for boxes in ("model", "start"))
        readings = [scores["entity_ap"][reading]["mAP"] for reading in ("final_box", "any_window")]
        theirs = THEIRS[name][1] if name in THEIRS else ""
        rows.append([label, start, figure(own, scores["intervals"]["phrase_accuracy"]), *readings, theirs])
    full = results["variants"]["pagnet"]
    for boxes, label in TRIVIAL.items():  # on the full model's words
        rows.append([label, "", full["grounding"][boxes]["phrase_accuracy"], full["entity_ap"][boxes]["mAP"], "", ""])
    header = [
        "Model",
        "Given: start window",
        "Given: final box",
        "mAP: final box",
        "mAP: any window",
        "mAP in the paper",
    ]
    return f"{table(header, rows)}\n\n{TAUGHT}"


def gender_table(results: Mapping[str, Any]) -> str:
    """Percentages of photos. A photo's group is the gendered words that its five human captions use."""
    rows = []
    for name, model in results["models"].items():
        shares = [
            100 * model["gender"][group].get(said, 0) / sum(model["gender"][group].values())
            for group, said in [("female", "male"), ("male", "female"), ("neither", "male"), ("neither", "female")]
        ]
        rows.append([f"`{name}`", *shares])
    female, male, neither = (sum(model["gender"][group].values()) for group in ("female", "male", "neither"))
    header = [f"Female → male ({female})", f"Male → female ({male})"]
    return table(["Model", *header, f"None → male ({neither})", "None → female"], rows)


def mistakes_table(results: Mapping[str, Any]) -> str:
    rows = []
    for name, model in results["models"].items():
        total = sum(model["written"].values())
        rows.append([f"`{name}`", total, *(100 * model["written"].get(kind, 0) / total for kind in KINDS)])
    return table(["Model", "Words", *map(str.capitalize, KINDS)], rows)
