"""Where tensors live, and in which precision they are multiplied."""

import torch

from wsgic_lib.errors import InputError


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """With no name, the GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"device {name} cannot be used ({str(error).splitlines()[0]})") from None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it (about 3x as fast), float32 where it would be emulated (far slower)."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)
