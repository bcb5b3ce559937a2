"""The models and recipes that come with the library. Free of torch, so that a wrong name is refused at once."""

from difflib import get_close_matches
from pathlib import Path

from wsgic_lib.errors import InputError

DEFAULT_MODEL = "aligned"
PRETRAINED = Path(__file__).parent / "pretrained"
RECIPES = Path(__file__).parent / "training" / "recipes"


def model_names() -> list[str]:
    return sorted(path.parent.name for path in PRETRAINED.glob("*/config.json"))


def _recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.rglob("*.yaml"), key=lambda path: (path.parent, path.stem))}


def recipe_names() -> list[str]:
    return list(_recipes())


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
        return _recipes()[str(name)]
    if not Path(name).is_file():
        close = ", ".join(
            dict.fromkeys([*get_close_matches(str(name), recipe_names()), "scenes", "flickr8k", "fine-tune"])
        )
        raise InputError(
            f"unknown recipe {str(name)!r}: choose from {close}, or give a YAML file; `wsgic recipes` lists all"
        )
    return Path(name)
