"""The `wsgic` command. Each command imports what it needs, so that help and mistakes are answered at once."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, cast

import typer
from typer import Argument, Option

from wsgic_lib.catalogue import DEFAULT_MODEL, model_folder, model_names, recipe_file, recipe_names
from wsgic_lib.errors import InputError

if TYPE_CHECKING:
    from wsgic_lib.captioner import Captioner
    from wsgic_lib.result import GroundedCaption

app = typer.Typer(
    help="Caption photos and box each thing named, with models that never saw a box.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

data_app = typer.Typer(help="Fetch or check a data set.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(data_app, name="data")
assignment_app = typer.Typer(help="Set and mark coursework.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(assignment_app, name="assignment")

_MODELS = f"{', '.join(model_names())}, or a run's folder. Default: {DEFAULT_MODEL}."
Model = Annotated[str | None, Option("--model", metavar="M", help=_MODELS)]
Data = Annotated[str, Option("--data", metavar="DIR", help='A data set\'s folder, or "scenes".')]
Beam = Annotated[
    int | None, Option(min=1, max=64, help="Captions kept at each step; 1 is greedy. Default: the model's.")
]
Bonus = Annotated[
    float | None, Option(min=0, max=10, help="aligned: for a noun; pagnet: a word. Default: the model's.")
]
Json = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
Source = Annotated[Path | None, Option("--source", metavar="DIR", help="Your own assignments, in place of ours.")]
Drawings = Annotated[
    Path | None, Option("--out", metavar="DIR", file_okay=False, help="Draw each result into this folder.")
]


def _complain(error: Exception) -> None:
    message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    typer.echo(f"error: {' '.join(message.splitlines())}", err=True)


def _load(name: str | None) -> "Captioner":
    folder = model_folder(name)
    gc.disable()  # loading makes a million objects that all stay: looking for garbage among them takes seconds
    try:
        from wsgic_lib.models import load

        return load(folder)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or triton reports its frozen objects as leaks


def _show(result: "GroundedCaption", as_json: bool, out: Path | None) -> None:
    if as_json:
        typer.echo(json.dumps(result.to_dict()))
    else:
        typer.echo(f"{result.image}\n  {' '.join(result.text.split())}")
        for word in result.words:
            typer.echo(f"    {word.word:<14} box {[round(x) for x in word.box]!s:<24} score {word.score:.2f}")
    if out:
        from wsgic_lib.viz.drawings import save_drawing

        typer.echo(f"  drawn in {save_drawing(result, out)}", err=True)


def _photos_at(path: Path, out: Path | None, skip: Callable[[Exception], None]) -> list[Path]:
    from wsgic_lib.data.photos import find_photos

    if not path.is_dir():
        return [path]
    photos = find_photos(path, skip)
    if out:
        from wsgic_lib.viz.drawings import is_drawing

        photos = [photo for photo in photos if not (photo.parent.resolve() == out.resolve() and is_drawing(photo))]
    if not photos and os.access(path, os.R_OK):
        skip(InputError(f"{path}: no photos in this folder"))
    return photos


@app.command()
def caption(
    paths: Annotated[list[Path] | None, Argument(help="Photos or folders. None: the samples.", readable=False)] = None,
    model: Model = None,
    as_json: Json = False,
    out: Drawings = None,
    beam: Beam = None,
    bonus: Bonus = None,
) -> None:
    """Write a caption for each photo, and box its words."""
    from wsgic_lib.data.samples import sample_photos

    captioner, failed = _load(model).with_search(beam, bonus), []

    def skip(error: Exception) -> None:
        failed.append(error)
        _complain(error)

    photos = [photo for path in paths or sample_photos() for photo in _photos_at(path, out, skip)]
    for result in captioner.caption_each(photos, skip):
        _show(result, as_json, out)
    raise typer.Exit(1 if failed else 0)


@app.command()
def ground(photo: Path, text: str, model: Model = None, as_json: Json = False, out: Drawings = None) -> None:
    """Box the words of a caption that you give."""
    _show(_load(model).ground(photo, text), as_json, out)


@app.command()
def relations(
    data: Data,
    top: Annotated[int, Option(min=1, help="How many labels to keep.")] = 72,
    split: Annotated[str, Option(help="train, val or test.")] = "train",
    as_json: Json = False,
) -> None:
    """List the most frequent relation labels, with their counts."""
    from wsgic_lib.data.datasets import open_dataset
    from wsgic_lib.text.relations import RelationLabels

    dataset = open_dataset(data)
    ids = dataset.ids(split)
    labels = RelationLabels.select(map(dataset.captions, ids), top)
    if as_json:
        typer.echo(json.dumps({"photos": len(ids), "coverage": labels.coverage, "relations": labels.counts}))
        return
    for label, count in labels.counts.items():
        typer.echo(f"{count:>7}  {label}")
    typer.echo(f"These {len(labels.counts)} labels cover {labels.coverage:.2f}% of {len(ids)} photos.")


@app.command()
def recipes() -> None:
    """List the recipes that come with the library."""
    for name in recipe_names():
        typer.echo(f"{name:<22}{recipe_file(name).read_text(encoding='utf-8').splitlines()[0].removeprefix('# ')}")


@app.command()
def train(
    recipe: Annotated[str, Argument(help="One that `wsgic recipes` lists, or a YAML file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder. A run that is there is resumed.")],
    data: Annotated[list[str] | None, Option(metavar="DIR", help="Repeat it for more; the first validates.")] = None,
    start: Annotated[str | None, Option(metavar="M", help="A shipped model or a run, to go on from.")] = None,
    changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="As in model.heads=4.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how much disk and memory it needs.")] = False,
) -> None:
    """Train a model, or resume a run."""
    import yaml

    recipe_file(recipe)
    if not data and not recipe.endswith("scenes"):
        raise InputError(f"recipe {recipe} needs --data DIR")
    settings = {"start": start} if start else {}
    for change in changes or []:
        try:
            key, value = change.split("=", 1)
            settings[key] = yaml.safe_load(value)
        except (ValueError, yaml.YAMLError):
            raise InputError(f"--set {change}: expected KEY=VALUE, as in model.heads=4") from None
    from wsgic_lib.training import budget, loop

    if dry_run:
        typer.echo(budget.estimate(recipe, tuple(data or ["scenes"]), out, settings))
        return
    loop.train(recipe, tuple(data or ["scenes"]), out, settings)
    if os.environ.get("RANK", "0") == "0":
        typer.echo(f"The model is in {out}; give that folder to --model.")


@app.command()
def evaluate(
    data: Data,
    split: Annotated[str, Option(help="train, val or test.")] = "test",
    model: Model = None,
    meteor: Annotated[bool, Option(help="Compute METEOR, which needs Java.")] = True,
    spice: Annotated[bool, Option(help="Compute SPICE, which needs Java and downloads CoreNLP.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add 95% bootstrap intervals.")] = False,
    submission: Annotated[Path | None, Option(metavar="DIR", help="Write the official submission files here.")] = None,
    beam: Beam = None,
    bonus: Bonus = None,
    as_json: Json = False,
) -> None:
    """Score captions and boxes, beside trivial and perfect boxes."""
    from wsgic_lib.data.datasets import open_dataset

    dataset, captioner = open_dataset(data), _load(model).with_search(beam, bonus)
    from wsgic_lib.metrics import evaluation, report

    scores = evaluation.evaluate(captioner, dataset, split, meteor, spice, intervals, submission=submission)
    title = f"{model or DEFAULT_MODEL} on {data}, {split} split, {scores['photos']} photos. Scores are percentages."
    typer.echo(json.dumps(scores) if as_json else f"{title}\n\n{report.report(scores)}")


@app.command()
def score(
    reference: Annotated[Path, Option(metavar="F", help="The annotations, in the official JSON format.")],
    submission: Annotated[Path, Option(metavar="F", help="The predictions, in the official JSON format.")],
    given: Annotated[bool, Option("--given", help="The boxes are for the reference captions.")] = False,
    as_json: Json = False,
) -> None:
    """Score a submission file as the official evaluator does."""
    from wsgic_lib.metrics.official import score_files

    scores = score_files(reference, submission, given)
    typer.echo(json.dumps(scores) if as_json else "\n".join(f"{key:<16}{value:6.2f}" for key, value in scores.items()))


@data_app.command()
def download(
    name: Annotated[str, Argument(help="flickr8k-entities, flickr30k-entities, coco, coco-1k or gallery.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="It goes into DIR/NAME. Default: $WSGIC_DATA.")] = None,
) -> None:
    """Fetch a public data set."""
    from wsgic_lib.data import download

    typer.echo(f"The data is in {download.download(name, out)}. {download.sources()[name].terms}")


@data_app.command()
def check(folder: Annotated[str, Argument(metavar="DIR")], as_json: Json = False) -> None:
    """Say what a folder holds, and what is wrong with it."""
    from dataclasses import asdict

    from wsgic_lib.data import check

    findings = check.check(folder)
    typer.echo(json.dumps(asdict(findings)) if as_json else findings)
    raise typer.Exit(1 if findings.problems else 0)


def _need_course() -> None:
    if not find_spec("nbgrader"):
        raise InputError('assignments need nbgrader: in a clone, run pip install ".[course]"')


@assignment_app.command()
def release(
    name: Annotated[str | None, Argument(help="scoring, relations, rgm, mdp or challenge. None: all.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="A notebook that was edited there is left alone.")] = Path(),
    source: Source = None,
) -> None:
    """Write notebooks for students, with no solutions or hidden tests."""
    _need_course()
    from wsgic_lib.exercises import coursework

    typer.echo("\n".join(map(str, coursework.release(name, out, source))))


@assignment_app.command()
def grade(
    name: str,
    submissions: Annotated[Path, Argument(help="A folder with a notebook, or a folder, for each student.")],
    out: Annotated[Path, Option(metavar="DIR", help="An empty folder, for marks.csv and feedback/.")],
    source: Source = None,
    seconds: Annotated[int, Option(min=1, help="How long a cell may run.")] = 30,
    gigabytes: Annotated[float, Option(min=1, help="How much memory a submission may take.")] = 3,
) -> None:
    """Mark submissions. This runs the students' code: see the book's page for instructors."""
    _need_course()
    from wsgic_lib.exercises import grading

    results = grading.grade(name, submissions, out, source, grading.Limits(seconds, gigabytes))
    noted = sum(bool(result.reasons) for result in results.values())
    typer.echo(f"The marks are in {out / grading.MARKS}. Submissions: {len(results)}; needing attention: {noted}.")


def main() -> NoReturn:
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # a name or a word that the terminal lacks
    try:
        app()
    except (InputError, OSError) as error:
        _complain(error)
    sys.exit(1)  # a command that ends well exits inside app()
