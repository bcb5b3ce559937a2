"""The exercises of chapters 11 to 13."""

import torch
from torch import Tensor

from wsgic_lib.exercises.compare import floats
from wsgic_lib.exercises.exercise import Exercise
from wsgic_lib.pagnet.lstm import update_attention
from wsgic_lib.pagnet.mdp import move_reward
from wsgic_lib.pagnet.mil import mil_loss


def additive_attention(keys: Tensor, query: Tensor, w: Tensor) -> Tensor:
    return (torch.tanh(keys + query) @ w).softmax(-1)


def td_target(rewards: Tensor, next_values: Tensor, ended: Tensor, gamma: float) -> Tensor:
    return rewards + gamma * next_values.amax(1) * ~ended


def bag_scores(instances: Tensor, photo: Tensor, photos: int) -> Tensor:
    empty = torch.zeros(photos, instances.shape[1])
    return empty.scatter_reduce(0, photo[:, None].expand_as(instances), instances, "amax")


def _bag_sums(instances: Tensor, photo: Tensor, photos: int) -> Tensor:
    return torch.zeros(photos, instances.shape[1]).index_add(0, photo, instances)


def _bag_means(instances: Tensor, photo: Tensor, photos: int) -> Tensor:
    return _bag_sums(instances, photo, photos) / photo.bincount(minlength=photos).clamp(min=1)[:, None]


_INSTANCES, _PHOTO = floats([[0.6, 0.1], [0.3, 0.7], [0.2, 0.4]]), torch.tensor([0, 0, 1])

EXERCISES = {
    "additive_attention": Exercise(
        additive_attention,
        "keys + query adds the one vector to every row.",
        [
            (floats([[1, 0], [0, 2]]), floats([1, -1]), floats([1, 2])),
            (floats([[1], [0], [-2]]), floats([0.5]), floats([3])),
        ],
        {
            "Without the tanh the query cancels in the softmax. Is it there?": lambda k, q, w: ((k + q) @ w).softmax(
                -1
            ),
            "Those are scores. Do the weights sum to one?": lambda k, q, w: torch.tanh(k + q) @ w,
        },
    ),
    "update_attention": Exercise(
        update_attention,
        "Multiply by z. To renormalise, divide each row by its own sum.",
        [
            (floats([0.1, 0.3, 0.6]), floats([1, 1, 0]), False),
            (floats([0.1, 0.3, 0.6]), floats([1, 1, 0]), True),
            (floats([[0.5, 0.5], [0.2, 0.8]]), floats([[1, 1], [1, 0]]), True),
        ],
        {
            "A softmax gives weight back to the cells outside. Divide by the sum.": lambda a, z, again: (
                (a * z).softmax(-1) if again else a * z
            ),
            "Is each row divided by its own sum?": lambda a, z, again: a * z / ((a * z).sum() if again else 1),
        },
    ),
    "move_reward": Exercise(
        move_reward,
        "There are three outcomes. A small gain earns nothing, and any loss is fined.",
        [
            (floats([0.2, 0.5]), floats([0.4, 0.3])),
            (floats([0.2, 0.2]), floats([0.23, 0.2])),
            (floats([0.5]), floats([0.48])),
        ],
        {
            "Does a gain of less than 0.05 earn nothing?": lambda before, after: (after - before).sign(),
            "Is even a small loss fined?": lambda before, after: (
                (after - before).sign() * ((after - before).abs() > 0.05)
            ),
        },
    ),
    "td_target": Exercise(
        td_target,
        "An episode that has ended has no next state to count on.",
        [
            (floats([1]), floats([[2, 4]]), torch.tensor([False]), 0.5),
            (floats([0, 3]), floats([[-1, -2], [5, 1]]), torch.tensor([False, True]), 0.9),
        ],
        {
            "Is the next state's value left out where the episode ended?": lambda r, q, ended, g: r + g * q.amax(1),
            "The agent will take its best action. Did you take the mean?": lambda r, q, ended, g: (
                r + g * q.mean(1) * ~ended
            ),
            "Is the future discounted?": lambda r, q, ended, g: td_target(r, q, ended, 1),
        },
    ),
    "bag_scores": Exercise(
        bag_scores,
        "A loop will do: instances[photo == b] are the boxes of photo b.",
        [(_INSTANCES, _PHOTO, 2), (_INSTANCES, torch.tensor([2, 0, 2]), 3)],
        {
            "One box is enough to show a noun. Did you take the mean?": _bag_means,
            "A sum can pass one. Which box speaks for the bag?": _bag_sums,
        },
    ),
    "mil_loss": Exercise(
        mil_loss,
        "Take the bags' scores, which are probabilities already, and then chapter 4's loss.",
        [(_INSTANCES[:2], _PHOTO[:2], floats([[1, 0]])), (_INSTANCES, _PHOTO, floats([[1, 1], [0, 1]]))],
        {
            "Is the term for an absent noun there?": lambda x, photo, z: (
                -(z * bag_scores(x, photo, len(z)).log()).sum(1).mean()
            ),
            "Are the nouns summed? That is their mean.": lambda x, photo, z: mil_loss(x, photo, z) / z.shape[1],
        },
    ),
}
