"""The models and recipes that come with the library. Free of torch, so that a wrong name is refused at once."""

from pathlib import Path

from wsgic_lib.errors import InputError

DEFAULT_MODEL = "aligned"
PRETRAINED = Path(__file__).parent / "pretrained"
RECIPES = Path(__file__).parent / "training" / "recipes"


def model_names() -> list[str]:
    return sorted(path.parent.name for path in PRETRAINED.glob("*/config.json"))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def model_folder(name: str | Path | None) -> Path:
    """A run's folder if there is one of that name, else the shipped model. None is the shipped default."""
    if name is None:
        return PRETRAINED / DEFAULT_MODEL
    if ((folder := Path(name).expanduser()) / "config.json").is_file():
        return folder
    if name in model_names():
        return PRETRAINED / name
    choices = ", ".join(model_names())
    raise InputError(f"unknown model {str(name)!r}: choose from {choices}, or give a run's folder with a config.json")


def recipe_file(name: str | Path) -> Path:
    if name in recipe_names():
        return RECIPES / f"{name}.yaml"
    if not Path(name).is_file():
        raise InputError(f"unknown recipe {str(name)!r}: choose from {', '.join(recipe_names())}, or give a YAML file")
    return Path(name)
