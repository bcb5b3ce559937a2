"""Assignments are nbgrader source notebooks. Releasing one takes its solutions and hidden tests out."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, ValidationError

from wsgic_lib.errors import InputError
from wsgic_lib.files import atomic, read_text

OURS = Path(__file__).with_name("assignments")
MAX_BYTES = 100 * 10**6


def read_notebook(path: Path) -> NotebookNode:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name}: larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(read_text(path)), 4)
        for cell in notebook.cells:
            if not (
                isinstance(cell.source, str) and isinstance(cell.cell_type, str) and isinstance(cell_id(cell), str)
            ):
                raise TypeError
    except Exception:  # nbformat raises whatever a malformed field leads to
        raise InputError(f"{path.name}: not a notebook") from None
    return notebook


def cell_id(cell: NotebookNode) -> str:
    """nbgrader's name for it, or an empty one."""
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")


def sources(folder: str | Path | None = None) -> dict[str, Path]:
    """Each assignment's source notebook, by name."""
    folder = Path(folder or OURS).expanduser()
    if not (found := {path.stem: path for path in sorted(folder.glob("[!.]*.ipynb"))}):
        raise InputError(f"{folder}: holds no notebook")
    return found


def read_source(name: str, folder: str | Path | None = None) -> NotebookNode:
    if name not in (known := sources(folder)):
        raise InputError(f"unknown assignment {name!r}: choose from {', '.join(known)}")
    notebook = read_notebook(known[name])
    try:
        MetadataValidator().validate_nb(notebook)
    except (ValidationError, KeyError, nbformat.reader.NotJSONError) as error:
        raise InputError(f"{known[name]}: its nbgrader metadata is wrong ({str(error).splitlines()[0]})") from None
    return notebook


def for_students(name: str, folder: str | Path | None = None) -> NotebookNode:
    notebook, steps = read_source(name, folder), ("LockCells", "ClearSolutions", "ClearHiddenTests", "ClearOutput")
    try:
        for step in steps:
            notebook, _ = getattr(preprocessors, step)().preprocess(notebook, {})
    except RuntimeError as error:
        raise InputError(f"assignment {name}: {error}") from None
    return notebook


def release(name: str | None = None, out: str | Path = ".", source: str | Path | None = None) -> list[Path]:
    """Writes one assignment, or all of them. A file that differs from its release is left alone, and is an error."""
    folder = Path(out).expanduser()
    texts = {
        folder / f"{each}.ipynb": nbformat.writes(for_students(each, source)) + "\n"
        for each in ([name] if name else sources(source))
    }
    folder.mkdir(parents=True, exist_ok=True)
    edited = [path for path, text in texts.items() if path.exists() and path.read_bytes() != text.encode()]
    for path, text in texts.items():
        if not path.exists():
            with atomic(path) as draft:
                draft.write_bytes(text.encode())
    if edited:
        raise InputError(f"left alone, as they have been edited: {', '.join(map(str, edited))}. Any others are written")
    return list(texts)
