"""Training on several processes, as `accelerate launch` starts them. With one process, nothing here does anything.

Each process takes a part of every batch. A loss is then taken over the whole batch, so that it and its gradient are
those of one process alone, however unequal the parts are.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, distributed

from wsgic_lib.device import seeded


def process_count() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


@contextmanager
def own_part(photos: Tensor, device: torch.device) -> Iterator[Tensor]:
    """This process's photos of a batch. Until the block ends it has its own random numbers, for dropout."""
    if process_count() == 1 or len(photos) < process_count():  # too few to share: each process takes them all
        yield photos
        return
    part = photos.tensor_split(process_count())[distributed.get_rank()]
    with seeded(hash((torch.initial_seed(), int(part[0]))), device):
        yield part


def whole_batch(rows: Tensor) -> Tensor:
    """The rows of every process, in order. Outside training each process works alone, and keeps its own."""
    if process_count() == 1 or not torch.is_grad_enabled():
        return rows
    rank, rows = distributed.get_rank(), rows.float()
    sizes = torch.zeros(process_count(), dtype=torch.long, device=rows.device)
    sizes[rank] = len(rows)
    distributed.all_reduce(sizes)
    own = slice(int(sizes[:rank].sum()), int(sizes[: rank + 1].sum()))
    whole = rows.new_zeros(int(sizes.sum()), *rows.shape[1:])
    whole[own] = rows.detach()
    distributed.all_reduce(whole)
    whole[own] += process_count() * (rows - rows.detach())  # zero, with a gradient that survives the averaging
    return whole
