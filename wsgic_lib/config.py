"""What a model's folder holds. Nothing in it is ever unpickled.

`config.json` has the format's version, the recipe, the vocabulary and the labels. `weights.safetensors` has the
trained part, in half precision.
"""

import json
from pathlib import Path

from pydantic import ValidationError

from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import atomic, read_text
from wsgic_lib.settings import Settings
from wsgic_lib.training.recipe import Recipe

FORMAT = 2  # 1 lacks some settings, whose defaults are what it did
CONFIG, WEIGHTS = "config.json", "weights.safetensors"


class Config(Settings):
    format: int = FORMAT
    recipe: Recipe
    data: str  # a digest of the training captions and photos, so that a run resumes only on the same ones
    vocabulary: tuple[str, ...]
    labels: tuple[str, ...]  # what is predicted of the whole photo: `top-down`'s relations, or the others' nouns
    parts: tuple[str, ...] = ()  # the names of the user's own `Parts` that it was trained with

    @classmethod
    def read(cls, folder: Path) -> "Config":
        path = folder / CONFIG
        try:
            stored = json.loads(read_text(path))
            if isinstance(stored, dict) and stored.get("format", FORMAT) not in range(1, FORMAT + 1):
                raise InputError(
                    f"{path}: has format {stored['format']}, newer than this release's {FORMAT}: upgrade it"
                )
            return cls.model_validate(stored)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}: not JSON ({error})") from None
        except ValidationError as error:
            raise InputError(f"{path}: not a model's settings ({first_problem(error)})") from None

    def write(self, folder: Path) -> None:
        with atomic(folder / CONFIG) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")
