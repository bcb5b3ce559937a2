"""Grades thirty submissions, twice: from blank to complete, and one each that loops, crashes and eats memory."""

import random
import tempfile
import time
from pathlib import Path

import nbformat

from benchmarks.record import record
from wsgic_lib.exercises.coursework import cell_id, for_students, read_source
from wsgic_lib.exercises.grading import grade

NAME = "rgm"
TROUBLE = ["while True:\n    pass", "import os\nos._exit(1)", "hoard = [b'x' * 10**8 for _ in range(100)]"]


def main() -> None:
    lot, solutions = random.Random(0), read_source(NAME).cells
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "submissions")).mkdir()
        for n in range(30):
            notebook = for_students(NAME)
            for cell, solution in zip(notebook.cells, solutions, strict=True):
                if cell_id(cell).endswith("-code") and lot.random() < n / 29:
                    cell.source = solution.source
            notebook.cells += [nbformat.v4.new_code_cell(source) for source in TROUBLE[n : n + 1]]
            nbformat.write(notebook, folder / f"student-{n}.ipynb")
        start = time.perf_counter()
        first = grade(NAME, folder, Path(scratch, "first"))
        seconds = time.perf_counter() - start
        same = first == grade(NAME, folder, Path(scratch, "second"))
    record("grading", {"assignment": NAME, "submissions": len(first), "seconds": seconds, "same_twice": same})


if __name__ == "__main__":
    main()
