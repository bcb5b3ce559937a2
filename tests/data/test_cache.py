import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image

from wsgic_lib import InputError, open_dataset
from wsgic_lib.backbone import BackboneSettings, VisionTransformer
from wsgic_lib.data.cache import BATCH, cached_features
from wsgic_lib.data.photos import open_photo


@pytest.fixture
def photos(own_scenes, tmp_path, monkeypatch):
    monkeypatch.setenv("WSGIC_CACHE", str(tmp_path / "cache"))
    return sorted((own_scenes / "images").iterdir())[:40]


def counted_backbone(size=32):
    shape = {"patch_size": 8, "embed_dim": 16, "depth": 1, "num_heads": 2}
    backbone = VisionTransformer(
        BackboneSettings(name="vit_tiny_patch16_224", pretrained=False, size=size, shape=shape)
    )
    backbone.seen = []
    backbone.register_forward_hook(lambda module, inputs, output: module.seen.extend(output))
    return backbone


def assert_right(features, backbone, photos):
    torch.testing.assert_close(features[:], backbone([backbone.pixels(open_photo(path)) for path in photos]))


def test_a_photo_is_run_once_whatever_the_order(photos):
    backbone = counted_backbone()
    cached_features(backbone, photos[:25] + photos[:3])
    features = cached_features(backbone, photos[::-1])
    assert len(backbone.seen) == 40
    assert isinstance(features.table, np.memmap)
    assert_right(features, backbone, photos[::-1])


def test_an_interrupted_cache_resumes(photos, tmp_path):
    backbone, whole = counted_backbone(), photos[BATCH + 1].read_bytes()
    photos[BATCH + 1].write_bytes(b"broken")
    with pytest.raises(InputError, match=photos[BATCH + 1].name):
        cached_features(backbone, photos)
    photos[BATCH + 1].write_bytes(whole)
    for name, stray in [("features.f16", 3000), ("keys.bin", 7)]:  # as if killed in the middle of a write
        with next(tmp_path.rglob(name)).open("ab") as file:
            file.write(b"x" * stray)
    features = cached_features(backbone, photos)
    assert len(backbone.seen) == 40
    assert_right(features, backbone, photos)


def test_a_changed_photo_is_run_again_even_with_its_old_size_and_date(tmp_path, photos):
    backbone, path = counted_backbone(), tmp_path / "a.bmp"
    for colour in ("red", "blue"):
        Image.new("RGB", (9, 9), colour).save(path)
        os.utime(path, (0, 0))
        assert_right(cached_features(backbone, [path]), backbone, [path])


def test_other_weights_or_another_size_never_share_rows(photos):
    other_weights = counted_backbone()
    other_weights.vit.norm.bias += 1
    for backbone in (counted_backbone(), other_weights, counted_backbone(size=48)):
        assert_right(cached_features(backbone, photos), backbone, photos)


def test_two_notebooks_fill_one_cache_and_run_no_photo_twice(photos):
    backbones, lists = [counted_backbone(), counted_backbone()], [photos[:30], photos[:9:-1]]
    with ThreadPoolExecutor(2) as pool:  # a lock on a file binds threads as it does processes
        found = list(pool.map(cached_features, backbones, lists))
    assert sum(len(backbone.seen) for backbone in backbones) == 40
    for features, own in zip(found, lists, strict=True):
        assert_right(features, backbones[0], own)


def test_a_read_only_cache_is_read_and_not_written(photos, tmp_path, monkeypatch):
    def files():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*")}

    cached_features(backbone := counted_backbone(), photos[:9])
    before = files()
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    assert isinstance(cached_features(backbone, photos[:9]).table, np.memmap)
    assert_right(cached_features(backbone, photos), backbone, photos)
    assert_right(cached_features(other := counted_backbone(16), photos), other, photos)
    with pytest.raises(InputError, match="WSGIC_CACHE"):
        open_dataset("scenes")
    assert files() == before
