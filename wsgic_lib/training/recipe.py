"""A recipe: every setting that a training run depends on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.backbone import BackboneSettings
from wsgic_lib.catalogue import recipe_file
from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import read_text
from wsgic_lib.pagnet.settings import PagnetSettings
from wsgic_lib.search import Search
from wsgic_lib.settings import Settings
from wsgic_lib.topdown.settings import TopDownSettings


class Recipe(Settings):
    backbone: BackboneSettings = BackboneSettings()
    model: Annotated[TopDownSettings | PagnetSettings | AlignedSettings, Field(discriminator="family")] = (
        TopDownSettings()
    )
    search: Search = Search()  # the model's default; training and validation do not depend on it
    seed: int = Field(default=0, ge=0, lt=2**32)
    # Text
    min_count: PositiveInt = 5  # rarer words become <unk>
    max_words: PositiveInt = 16  # longer captions are cut, for training only
    # AdamW. The rate climbs for the first twentieth of the steps, then falls to zero along a cosine.
    epochs: PositiveInt = 20
    batch_photos: PositiveInt = 10  # each with all of its captions
    learning_rate: PositiveFloat = 5e-4
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat = 5.0

    @field_validator("model", mode="before")
    @classmethod
    def _top_down_by_default(cls, model: Any) -> Any:
        return {"family": "top-down"} | model if isinstance(model, dict) else model

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.search.bonus and self.model.family == "top-down":
            raise ValueError("only aligned and pagnet models have a bonus, and this one is top-down")
        return self


def load_recipe(name: str | Path, settings: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe or a YAML file, with changes such as `{"epochs": 3, "model.heads": 4}`."""
    path = recipe_file(name)
    try:
        values = Recipe.model_validate(yaml.safe_load(read_text(path))).model_dump()
        if settings and settings.get("model.family", values["model"]["family"]) != values["model"]["family"]:
            values["model"] = {}  # the old family's settings mean nothing to the new one
        for key, value in (settings or {}).items():
            *groups, last = key.split(".")
            target = values
            for group in groups:
                if not isinstance(target := target.get(group), dict):  # type: ignore[assignment]
                    raise InputError(f"recipe {name}: {key}: there is no group of settings called {group!r}")
            target[last] = value
        return Recipe.model_validate(values)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not YAML ({' '.join(str(error).split())})") from None
    except ValidationError as error:
        raise InputError(f"recipe {name}: {first_problem(error)}") from None
