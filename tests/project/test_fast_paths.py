"""Each fast path gives what the plain code that it is timed against gives."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from torch import nn

from benchmarks import plain
from benchmarks.speed import row
from benchmarks.timing import Timing
from wsgic_lib.device import LinearAsConvolution
from wsgic_lib.grounding.boxes import iou
from wsgic_lib.grounding.maps import FRAME, maps_to_boxes
from wsgic_lib.grounding.regions import find_regions
from wsgic_lib.network import Batch
from wsgic_lib.text.vocabulary import PAD


@given(arrays(bool, array_shapes(min_dims=3, max_dims=3, max_side=7), fill=st.nothing()))
def test_regions_are_those_of_scipy(masks):
    expected = []
    for n, mask in enumerate(masks):
        labels, _ = ndimage.label(mask, np.ones((3, 3)))
        for label, (y, x) in enumerate(ndimage.find_objects(labels), 1):
            expected.append((n, (labels == label).sum(), [x.start, y.start, x.stop - 1, y.stop - 1]))
    assert list(zip(*(part.tolist() for part in find_regions(masks)), strict=True)) == expected


def test_a_batch_of_boxes_is_the_plain_ones():
    rng = np.random.default_rng(0)
    grids, rhos = list(rng.random((150, 14, 14), np.float32) ** 6), rng.uniform(0.02, 0.6, 150).tolist()
    boxes = partial(maps_to_boxes, grids, rhos=rhos)
    assert boxes([FRAME] * 150) == list(map(plain.map_to_box, grids, [FRAME] * 150, rhos))
    at_full_size = map(plain.map_to_box, grids, [(640, 480)] * 150, rhos)
    assert np.median(list(map(iou, boxes([(640, 480)] * 150), at_full_size))) > 0.97


@pytest.mark.parametrize("shape", [(8,), (3, 8), (2, 5, 8), (2, 3, 4, 8)])
@pytest.mark.parametrize("bias", [True, False])
def test_a_linear_layer_as_a_convolution(shape, bias):
    layer, x = nn.Linear(8, 6, bias), torch.randn(*shape, 2)[..., 0]
    with LinearAsConvolution():
        found = layer(x)
    torch.testing.assert_close(found, layer(x))


@torch.no_grad()
def test_the_top_down_loss_is_the_plain_recipes(scene_model):
    random, network = torch.Generator().manual_seed(0), scene_model.network
    features = torch.randn(3, 1 + scene_model.backbone.patches, scene_model.backbone.width, generator=random)
    words = torch.randint(4, len(scene_model.vocabulary), (3, 2, 6), generator=random)
    words[0, 1], words[1, 0, 3:] = PAD, PAD
    batch = Batch(features, words, torch.eye(3, len(scene_model.config.labels)))
    torch.testing.assert_close(sum(network.losses(batch).values()), plain.top_down_loss(network, batch))


def test_a_ratio_is_taken_within_each_round():
    ours, baseline = Timing([1, 2, 1], 0.5), Timing([4, 10, 6], 0.7)
    found = row("job", "plain", ours, Timing([2, 2, 2], 0.5), baseline)
    assert (found["ratio"], found["ratio_in_float32"]) == ([5, 4, 6], [3, 2, 5])
