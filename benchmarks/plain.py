"""The plain code that the library's fast paths are timed against. Tests hold the two to the same results."""

import numpy as np
import torch
from PIL import Image
from pycocoevalcap.cider.cider import Cider
from scipy import ndimage
from torch import Tensor

from wsgic_lib.grounding.boxes import Box, Size
from wsgic_lib.network import Batch, label_loss
from wsgic_lib.text.vocabulary import PAD
from wsgic_lib.topdown.decoder import Memory
from wsgic_lib.topdown.model import TopDown


def map_to_box(grid: np.ndarray, size: Size, rho: float) -> Box:
    """Eq. 2 and 5, at the photo's full size."""
    m = np.asarray(Image.fromarray(grid).resize(size, Image.Resampling.BILINEAR))
    regions, _ = ndimage.label(m > m.min() + rho * np.ptp(m), structure=np.ones((3, 3)))
    y, x = ndimage.find_objects(regions)[np.bincount(regions[regions > 0]).argmax() - 1]
    return x.start, y.start, x.stop - 1, y.stop - 1


def ciders(captions: list[str], references: list[list[str]]) -> list[float]:
    return (
        Cider().compute_score(dict(enumerate(references)), {n: [text] for n, text in enumerate(captions)})[1].tolist()
    )


def top_down_loss(network: TopDown, batch: Batch) -> Tensor:
    """Eq. 1 for every token, and a row of the batch for each caption. Each photo is still encoded only once."""
    encoder, relation, (B, C, T) = network.encoder, network.encoder.relation, batch.words.shape
    features = encoder.dropout(batch.features.float())
    z = torch.cat([relation.token.expand(B, -1, -1), features[:, 1:]], 1)
    for layer in relation.layers:
        z = layer(z)
    z_rel = relation.norm(z[:, :1])
    V = encoder.project(torch.cat([z_rel, features], 1))
    parts = V.mean(1, keepdim=True), *network.decoder.rgm.prepare(V)
    memory, words = Memory(*(part.repeat_interleave(C, 0) for part in parts), None), batch.words.view(B * C, 1, T)
    logits = network.logits(network.teacher_force(memory, words)[0])
    xe = torch.nn.functional.cross_entropy(logits.flatten(0, 2), words.flatten(), ignore_index=PAD, reduction="sum")
    return xe / (words[..., 0] != PAD).sum() + label_loss(relation.head(z_rel[:, 0]), batch.labels)
