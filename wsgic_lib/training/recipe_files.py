"""From YAML to a recipe. Later layers win: the model that it starts from, its base, the file, the user's changes."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wsgic_lib.catalogue import model_folder, recipe_file, recipe_names
from wsgic_lib.config import Config
from wsgic_lib.errors import InputError, first_problem
from wsgic_lib.files import read_yaml
from wsgic_lib.training.recipe import Recipe

SHAPELESS = ("family", "heads", "relation_heads", "cls_token")  # the weights would load, and mean something else
Values = dict[str, Any]


def _merge(old: Values, new: Values) -> Values:
    if new.get("family", family := old.get("family", "top-down")) != family:
        return new  # the old family's settings mean nothing to the new one
    both = [key for key, value in new.items() if isinstance(value, dict) and isinstance(old.get(key), dict)]
    return old | new | {key: _merge(old[key], new[key]) for key in both if new[key]}


def _read(path: Path, base: Any = None, above: tuple[Path, ...] = ()) -> Values:
    """A file's values, over those of its `base`."""
    if path.resolve() in above:
        raise InputError(f"{path}: is its own base")
    values = read_yaml(path)
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected settings, one on a line, as in 'epochs: 3'")
    own = values.pop("base", None)
    base = base or (own if own is None or own in recipe_names() else path.parent / str(own))
    return _merge(_read(recipe_file(str(base)), None, (*above, path.resolve())), values) if base else values


def _nested(name: object, settings: Mapping[str, Any]) -> Values:
    """{"model.heads": 4} as {"model": {"heads": 4}}."""
    values: Values = {}
    for key in sorted(settings, key=lambda key: key != "model.family"):
        *groups, last = key.split(".")
        if groups and not isinstance(Recipe().model_dump().get(groups[0]), dict):
            raise InputError(f"recipe {name}: {key}: there is no group of settings called {groups[0]!r}")
        values = _merge(values, reduce(lambda inner, group: {group: inner}, groups[::-1], {last: settings[key]}))
    return values


def load_recipe(name: str | Path, settings: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe or a YAML file, with changes such as `{"epochs": 3, "model.heads": 4}`."""
    changes = {key: str(value) if isinstance(value, Path) else value for key, value in (settings or {}).items()}
    values = _read(recipe_file(name), changes.pop("base", None))
    values = _merge(values, _nested(name, changes))
    if isinstance(start := values.get("start"), str):
        old = Config.read(model_folder(start)).recipe.model_dump(include={"backbone", "model", "search"})
        values = _merge(old, values)
        new = values["model"] if isinstance(values["model"], dict) else old["model"]  # else validation will complain
        if values["backbone"] != old["backbone"] or any(new.get(key) != old["model"].get(key) for key in SHAPELESS):
            raise InputError(
                f"recipe {name} with these settings describes another model than {start}; fine-tune starts from any"
            )
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise InputError(f"recipe {name}: {first_problem(error)}") from None
