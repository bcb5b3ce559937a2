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


def model_folder(name: str | Path) -> Path:
    """A string that is a shipped model's name means that model; anything else is a run's folder."""
    if name in model_names():
        return PRETRAINED / name
    folder = Path(name).expanduser()
    if not (folder / "config.json").is_file():
        choices = ", ".join(model_names())
        raise InputError(
            f"unknown model {str(name)!r}: choose from {choices}, or give a run's folder with a config.json"
        )
    return folder


def recipe_file(name: str | Path) -> Path:
    if name in recipe_names():
        return RECIPES / f"{name}.yaml"
    if not Path(name).is_file():
        raise InputError(f"unknown recipe {str(name)!r}: choose from {', '.join(recipe_names())}, or give a YAML file")
    return Path(name)
