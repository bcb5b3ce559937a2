"""From a folder of submissions to a table of marks, and each student's feedback."""

import csv
import io
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.utils import determine_grade, is_grade, is_solution
from tqdm.auto import tqdm

from wsgic_lib.errors import InputError
from wsgic_lib.exercises.coursework import cell_id, for_students, read_notebook, read_source
from wsgic_lib.exercises.runner import Limits, run_cells
from wsgic_lib.files import atomic, contents

FORMAT = 1
MARKS = "marks.csv"


class Result(NamedTuple):
    marks: dict[str, float]
    remarks: dict[str, str]  # on each question
    reasons: list[str]  # why the notebook did not simply run
    answers: dict[str, str]  # to the written questions


class Assignment:
    def __init__(self, name: str, source: str | Path | None = None) -> None:
        self.name, self.cells = name, read_source(name, source).cells
        self.tests = [c for c in self.cells if c.cell_type == "code" and is_grade(c) and not is_solution(c)]
        self.manual = [cell for cell in self.cells if is_grade(cell) and cell not in self.tests]
        self.given = [c for c in self.cells if c.cell_type == "code" and not is_grade(c) and not is_solution(c)]
        self.tasks = [cell_id(cell) for cell in self.cells if is_solution(cell) and not is_grade(cell)]
        self.points = {cell_id(cell): float(cell.metadata.nbgrader.points) for cell in self.tests}
        self.released = {cell.source for cell in for_students(name, source).cells if cell_id(cell) not in self.tasks}
        if not self.tests:
            raise InputError(f"assignment {name} has no cell of autograded tests")

    def mark(self, path: Path, limits: Limits) -> Result:
        """Runs our own given cells, then the student's code, then our own tests. Experiments are read, and not run."""
        try:
            theirs = read_notebook(self.notebook_in(path)).cells
        except (InputError, OSError) as error:
            return Result(dict.fromkeys(self.points, 0.0), {}, [str(error)], {})
        ours = {cell_id(cell) for cell in self.cells} - {*self.tasks, ""}
        work = [
            (f"cell {n}", cell)
            for n, cell in enumerate(theirs, 1)
            if cell.cell_type == "code" and cell_id(cell) not in ours and cell.source not in self.released
        ]
        named = [("a given cell", c) for c in self.given] + work + [(cell_id(c), c) for c in self.tests]
        cells = [new_code_cell(cell.source) for _, cell in named]
        stopped = run_cells(cells, limits)
        faults = {n: _error(cell) for n, cell in enumerate(cells)} | stopped
        first = len(cells) - len(self.tests)
        reasons = [f"cell {id} is missing or renamed" for id in self.tasks if id not in set(map(cell_id, theirs))]
        reasons += [f"{named[n][0]} {why}" for n, why in faults.items() if why and (n < first or n in stopped)]
        marks, remarks = {}, {}
        for n, test in enumerate(self.tests, first):
            cells[n].metadata = test.metadata
            marks[cell_id(test)] = 0.0 if faults[n] else float(determine_grade(cells[n])[0])
            remarks[cell_id(test)] = faults[n].removeprefix("raised AssertionError: ") or "Passed."
        written = {cell_id(cell) for cell in self.manual if cell.cell_type == "markdown"}
        return Result(marks, remarks, reasons, {cell_id(c): c.source for c in theirs if cell_id(c) in written})

    def notebook_in(self, path: Path) -> Path:
        if not path.is_dir():
            return path
        found = sorted(
            p
            for p in path.rglob("*")
            if p.suffix.lower() == ".ipynb" and "/." not in f"/{p.relative_to(path).as_posix()}"
        )
        found = [p for p in found if p.stem.casefold() == self.name.casefold()] or found
        if len(found) != 1:
            raise InputError(f"the folder holds {len(found)} notebooks that could be {self.name}.ipynb")
        return found[0]

    def feedback(self, student: str, result: Result) -> str:
        lines = [
            f"{self.name}: {student}",
            f"{sum(result.marks.values()):g} of {sum(self.points.values()):g} automatic marks",
            "",
        ]
        lines += [f"Note: {reason}" for reason in result.reasons]
        lines += [f"{id}: {result.marks[id]:g} of {self.points[id]:g}. {text}" for id, text in result.remarks.items()]
        lines += [f"\nYour answer to {id}, which a person will mark:\n{text}" for id, text in result.answers.items()]
        return "\n".join(lines) + "\n"


def _error(cell: NotebookNode) -> str:
    errors = [output for output in cell.outputs if output.output_type == "error"]
    return f"raised {errors[0].ename}: {' '.join(errors[0].evalue.split())[:1000]}" if errors else ""


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _submissions(folder: Path, out: Path) -> dict[str, Path]:
    """A student's name is that of their file or folder. Two files with one stem keep their extensions."""
    paths = [folder / name for name in sorted(contents(folder) - {"__MACOSX"}) if not name.startswith(".")]
    paths = [path for path in paths if path.resolve() != out.resolve()]
    if not paths:
        raise InputError(f"{folder}: not a folder with submissions in it")
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    folded = [stem.casefold() for stem in stems]
    return {
        stem if folded.count(stem.casefold()) == 1 else path.name: path for stem, path in zip(stems, paths, strict=True)
    }


def grade(
    name: str,
    submissions: str | Path,
    out: str | Path,
    source: str | Path | None = None,
    limits: Limits | None = None,
    progress: bool = True,
) -> dict[str, Result]:
    """Writes `marks.csv` and `feedback/` into `out`, which must be empty. A submission is only ever read."""
    assignment, out = Assignment(name, source), Path(out).expanduser()
    students = _submissions(Path(submissions).expanduser(), out)
    if taken := contents(out):
        raise InputError(f"{out}: already holds {min(taken)}; choose an empty folder")
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        marked = pool.map(lambda path: assignment.mark(path, limits or Limits()), students.values())
        results = dict(zip(students, tqdm(marked, "grading", len(students), disable=not progress), strict=True))
    rows = csv.writer(table := io.StringIO())
    manual = [f"{cell_id(cell)} (by hand, of {cell.metadata.nbgrader.points:g})" for cell in assignment.manual]
    rows.writerow(map(_as_text, ["student", "total", "out_of", *assignment.points, *manual, "reason", "file_format"]))
    (out / "feedback").mkdir()
    for student, result in results.items():
        marks = [
            f"{x:g}" for x in (sum(result.marks.values()), sum(assignment.points.values()), *result.marks.values())
        ]
        rows.writerow([_as_text(student), *marks, *[""] * len(manual), _as_text("; ".join(result.reasons)), FORMAT])
        (out / "feedback" / f"{student}.txt").write_text(assignment.feedback(student, result), "utf-8", "replace")
    with atomic(out / MARKS) as draft:
        draft.write_text(table.getvalue(), "utf-8-sig", "replace", newline="")  # the mark tells Excel that it is UTF-8
    return results
