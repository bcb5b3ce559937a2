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
BOXES = {"model": "The model's", "whole_image": "Whole image", "central": "Central 80%", "perfect": "Perfect"}


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text goes to the left, and numbers to the right with one decimal."""
    cells = [list(header), *([f"{x:.1f}" if isinstance(x, float) else str(x) for x in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    sides = ["<" if isinstance(x, str) else ">" for x in rows[0]]
    cells.insert(1, ["-" * (width - 1) + ("-" if side == "<" else ":") for width, side in zip(widths, sides, strict=True)])
    lines = (" | ".join(f"{x:{side}{w}}" for x, side, w in zip(row, sides, widths, strict=True)) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


def grounding_table(scores: Mapping[str, Any]) -> str:
    rows = [[name, *(scores["grounding"][key][column] for column in GROUNDING_SCORES)] for key, name in BOXES.items()]
    return table(["Boxes", *GROUNDING_SCORES.values()], rows)


def report(scores: Mapping[str, Any]) -> str:
    found = {name: scores["captions"][key] for key, name in CAPTION_SCORES.items() if key in scores["captions"]}
    if scores["relation_map"] is not None:
        found["Relation mAP"] = scores["relation_map"]
    parts = [table(list(found), [list(found.values())]), grounding_table(scores)]
    parts += [f"{CAPTION_SCORES[key]} is missing: {why}." for key, why in scores["missing"].items()]
    return "\n\n".join(parts)
