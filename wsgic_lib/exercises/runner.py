"""Runs a student's cells in a kernel of their own, in a scratch folder, with limits. It is not a security boundary."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

RESTARTS = 4
# Printing goes nowhere, so that a loop cannot flood the grader, nor a warning cost marks. Both random seeds are fixed.
PRELUDE = """
import io, os, random, sys
class _Nowhere(io.TextIOWrapper):
    def __setattr__(self, *_):  # IPython would replace `write`, and keep all that is printed in memory
        pass
sys.stdout = sys.stderr = _Nowhere(open(os.devnull, "wb"), "utf-8", "replace")
import numpy, torch, wsgic_lib.exercises
random.seed(0), numpy.random.seed(0), torch.manual_seed(0);
"""


class Limits(NamedTuple):
    seconds: int = 30  # for a cell
    gigabytes: float = 3.0


def _environment(home: str) -> dict[str, str]:
    """Made from nothing: the grader's variables may hold secrets."""
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "PYTHONHASHSEED": "0",
        "OMP_NUM_THREADS": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "HF_HUB_OFFLINE": "1",
    } | dict.fromkeys(("HOME", "TMPDIR"), home)


@contextmanager
def _memory_limit(pid: int, gigabytes: float) -> Iterator[threading.Event]:
    """Kills the kernel if it and its children grow past the limit, and then sets the event."""
    done, exceeded = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error):
                family = [kernel := psutil.Process(pid), *kernel.children(recursive=True)]
                if sum(process.memory_info().rss for process in family) > gigabytes * 1e9:
                    exceeded.set()
                    for process in family:
                        process.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield exceeded
    finally:
        done.set()


def _attempt(cells: list[NotebookNode], skip: dict[int, str], limits: Limits) -> tuple[int, str] | None:
    """Fills in the cells' outputs. Returns the cell that stopped the kernel and why, if one did."""
    notebook = new_notebook()
    notebook.cells = [new_code_cell(PRELUDE), *cells]
    manager: Any = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))  # this same Python
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Path(os.devnull).open("w") as nowhere:
        client = NotebookClient(notebook, manager, allow_errors=True, shutdown_kernel="immediate", timeout=None)
        where = {"cwd": home, "env": _environment(home), "stdout": nowhere, "stderr": nowhere}
        with (
            client.setup_kernel(cleanup_kc=True, **where),
            _memory_limit(manager.provisioner.pid, limits.gigabytes) as full,
        ):
            client.execute_cell(notebook.cells[0], 0)
            client.timeout = limits.seconds
            for n, cell in enumerate(cells):
                try:
                    if n not in skip:
                        client.execute_cell(cell, n + 1)
                except CellTimeoutError:
                    return n, f"ran for more than {limits.seconds} seconds"
                except DeadKernelError:
                    return n, f"used more than {limits.gigabytes:g} GB of memory" if full.is_set() else "crashed Python"
    return None


def run_cells(cells: list[NotebookNode], limits: Limits) -> dict[int, str]:
    """A cell that stops the kernel is left out, and the rest run again. Returns why each such cell did not finish."""
    stopped: dict[int, str] = {}
    while fault := _attempt(cells, stopped, limits):
        stopped[fault[0]] = fault[1]
        if len(stopped) > RESTARTS:
            return dict.fromkeys(range(fault[0], len(cells)), "was not reached") | stopped
    return stopped
