"""Times jobs fairly: each in a process of its own, and in turns, so that a slow minute falls on all of them."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, NamedTuple

import psutil
import torch

ROUNDS = 3


class Job(NamedTuple):
    run: Callable[[], Any]
    units: float = 1  # of work that one call does, such as photos
    warm_up: bool = True


class Timing(NamedTuple):
    seconds: list[float]  # for one unit, in each round
    gigabytes: float  # the process's peak resident memory
    answer: Any = None


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start, answer = time.perf_counter(), work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start, answer


def command(*arguments: object, with_files: bool = True) -> Timing:
    """Runs Python with these arguments. The peak may leave out pages that are backed by files. Linux only."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - (0 if with_files else memory.shared))
            time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return Timing([time.perf_counter() - start], peak / 1e9)


def wsgic_command(*arguments: object, with_files: bool = True) -> Timing:
    return command("-m", "wsgic_lib", *arguments, with_files=with_files)


def _set_up(make: Callable[[], Job], precision: str) -> None:
    global _job
    os.environ["WSGIC_PRECISION"] = precision
    _job = make()
    if _job.warm_up:
        _job.run()


def _round() -> Timing:
    taken, answer = seconds(_job.run)
    return Timing([taken / _job.units], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, answer)


def joined(rounds: list[Timing]) -> Timing:
    return Timing([each.seconds[0] for each in rounds], max(each.gigabytes for each in rounds), rounds[-1].answer)


def race(jobs: Mapping[str, tuple[Callable[[], Job], str]]) -> dict[str, Timing]:
    """Each job comes as the function that sets it up, and its precision."""
    with ExitStack() as stack:
        workers = {}
        for name, job in jobs.items():
            workers[name] = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            workers[name].submit(_set_up, *job).result()
        rounds = [{name: worker.submit(_round).result() for name, worker in workers.items()} for _ in range(ROUNDS)]
    return {name: joined([each[name] for each in rounds]) for name in jobs}
