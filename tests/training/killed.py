"""A program for test_survival.py: trains, is killed at random moments, and resumes. Prints where each death came."""

import json
import os
import random
import signal
import statistics
import sys
import time
from pathlib import Path

import torch

from wsgic_lib.training import loop
from wsgic_lib.training.runs import read_history

SETTINGS = {"epochs": 24, "batch_photos": 10, "model.dropout": 0.2, "model.width": 16, "scheduled_sampling": 0.05}


def die_while_writing(name):
    def write_bytes(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2] if name in path.name else data)
        if name in path.name:
            os.kill(os.getpid(), signal.SIGKILL)

    Path.write_bytes = write_bytes


def main(data, folder):
    torch.set_num_threads(1)  # threads do not survive a fork, and a fork spares each try the imports
    loop.train("scenes", data, folder / "unbroken", SETTINGS, "cpu", progress=False)
    start = time.perf_counter()
    loop.train("scenes", data, folder / "unbroken", SETTINGS, "cpu", progress=False)  # only sets up, as it is done
    epoch = statistics.median(row["seconds"] for row in read_history(folder / "unbroken"))
    longest, lot, deaths = time.perf_counter() - start + 3 * epoch, random.Random(0), []
    for n in range(20):
        file = {3: "checkpoint", 7: "weights", 11: "checkpoint", 15: "checkpoint"}.get(n)
        if not (child := os.fork()):
            if file:
                die_while_writing(file)
            loop.train("scenes", data, folder / "broken", SETTINGS, "cpu", progress=False)
            os._exit(0)
        if not file:
            time.sleep(lot.uniform(0, longest))
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        deaths.append(
            [status, len(read_history(folder / "broken")) if (folder / "broken/history.json").exists() else 0]
        )
    loop.train("scenes", data, folder / "broken", SETTINGS, "cpu", progress=False)
    print(json.dumps(deaths))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
