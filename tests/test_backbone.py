import os
import shutil
import socket
import subprocess
import sys
from unittest.mock import Mock

import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.backbone import BackboneSettings, VisionTransformer, find_file


@pytest.mark.parametrize(
    ("name", "size", "patches", "width"),
    [
        ("deit_base_patch16_384.fb_in1k", 384, 576, 768),  # the paper's
        ("deit_tiny_distilled_patch16_224", 224, 196, 192),
        ("swin_tiny_patch4_window7_224", 224, 49, 768),
    ],
)
def test_shapes_of_the_ablated_backbones(name, size, patches, width):
    backbone = VisionTransformer(BackboneSettings(name=name, size=size, pretrained=False))
    assert (backbone.patches, backbone.width) == (patches, width)
    assert backbone([torch.zeros(size, size, 3, dtype=torch.uint8)]).shape == (1, 1 + patches, width)


def test_a_failed_download_says_how_to_use_a_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("WSGIC_BACKBONES", raising=False)
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(
        [sys.executable, "-m", "wsgic_lib", "caption"], env=environment, capture_output=True, text=True
    )
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert "could not be downloaded" in line
    assert "WSGIC_BACKBONES=DIR" in line


def test_a_backbone_from_a_folder(tmp_path, monkeypatch):
    settings = BackboneSettings()
    expected, weights = VisionTransformer(settings).fingerprint, find_file(settings.name)
    monkeypatch.setenv("WSGIC_BACKBONES", str(tmp_path))
    path = tmp_path / settings.name / "model.safetensors"
    with pytest.raises(InputError, match="no such file"):
        VisionTransformer(settings)
    path.parent.mkdir()
    path.write_bytes(b"<html>")
    with pytest.raises(InputError, match="not the weights"):
        VisionTransformer(settings)
    shutil.copyfile(weights, path)
    assert VisionTransformer(settings).fingerprint == expected


def test_the_default_model_loads_with_no_network_once_its_backbones_are_there(aligned, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", connect := Mock(side_effect=OSError))
    monkeypatch.setattr(socket, "getaddrinfo", connect)
    assert wsgic.load().caption(wsgic.sample_photos()[2]).words
    connect.assert_not_called()
