import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsgic_lib.grounding.boxes import central_box, iou, rescale, union
from wsgic_lib.grounding.maps import map_to_box, upsample

corners = st.tuples(*[st.integers(0, 20)] * 4)
boxes = corners.map(lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3]))
sizes = st.tuples(st.integers(1, 5000), st.integers(1, 5000))


@given(boxes, boxes)
def test_iou_counts_inclusive_pixels(a, b):
    masks = np.zeros((2, 42, 42), bool)
    for mask, (x1, y1, x2, y2) in zip(masks, (a, b), strict=True):
        mask[y1 : y2 + 1, x1 : x2 + 1] = True
    assert iou(a, b) == pytest.approx(masks.all(0).sum() / masks.any(0).sum())


def test_union_rescale_and_central_box():
    assert union([(1, 5, 3, 6), (2, 0, 9, 2)]) == (1, 0, 9, 6)
    assert rescale((10, 0, 19, 99), (100, 100), (200, 50)) == (20, 0, 39, 49)
    assert central_box((100, 50)) == (0, 0, 99, 49)
    assert central_box((100, 50), 0.8) == pytest.approx((10, 5, 89, 44))


def test_eq2_upsamples_bilinearly_and_spans_zero_to_one():
    assert upsample(np.array([[2.0, 6.0]]), (4, 1)).tolist() == [[0, 0.25, 0.75, 1]]


@pytest.mark.parametrize(("size", "box"), [((1400, 280), (800, 40, 1199, 99)), ((280, 1400), (160, 200, 239, 499))])
def test_eq5_boxes_the_largest_region_not_the_brightest(size, box):
    grid = np.zeros((14, 14))
    grid[2:5, 8:12], grid[11, 1] = 0.98, 1
    assert iou(map_to_box(grid, size, rho=0.49), box) > 0.98


def test_a_higher_threshold_gives_a_smaller_box():
    grid = np.zeros((14, 14))
    grid[2:12, 2:12], grid[6:8, 6:8] = 0.2, 1
    assert iou(map_to_box(grid, (140, 140), 0.1), (20, 20, 119, 119)) > 0.95
    assert iou(map_to_box(grid, (140, 140), 0.6), (60, 60, 79, 79)) > 0.95


def test_a_flat_map_is_the_whole_photo():
    assert map_to_box(np.ones((14, 14)), (30, 20), 0.05) == pytest.approx((0, 0, 29, 19))


@given(st.integers(0, 1000), sizes, st.floats(0.01, 0.99))
def test_a_box_is_always_inside_its_photo(seed, size, rho):
    x1, y1, x2, y2 = map_to_box(np.random.default_rng(seed).random((14, 14)) ** 8, size, rho)
    assert 0 <= x1 <= x2 <= size[0] - 1
    assert 0 <= y1 <= y2 <= size[1] - 1
