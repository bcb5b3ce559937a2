"""A model's answers, as the official evaluators read them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wsgic_lib.errors import InputError
from wsgic_lib.files import atomic
from wsgic_lib.metrics.grounding import Prediction

NAMES = ("captions.json", "grounding.json", "grounding-given.json")
NOWHERE = (-2, -2, -1, -1)  # every word needs a box. This one is off the photo, so a word that had none is a miss
Answers = Mapping[str, tuple[str, Sequence[Prediction], Sequence[Sequence[Prediction]]]]  # caption, its words, given


def submission_files(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    if taken := [name for name in NAMES if (folder / name).exists()]:
        raise InputError(f"{folder}: already holds {taken[0]}; choose another folder")
    return [folder / name for name in NAMES]


def _entry(said: Sequence[Prediction]) -> dict[str, Any]:
    return {
        "clss": [p.label for p in said],
        "idx_in_sent": [p.position for p in said],
        "bbox": [list(map(float, p.box or NOWHERE)) for p in said],
    }


def write_submission(files: Sequence[Path], answers: Answers, backbone: str) -> None:
    """COCO's format for captions; Zhou et al.'s for the boxes of written captions, and of the reference ones."""
    external = {"external_data": {"used": True, "details": f"Frozen pretrained backbone: {backbone}"}}
    numeric = all(id.isdecimal() and str(int(id)) == id for id in answers)
    contents = [
        [{"image_id": int(id) if numeric else id, "caption": text} for id, (text, _, _) in answers.items()],
        {"results": {id: [_entry(said)] for id, (_, said, _) in answers.items()}, "eval_mode": "gen"} | external,
        {"results": {id: list(map(_entry, given)) for id, (_, _, given) in answers.items()}, "eval_mode": "GT"}
        | external,
    ]
    for path, content in zip(files, contents, strict=True):
        with atomic(path) as draft:
            draft.write_text(json.dumps(content))
