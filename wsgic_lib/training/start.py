"""Starting from a trained model, such as a shipped one. Its vocabulary grows to take in the new captions' words."""

import math

import torch

from wsgic_lib.captioner import Captioner
from wsgic_lib.catalogue import model_folder
from wsgic_lib.config import WEIGHTS, Config
from wsgic_lib.errors import InputError
from wsgic_lib.models import stored_part
from wsgic_lib.text.vocabulary import SPECIALS, UNKNOWN
from wsgic_lib.training.checkpoints import read_tensors


def inherit_weights(model: Captioner) -> None:
    """A new word begins as a copy of <unk>, which is what the model took it for until now."""
    if not (start := model.recipe.start):
        return
    old, _ = read_tensors(model_folder(start) / WEIGHTS)
    known = len(SPECIALS) + len(Config.read(model_folder(start)).vocabulary)
    new, part = len(model.vocabulary) - known, stored_part(model)
    for name, tensor in part.state_dict().items():
        if new and name in old and old[name].shape[:1] == (known,) and len(tensor) == known + new:
            rows = old[name][[UNKNOWN] * new]
            old[name] = torch.cat([old[name], rows - math.log(new) if rows.dim() == 1 else rows])  # they share its odds
    try:
        part.load_state_dict(old)
    except RuntimeError:
        raise InputError(
            f"the weights of {start} do not fit this recipe's model: leave its sizes as they are"
        ) from None
