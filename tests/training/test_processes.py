"""Two processes against one. The photos have unequal numbers of captions, and batches do not divide by two."""

import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.training.runs import read_history

PROGRAM = Path(__file__).with_name("launched.py")
COMMON = {"epochs": 2, "batch_photos": 5, "min_count": 1, "model.dropout": 0}
SGD = COMMON | {"optimizer": "sgd", "model.noun_count": 2}  # Adam would blow up a gradient that is only rounding
RUNS = {
    "top-down": ("scenes", COMMON),
    "pagnet": ("pagnet-scenes", SGD | {"model.update_after": 2, "model.updates": 2, "model.map_passes": 1}),
    "aligned": ("aligned-scenes", SGD | {"train_photos": 7, "val_photos": 2, "model.imagined": 3}),
    "self-critical": ("self-critical", {"start": "scenes", "epochs": 1, "batch_photos": 5}),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("processes")
    data = generate_scenes(folder / "scenes", train=16, val=53, test=1)
    for n, path in enumerate(sorted(data.glob("Sentences/train-*"))):
        path.write_text("\n".join(path.read_text().splitlines()[: 2 + n % 4]))
        (data / f"Sentences/{n}.txt").write_text(path.read_text())  # captions with no photo
    runs = {name: [recipe, str(data), settings] for name, (recipe, settings) in RUNS.items()}
    with pytest.MonkeyPatch.context() as patch, socket.socket() as probe:
        patch.setenv("WSGIC_PRECISION", "float32")
        runpy.run_path(PROGRAM)["main"](folder / "one", runs)
        probe.bind(("127.0.0.1", 0))
        launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
        launch.append(f"--main_process_port={probe.getsockname()[1]}")
        probe.close()
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
        subprocess.run([*launch, PROGRAM, folder / "two", json.dumps(runs)], env=environment, check=True, timeout=600)
    return folder


@pytest.mark.parametrize("name", ["top-down", "pagnet", "aligned"])
def test_two_processes_reach_the_weights_and_scores_of_one(trained, name):
    one, two = (load_file(trained / count / name / "checkpoint.safetensors") for count in ("one", "two"))
    weights = [key for key in one if key.startswith("network/")]
    torch.testing.assert_close(
        {key: two[key] for key in weights}, {key: one[key] for key in weights}, atol=2e-4, rtol=1e-4
    )
    for alone, shared in zip(*(read_history(trained / count / name) for count in ("one", "two")), strict=True):
        assert shared | {"seconds": 0} == pytest.approx(alone | {"seconds": 0}, rel=1e-3)


@pytest.mark.parametrize("name", RUNS)
def test_each_validation_photo_is_scored_once(trained, name):
    one, two, other = (
        trained / path.format(name) for path in ("one/scored-{}-0", "two/scored-{}-0", "two/scored-{}-1")
    )
    scored = [json.loads(path.with_suffix(".json").read_text()) for path in (one, two, other)]
    assert scored[0] == scored[1] == scored[2]
    assert len(scored[0]) == (2 if name == "aligned" else 53)


@pytest.mark.slow
def test_the_documented_command_trains_and_resumes(scenes, tmp_path):
    command = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        "2",
        "-m",
        "wsgic_lib",
    ]
    command += ["train", "scenes", "--data", scenes, "--out", tmp_path, "--set", "epochs=2"]
    for _ in range(2):
        said = subprocess.check_output(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, text=True, timeout=600)
        assert said.count("The model is in") == 1 and len(read_history(tmp_path)) == 2
