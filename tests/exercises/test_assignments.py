import csv
import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from wsgic_lib import InputError
from wsgic_lib.exercises.coursework import cell_id, for_students, read_source, release, sources
from wsgic_lib.exercises.grading import Assignment, grade
from wsgic_lib.exercises.runner import Limits

NAMES = list(sources())
LIBRARY = {  # an answer that is right, and is the library's work
    "scoring": ("iou", "from wsgic_lib.grounding.boxes import iou"),
    "relations": (
        "chunks",
        "from wsgic_lib.text.relations import relations_in\nchunks = lambda p: relations_in(' '.join(dict(p)))",
    ),
    "rgm": ("attend", "from wsgic_lib.topdown import rgm\ndef attend(u, keys):\n    return rgm.attend(u, keys)"),
    "mdp": ("mil", "from wsgic_lib.pagnet.mil import mil_loss"),
    "challenge": (
        "largest-region",
        "from wsgic_lib.exercises import topdown\nlargest_region_box = lambda m, r: topdown.largest_region(m > 10 * r)",
    ),
}


def solved(name, *extra):
    notebook = for_students(name)
    for cell, solution in zip(notebook.cells, read_source(name).cells, strict=True):
        if cell_id(cell).endswith("-code"):
            cell.source = solution.source
    notebook.cells += map(new_code_cell, extra)
    return notebook


def rows(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def failures(name, notebook):
    """Each test's error, or None. This is `mark` with no kernel, which would take seconds each time."""
    space, errors, assignment = {}, {}, Assignment(name)
    for cell in [*assignment.given, *(c for c in notebook.cells if cell_id(c) in ("", *assignment.tasks))]:
        if cell.cell_type == "code":
            exec(cell.source, space)
    for test in assignment.tests:
        try:
            errors[cell_id(test)] = exec(test.source, space)
        except (AssertionError, NotImplementedError) as error:
            errors[cell_id(test)] = repr(error)
    return errors


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_passes_all_and_the_blank_and_the_library_none(name):
    assert not any(failures(name, solved(name)).values())
    assert all(failures(name, for_students(name)).values())
    question, answer = LIBRARY[name]
    assert "calls the library's" in failures(name, solved(name, answer))[question]


@pytest.mark.parametrize("name", NAMES)
def test_a_release_holds_no_solution_and_most_marks_are_for_variants(root, name):
    assignment, text = Assignment(name), "\n".join(cell.source for cell in for_students(name).cells)
    assert "SOLUTION" not in text and "HIDDEN" not in text and "## Rubric" in text
    assert sum(assignment.points.values()) == 70 and [cell_id(c) for c in assignment.manual] == [
        "experiment",
        "question",
    ]
    assert sum(points for id, points in assignment.points.items() if id.startswith("variant")) >= 0.6 * 70
    assert assignment.manual[1].source not in text
    public = "".join(path.read_text() for path in [*root.glob("wsgic_lib/**/*.py"), *root.glob("book/*.ipynb")])
    for task, test in zip(assignment.cells, assignment.cells[1:], strict=False):
        if cell_id(test).startswith("variant"):
            assert f"def {re.search(r'def (.+?)[(]', task.source)[1]}(" not in public
            assert max(task.source.splitlines()[1:], key=len).strip() not in text


def test_release_never_overwrites_edited_work(tmp_path):
    assert [path.stem for path in release(out=tmp_path)] == NAMES == [path.stem for path in release(out=tmp_path)]
    (tmp_path / "rgm.ipynb").write_text("my work")
    (tmp_path / "mdp.ipynb").unlink()
    with pytest.raises(InputError, match=r"edited: .*rgm\.ipynb"):
        release(out=tmp_path)
    assert (tmp_path / "rgm.ipynb").read_text() == "my work" and (tmp_path / "mdp.ipynb").exists()
    with pytest.raises(InputError, match="choose from challenge"):
        release("nothing", tmp_path)


def test_a_class_with_every_kind_of_trouble_is_marked_from_a_private_source(tmp_path, monkeypatch):
    private, folder = tmp_path / "private", tmp_path / "submissions"
    for path in (private, folder / "zoë/.ipynb_checkpoints"):
        path.mkdir(parents=True)
    nbformat.write(read_source("scoring"), private / "week1.ipynb")
    monkeypatch.setenv("GRADERS_SECRET", "x")
    tidy = f"import os, sys\nassert 'GRADERS_SECRET' not in os.environ and os.getcwd() != {str(Path.cwd())!r}\n"
    tidy += "open('mine', 'w')\nprint('a warning', file=sys.stderr)"
    renamed = solved("scoring", "def giou(a, b):\n    return 0")
    for cell in renamed.cells:
        cell.metadata = {}
    notebooks = {
        "zoë/Week1.ipynb": solved("scoring", tidy),
        "zoë/.ipynb_checkpoints/week1.ipynb": for_students("scoring"),
        "=blank.ipynb": for_students("scoring"),
        "renamed.ipynb": renamed,
        "loops.ipynb": solved("scoring", "def f1(*_):\n    while True:\n        print('x' * 999_999)"),
        "crashes.ipynb": solved(
            "scoring", "import os\nos._exit(1)", "hoard = [b'x' * 10**8 for _ in range(40)]", "1 / 0"
        ),
    }
    for name, notebook in notebooks.items():
        nbformat.write(notebook, folder / name)
    (folder / "essay.pdf").write_bytes(b"%PDF\xff")
    (folder / "list.ipynb").write_text("[1]")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    grade("week1", folder, tmp_path / "out", private, Limits(seconds=8, gigabytes=1.5), progress=False)
    found = {student: (row["total"], row["reason"]) for student, row in rows(tmp_path / "out").items()}
    assert found.pop("zoë") == ("70", "") and found.pop("'=blank") == ("0", "")
    assert found.pop("loops") == ("56", "f1 ran for more than 8 seconds")
    for student, total, causes in [
        ("crashes", "70", ["crashed Python", "more than 1.5 GB", "ZeroDivisionError"]),
        ("renamed", "49", ["iou-code is missing or renamed"]),
        ("essay", "0", ["not a notebook"]),
        ("list", "0", ["not a notebook"]),
    ]:
        assert found[student][0] == total and all(cause in found[student][1] for cause in causes), found[student]
    assert (
        "giou([0, 0, 9, 9], [0, 0, 9, 9]) gave 0, and should give 1"
        in (tmp_path / "out/feedback/renamed.txt").read_text()
    )
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match="choose an empty folder"):
        grade("week1", folder, tmp_path / "out", private)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_grader_gives_the_solution_all_and_the_blank_and_the_library_none(tmp_path, name):
    (folder := tmp_path / "submissions").mkdir()
    library = for_students(name)
    library.cells.append(new_code_cell(LIBRARY[name][1]))
    for student, notebook in {"solution": read_source(name), "blank": for_students(name), "library": library}.items():
        nbformat.write(notebook, folder / f"{student}.ipynb")
    grade(name, folder, tmp_path / "out", progress=False)
    assert {student: row["total"] for student, row in rows(tmp_path / "out").items()} == {
        "solution": "70",
        "blank": "0",
        "library": "0",
    }
