"""Where tensors live, and in which precision they are multiplied."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from wsgic_lib.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """With no name, the GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"device {name} cannot be used ({str(error).splitlines()[0]})") from None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slow: a T4 takes float16, and a CPU float32."""
    if name := os.environ.get("WSGIC_PRECISION"):
        if name not in PRECISIONS:
            raise InputError(f"WSGIC_PRECISION={name}: choose from {', '.join(PRECISIONS)}")
        return PRECISIONS[name]
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    dtype = fast_dtype(device)
    return full_precision(device) if dtype == torch.float32 else torch.autocast(device.type, dtype)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)


class LinearAsConvolution(TorchFunctionMode):
    """Runs float32 linear layers on a CPU as 1 × 1 convolutions, which give the same numbers but for rounding.

    PyTorch hands a linear layer to MKL, which is slow on AMD's processors, and a convolution to oneDNN, which is not.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not F.linear or kwargs or not args[0].is_cpu or args[0].dtype != torch.float32:
            return func(*args, **(kwargs or {}))
        x, weight, *bias = args
        image = x.reshape(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)  # one row of pixels, a pixel for each vector
        return F.conv2d(image, weight[..., None, None], *bias).permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Random numbers from this seed. The caller's own go on afterwards as if nothing had been drawn."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.default_generators[device.index].manual_seed(seed)
        yield
