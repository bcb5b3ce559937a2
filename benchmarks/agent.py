"""Proves PAGNet's agent on generated scenes, with the true boxes as its reward. No model is kept."""

from statistics import fmean
from typing import Any

import torch

import wsgic_lib as wsgic
from benchmarks.record import record
from wsgic_lib.pagnet.diagnostic import last_windows, scene_words, share_right, train_agent
from wsgic_lib.pagnet.episodes import Reward
from wsgic_lib.pagnet.mdp import start_windows
from wsgic_lib.pagnet.settings import Rules
from wsgic_lib.pagnet.similarity import overlap

STATES = {"Our state": Rules(), "The paper's state, in 3 × 3 bins": Rules(context=False, bins=3)}


def measure(states: dict[str, Rules] = STATES, rounds: int = 300) -> dict[str, Any]:
    model = wsgic.load("pagnet-scenes")
    (queries, truth), (unseen, answers) = scene_words(model, "train"), scene_words(model, "test")
    right = {"Start window": share_right(start_windows(unseen.alpha), answers)}
    agents = {name: train_agent(queries, Reward(overlap(truth), 0.65), rules, rounds) for name, rules in states.items()}
    torch.manual_seed(0)
    wanderings = [last_windows(agents["Our state"], unseen, Rules(), epsilon=1) for _ in range(5)]
    right["Random policy"] = fmean(share_right(windows, answers) for windows in wanderings)
    right |= {name: share_right(last_windows(q, unseen, states[name]), answers) for name, q in agents.items()}
    return {"seed": 0, "split": "test", "photos": len(unseen.V), "right": right}


if __name__ == "__main__":
    record("agent", measure())
