"""Stores a measurement with its command and hardware."""

import json
import platform
import sys
from pathlib import Path
from typing import Any

import torch

from wsgic_lib.device import choose_device, fast_dtype

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "data" / "results"


def hardware() -> str:
    device = choose_device()
    name = torch.cuda.get_device_name() if device.type == "cuda" else torch.cpu.get_capabilities()["cpu_name"]
    precision = str(fast_dtype(device)).removeprefix("torch.")
    versions = f"torch {torch.__version__.partition('+')[0]}, Python {platform.python_version()}"
    return f"{name}, {torch.get_num_threads()} threads, {precision}, {versions}"


def _as_a_reader_has_it(argument: str) -> str:
    """A data folder outside the project is recorded under `data/`."""
    path = Path(argument)
    outside = path.is_dir() and not path.resolve().is_relative_to(ROOT)
    return f"data/{path.name}".removesuffix("/data") if outside else argument


def record(name: str, figures: dict[str, Any], show: bool = True) -> None:
    arguments = [_as_a_reader_has_it(word) for word in sys.argv[1:]]
    command = " ".join(["python -m", f"benchmarks.{Path(sys.argv[0]).stem}", *arguments])
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 3))
    text = json.dumps({"command": command, "hardware": hardware(), **rounded}, indent=1)
    (RESULTS / f"{name}.json").write_text(text + "\n")
    if show:
        print(text)
