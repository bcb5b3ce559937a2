"""The rules of the search for a box (Song et al., Sec. 3.4): where it starts, what moves it, and what that earns.

A window is (x1, y1, x2, y2), as shares of the photo's width and height. Every function takes n windows at once.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

MOVE, SCALE, RATIO = 0.2, 0.25, 0.15
ACTIONS = {  # how far x1, y1, x2 and y2 go, in widths and heights of the window
    "left": (-MOVE, 0, -MOVE, 0),
    "right": (MOVE, 0, MOVE, 0),
    "up": (0, -MOVE, 0, -MOVE),
    "down": (0, MOVE, 0, MOVE),
    "grow": (-SCALE / 2, -SCALE / 2, SCALE / 2, SCALE / 2),
    "shrink": (SCALE / 2, SCALE / 2, -SCALE / 2, -SCALE / 2),
    "grow up-left": (-SCALE, -SCALE, 0, 0),
    "grow up-right": (0, -SCALE, SCALE, 0),
    "grow down-left": (-SCALE, 0, 0, SCALE),
    "grow down-right": (0, 0, SCALE, SCALE),
    "wider": (-RATIO / 2, 0, RATIO / 2, 0),
    "narrower": (RATIO / 2, 0, -RATIO / 2, 0),
    "taller": (0, -RATIO / 2, 0, RATIO / 2),
    "shorter": (0, RATIO / 2, 0, -RATIO / 2),
    "trigger": (0, 0, 0, 0),
}
TRIGGER = len(ACTIONS) - 1
SMALLEST = 1 / 16  # of a window's side
_SHIFTS = torch.tensor(list(ACTIONS.values()))


def start_windows(alpha: Tensor, side: int = 4) -> Tensor:
    """(n, m) attention to (n, 4): the square of side × side cells that holds most of it."""
    cells = math.isqrt(alpha.shape[-1])
    side = min(side, cells)
    best = F.avg_pool2d(alpha.view(-1, 1, cells, cells), side, stride=1).flatten(1).argmax(1)
    places = cells - side + 1
    corner = torch.stack([best % places, best // places], 1)
    return torch.cat([corner, corner + side], 1) / cells


def move(windows: Tensor, actions: Tensor) -> Tensor:
    """The windows after one action each. One that would cross the photo's edge slides back inside."""
    size = windows[:, 2:] - windows[:, :2]
    moved = windows + _SHIFTS.to(windows.device)[actions] * size.repeat(1, 2)
    half = (moved[:, 2:] - moved[:, :2]).clamp(SMALLEST, 1) / 2
    centre = ((moved[:, :2] + moved[:, 2:]) / 2).clamp(half, 1 - half)
    return torch.cat([centre - half, centre + half], 1).clamp(0, 1)


def move_reward(before: Tensor, after: Tensor) -> Tensor:
    """Eq. 11, from the similarity τ before and after a move: +1, -1 or 0."""
    gain = after - before
    return (gain > 0.05).float() - (gain < -1e-6).float()  # a blocked move changes τ by rounding alone


def trigger_reward(tau: Tensor, eta: float) -> Tensor:
    """Eq. 12."""
    return torch.where(tau > eta, 3.0, -3.0)
