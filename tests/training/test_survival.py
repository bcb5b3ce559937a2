import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.data import cache
from wsgic_lib.metrics.report import report
from wsgic_lib.topdown.model import TopDown
from wsgic_lib.training.budget import estimate
from wsgic_lib.training.checkpoints import read_tensors, write_tensors
from wsgic_lib.training.runs import read_history
from wsgic_lib.training.trainer import Trainer

HERE = Path(__file__).parent
TINY = {"epochs": 2, "backbone.size": 32, "backbone.shape.embed_dim": 8, "model.width": 8, "model.ffn_width": 8}


def train(data, out, progress=False, **changes):
    return wsgic.train("scenes", data, out, TINY | changes, "cpu", progress)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def logged(folder, name):
    return [(event.step, event.value) for event in EventAccumulator(str(folder / "tensorboard")).Reload().Scalars(name)]


@pytest.fixture
def half_done(scenes, tmp_path, monkeypatch):
    real = Trainer.epoch
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Trainer, "epoch", lambda self, stages, n, bar: sys.exit() if n else real(self, stages, n, bar))
        train(scenes, tmp_path / "run")
    return tmp_path / "run"


def test_a_run_killed_twenty_times_ends_as_an_unbroken_one(scenes, tmp_path):
    deaths = json.loads(subprocess.check_output([sys.executable, HERE / "killed.py", scenes, tmp_path]))
    assert sum(status == -9 for status, _ in deaths) >= 15 and {status for status, _ in deaths} <= {-9, 0}
    assert len({epochs for _, epochs in deaths}) > 2
    unbroken, broken = (load_file(tmp_path / run / "checkpoint.safetensors") for run in ("unbroken", "broken"))
    assert unbroken.keys() == broken.keys() and all(torch.equal(unbroken[name], broken[name]) for name in unbroken)
    assert logged(tmp_path / "broken", "xe") == logged(tmp_path / "unbroken", "xe")
    assert [epoch for epoch, _ in logged(tmp_path / "broken", "xe")] == list(range(1, 25))


def test_a_moved_run_resumes_and_tensorboard_has_its_curves(half_done, scenes, tmp_path):
    moved = half_done.rename(tmp_path / "déjà vu")
    assert train(scenes, moved).caption(scenes / "images/val-00000.png").text
    assert logged(moved, "val_xe") == [(row["epoch"], pytest.approx(row["val_xe"])) for row in read_history(moved)]
    assert len(read_history(moved)) == 2


def test_a_run_in_format_1_loads_and_resumes(scenes, tmp_path):
    folder = shutil.copytree(HERE / "format-1", tmp_path / "run")
    (first,) = read_history(folder)
    assert wsgic.load(folder).config.format == 1
    train(scenes, folder)
    assert read_history(folder)[0] == first and read_history(folder)[1]["xe"] < first["xe"]


def test_a_newer_checkpoint_is_refused(half_done, scenes):
    tensors, metadata = read_tensors(half_done / "checkpoint.safetensors")
    write_tensors(half_done / "checkpoint.safetensors", tensors, metadata | {"format": "2"})
    with pytest.raises(InputError, match="format 2"):
        train(scenes, half_done)


def test_a_full_disk_leaves_the_last_checkpoint(half_done, scenes, monkeypatch):
    def full(path, data):
        with path.open("wb") as file:
            file.write(data[: 100 if "checkpoint" in path.name else None])
        if "checkpoint" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    before = files(half_done)
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*checkpoint\.safetensors"):
        patch.setattr(Path, "write_bytes", full)
        train(scenes, half_done)
    assert files(half_done) == before
    train(scenes, half_done)


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("training", [True, False])
def test_a_nan_loss_leaves_the_last_checkpoint(scenes, half_done, monkeypatch, precision, training):
    real, before = TopDown.cross_entropy, (half_done / "checkpoint.safetensors").read_bytes()
    monkeypatch.setenv("WSGIC_PRECISION", precision)
    monkeypatch.setattr(
        TopDown, "cross_entropy", lambda s, *x: real(s, *x) * (torch.nan if s.training == training else 1)
    )
    with pytest.raises(InputError, match="diverged"):
        train(scenes, half_done)
    assert (half_done / "checkpoint.safetensors").read_bytes() == before


def test_float16_scales_its_loss_and_keeps_the_scale(scenes, tmp_path, monkeypatch):
    monkeypatch.setenv("WSGIC_PRECISION", "float16")
    train(scenes, tmp_path, batch_photos=5)
    first, last = read_history(tmp_path)
    assert last["val_xe"] < first["val_xe"]
    assert json.loads(read_tensors(tmp_path / "checkpoint.safetensors")[1]["scaler"])["scale"] > 1


@pytest.mark.parametrize("name", ["notes.txt", "config.json", "weights.safetensors", ".git/HEAD", "trained_on.txt"])
def test_a_folder_with_other_files_is_refused_and_left_alone(scenes, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name.partition("/")[0]):
        train(scenes, tmp_path)
    assert files(tmp_path) == {tmp_path / name: b"mine"}


def test_a_file_browsers_litter_is_not_in_the_way(scenes, tmp_path):
    (tmp_path / ".DS_Store").write_text("x")
    assert train(scenes, tmp_path).vocabulary.words


def test_needs_are_stated_first_and_a_run_with_no_room_for_the_cache_is_the_same(scenes, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cache, "BATCH", 1)  # or rounding could depend on a photo's neighbours
    monkeypatch.setenv("WSGIC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WSGIC_CACHE_GB", "0")
    needs = estimate("scenes", scenes, tmp_path / "live", TINY)
    assert not (tmp_path / "live").exists()
    train(scenes, tmp_path / "live", progress=True)
    assert "will not be cached" in capsys.readouterr().err.partition("\nMemory on cpu")[0]
    assert not any(files(tmp_path / "cache").values())
    monkeypatch.delenv("WSGIC_CACHE_GB")
    train(scenes, tmp_path / "cached")
    (table,) = tmp_path.glob("cache/*/*/features.f16")
    assert needs.features == table.stat().st_size * 40 / 46  # the training photos' share
    assert len({(tmp_path / run / "weights.safetensors").read_bytes() for run in ("live", "cached")}) == 1
    assert estimate("scenes", scenes, tmp_path / "x", TINY | {"batch_photos": 40}).memory > 1.5 * needs.memory


def test_a_run_is_not_scored_on_photos_that_it_trained_on(scenes, own_scenes, tmp_path):
    train(scenes, tmp_path / "run")
    (own_scenes / "test.txt").write_text("test-00000 train-00003")
    (own_scenes / "train.txt").write_text("train-00000")
    later = wsgic.train("fine-tune", own_scenes, tmp_path / "later", {"start": tmp_path / "run"}, progress=False)
    for model in (wsgic.load(tmp_path / "run"), later):
        scores = wsgic.evaluate(model, own_scenes, meteor=False, progress=False)
        assert (scores["photos"], scores["left_out"]) == (1, 1) and "1 of this split's photos" in report(scores)


def test_a_photo_that_broke_the_first_epoch_can_be_mended(scenes, own_scenes, tmp_path, monkeypatch):
    monkeypatch.setenv("WSGIC_PRECISION", "bfloat16")  # so that uncached features are tried in mixed precision
    monkeypatch.setenv("WSGIC_CACHE_GB", "0")
    (own_scenes / "images/train-00007.png").write_text("broken")
    with pytest.raises(InputError, match="train-00007"):
        train(own_scenes, tmp_path / "run")
    shutil.copy(scenes / "images/train-00007.png", own_scenes / "images")
    train(own_scenes, tmp_path / "run")
    (tmp_path / "run/history.json").write_text("")
    train(own_scenes, tmp_path / "run")
    assert len(read_history(tmp_path / "run")) == 2


def test_weights_too_large_to_save_are_a_divergence(own_scenes, tmp_path):
    (own_scenes / "val.txt").unlink()
    with pytest.raises(InputError, match="diverged"):
        train(own_scenes, tmp_path / "run", epochs=1, batch_photos=40, learning_rate=1e6)
