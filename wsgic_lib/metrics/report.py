"""The output of `evaluate`, as Markdown that also reads well in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

CAPTION_SCORES = {
    "bleu_1": "BLEU-1",
    "bleu_4": "BLEU-4",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "spice": "SPICE",
}
GROUNDING_SCORES = {
    "f1_all": "F1_all",
    "f1_loc": "F1_loc",
    "phrase_accuracy": "Given: phrases",
    "accuracy": "Given: classes",
}
TRIVIAL = {"whole_image": "Whole image", "central": "Central 80%"}
BOXES = {"model": "The model's", "start": "Its start window", **TRIVIAL, "perfect": "Perfect"}
READINGS = {"final_box": "Final box", "any_window": "Any window", **TRIVIAL}


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text goes to the left, and numbers to the right with one decimal."""
    cells = [list(header), *([f"{x:.1f}" if isinstance(x, float) else str(x) for x in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    sides = ["<" if isinstance(x, str) and not x[:1].isdigit() else ">" for x in rows[0]]
    cells.insert(
        1, ["-" * (width - 1) + ("-" if side == "<" else ":") for width, side in zip(widths, sides, strict=True)]
    )
    lines = (" | ".join(f"{x:{side}{w}}" for x, side, w in zip(row, sides, widths, strict=True)) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


def figure(value: float, spread: float | None) -> float | str:
    return value if spread is None else f"{value:.1f} ± {spread:.1f}"


def grounding_table(scores: Mapping[str, Any]) -> str:
    rows = []
    for boxes in filter(scores["grounding"].__contains__, BOXES):
        name, spreads = BOXES[boxes], scores["intervals"] if boxes == "model" else {}
        rows.append([name, *(figure(scores["grounding"][boxes][key], spreads.get(key)) for key in GROUNDING_SCORES)])
    taught = f"\n\n`{scores['teacher']}` supplied this model's reward in training." if scores.get("teacher") else ""
    taught += "\n\nThis model is box-supervised: its regions are a detector's." * scores.get("box_supervised", False)
    return table(["Boxes", *GROUNDING_SCORES.values()], rows) + taught


def types_table(readings: Mapping[str, Mapping[str, float]]) -> str:
    rows = [[kind, *(column[kind] for column in readings.values())] for kind in readings["final_box"]]
    return table(["AP", *(READINGS[reading] for reading in readings)], rows)


def ladder_table(steps: Mapping[str, Mapping[str, float]], first: str = "Change") -> str:
    columns = {
        "cider": "CIDEr",
        "f1_all": "F1_all",
        "f1_loc": "F1_loc",
        "length": "Words",
        "unmentioned": "Unmentioned",
    }
    return table([first, *columns.values()], [[name, *(row[key] for key in columns)] for name, row in steps.items()])


def report(scores: Mapping[str, Any]) -> str:
    captions, spreads, words = scores["captions"], scores["intervals"], scores["wording"]
    found = {name: figure(captions[key], spreads.get(key)) for key, name in CAPTION_SCORES.items() if key in captions}
    if scores["relation_map"] is not None:
        found["Relation mAP"] = scores["relation_map"]
    parts = [table(list(found), [list(found.values())])] + ([grounding_table(scores)] if scores["grounding"] else [])
    parts += [types_table(scores["entity_ap"])] if scores.get("entity_ap") else []
    parts.append(
        f"Search: beam {scores['search']['beam']}, bonus {scores['search']['bonus']:g}. Captions have "
        f"{words['length']:.1f} words, and references {words['reference_length']:.1f}."
    )
    parts[-1] += f" No reference mentions {words['unmentioned']:.1f}% of the things named." * bool(scores["grounding"])
    parts += [f"{CAPTION_SCORES.get(key, key.title())} is missing: {why}." for key, why in scores["missing"].items()]
    if scores.get("left_out"):
        parts.append(f"The model was trained on {scores['left_out']} of this split's photos, which are left out.")
    return "\n\n".join(parts)
