"""A run's curves: `history.json`, and the same numbers for TensorBoard."""

import json
from contextlib import suppress
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from wsgic_lib.files import atomic
from wsgic_lib.training.checkpoints import History
from wsgic_lib.training.runs import HISTORY, read_history

TENSORBOARD = "tensorboard"


def write_curves(folder: Path, history: History) -> None:
    """Adds the epochs that `history.json` lacks. It is written last, so whatever it has, TensorBoard has too."""
    logged = 0
    with suppress(ValueError):  # it is absent or damaged, and the checkpoint has it all
        logged = len(read_history(folder))
    if new := history[logged:]:
        with SummaryWriter(folder / TENSORBOARD, purge_step=logged + 1) as board:  # a cut-off try is dropped
            for row in new:
                for name in row.keys() - {"epoch"}:
                    board.add_scalar(name, row[name], int(row["epoch"]))
    with atomic(folder / HISTORY) as draft:
        draft.write_text(json.dumps(history, indent=1))
