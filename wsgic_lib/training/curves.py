"""A run's curves: `history.json`, and the same numbers for TensorBoard."""

import json
import tempfile
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from wsgic_lib.files import atomic
from wsgic_lib.training.checkpoints import History
from wsgic_lib.training.runs import HISTORY

TENSORBOARD = "tensorboard"


def _events(row: dict[str, float]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        with SummaryWriter(scratch) as board:
            for name in row.keys() - {"epoch"}:
                board.add_scalar(name, row[name], int(row["epoch"]))
        return next(Path(scratch).iterdir()).read_bytes()


def write_curves(folder: Path, history: History) -> None:
    """TensorBoard reads files in the order of their names. So each epoch has one, named for it, whoever wrote it."""
    (folder / TENSORBOARD).mkdir(exist_ok=True)
    for row in history:
        if not (path := folder / TENSORBOARD / f"events.out.tfevents.{int(row['epoch']):06}").exists():
            with atomic(path) as draft:
                draft.write_bytes(_events(row))
    with atomic(folder / HISTORY) as draft:
        draft.write_text(json.dumps(history, indent=1))
