"""Tensors on disk, and the state from which an interrupted run goes on."""

import json
from collections import defaultdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.amp import GradScaler
from torch.optim import Optimizer

from wsgic_lib.errors import InputError
from wsgic_lib.files import atomic

FORMAT = "1"
CHECKPOINT = "checkpoint.safetensors"
History = list[dict[str, float]]  # a row an epoch


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with atomic(path) as draft:
        draft.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; a run has it after its first epoch")
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path}: cut off, or not a safetensors file ({error})") from None


def save_checkpoint(
    folder: Path, network: nn.Module, optimizer: Optimizer, scaler: GradScaler, history: History
) -> None:
    """One file, so that the weights, the optimiser and the count of epochs can never disagree."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for name, parameter in network.named_parameters():
        tensors |= {f"{key}/{name}": tensor for key, tensor in optimizer.state.get(parameter, {}).items()}
    metadata = {"format": FORMAT, "history": json.dumps(history), "scaler": json.dumps(scaler.state_dict())}
    write_tensors(folder / CHECKPOINT, tensors, metadata)


def restore_checkpoint(folder: Path, network: nn.Module, optimizer: Optimizer, scaler: GradScaler) -> History:
    """Returns the epochs that are done: none, if there is no checkpoint."""
    if not (folder / CHECKPOINT).exists():
        return []
    tensors, metadata = read_tensors(folder / CHECKPOINT)
    if metadata.get("format", "1") != FORMAT:
        raise InputError(
            f"{folder / CHECKPOINT}: has format {metadata['format']}, newer than this release's: upgrade it"
        )
    if scale := json.loads(metadata.get("scaler", "{}")):  # only float16 has one
        scaler.load_state_dict(scale)
    stored: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for label, tensor in tensors.items():
        key, _, name = label.partition("/")
        stored[name][key] = tensor
    try:
        network.load_state_dict({name: parts.pop("network") for name, parts in stored.items()})
        history: History = json.loads(metadata["history"])
    except (KeyError, RuntimeError):
        raise InputError(f"{folder / CHECKPOINT}: not a checkpoint of this run") from None
    names = {parameter: name for name, parameter in network.named_parameters()}
    order = [names[parameter] for group in optimizer.param_groups for parameter in group["params"]]
    optimizer.load_state_dict(
        optimizer.state_dict() | {"state": {i: stored[n] for i, n in enumerate(order) if stored[n]}}
    )
    return history
