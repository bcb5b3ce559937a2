import json
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from PIL import Image

from wsgic_lib import InputError, open_dataset, sample_photos, train
from wsgic_lib.catalogue import recipe_names
from wsgic_lib.cli import main


@pytest.fixture
def wsgic(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wsgic", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


def test_a_process_that_ends_well_says_nothing_on_standard_error():
    command = [sys.executable, "-m", "wsgic_lib", "caption", "--model", "scenes", "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_caption_with_no_path_does_the_samples(wsgic):
    code, out, _ = wsgic("caption", "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert code == 0
    assert [line["image"] for line in lines] == list(map(str, sample_photos()))
    for line in lines:
        assert list(line) == ["image", "width", "height", "caption", "words"]
        for word in line["words"]:
            assert list(word) == ["word", "index", "box", "score"]
            assert line["caption"].split()[word["index"]].startswith(word["word"])
            assert 0 <= word["score"] <= 1


def test_bad_photos_get_a_line_each_and_the_rest_are_done(wsgic, tmp_path):
    good = sample_photos()[0]
    for name, content in {"empty.jpg": b"", "cut.jpg": good.read_bytes()[:5000], "page.jpg": b"<html>"}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "bare").mkdir()
    code, out, err = wsgic("caption", tmp_path, "gone.jpg", tmp_path / "bare", good, "--json", "--model", "scenes")
    assert code == 1
    assert json.loads(out)["image"] == str(good)
    for line, name in zip(err.splitlines(), ["bare", "cut.jpg", "empty.jpg", "page.jpg", "gone.jpg"], strict=True):
        assert f"{name}: " in line


def test_drawings_replace_nothing(wsgic, tmp_path):
    Image.new("RGB", (50, 40)).save(tmp_path / "a.png")
    shutil.copy(sample_photos()[0], tmp_path / "a.jpg")
    assert wsgic("caption", tmp_path, "--out", tmp_path, "--model", "scenes")[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a-2.png", "a-3.png", "a.jpg", "a.png"]
    assert Image.open(tmp_path / "a.png").size == (50, 40)


def test_ground(wsgic):
    _, out, _ = wsgic("ground", sample_photos()[3], "A cup, and a spoon. \udce9", "--json")
    assert [(word["word"], word["index"]) for word in json.loads(out)["words"]] == [("cup", 1), ("spoon", 4)]


def test_relations(wsgic, scenes):
    found = json.loads(wsgic("relations", "--data", scenes, "--json")[1])
    assert set(found["relations"]) == {"above", "below", "to the left of", "to the right of"}
    assert (sum(found["relations"].values()), found["coverage"]) == (200, 100)


def test_train_then_evaluate(wsgic, scenes, tmp_path):
    code, _, err = wsgic("train", "scenes", "--data", scenes, "--out", tmp_path, "--set", "epochs=1")
    assert code == 0
    assert "val_cider" in err
    evaluate = ("evaluate", "--data", scenes, "--model", tmp_path, "--no-meteor")
    assert json.loads(wsgic(*evaluate, "--json")[1])["photos"] == 20
    assert all(row in wsgic(*evaluate)[1] for row in ["CIDEr", "Whole image", "Central 80%", "Perfect"])


def test_score(wsgic, root, tmp_path, caplog):
    case = json.loads((root / "tests/metrics/small.json").read_text())[1]
    for name in ("reference", "submission"):
        (tmp_path / name).write_text(json.dumps(case[name]))
    score = ("score", "--reference", tmp_path / "reference", "--submission", tmp_path / "submission", "--json")
    assert json.loads(wsgic(*score)[1]) == case["expected"]
    assert json.loads(wsgic(*score, "--given")[1])["accuracy"] == 50
    assert not caplog.text
    case["reference"]["annotations"].append({"image_id": "absent", "captions": []})
    (tmp_path / "reference").write_text(json.dumps(case["reference"]))
    assert wsgic(*score)[0] == 0
    assert "1 of the reference's" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("caption --model nope", "top-down"),
        ("train nope --out x", "choose from scenes, flickr8k"),
        ("train flickr8k --out x", "needs --data"),
        ("train scenes --out x --set epochs", "KEY=VALUE"),
        ("evaluate --data nowhere", "nowhere: no such folder"),
        ("relations --data .", "no annotations.zip"),
        ("ground gone.jpg dog --model scenes", "gone.jpg: No such file"),
        ("score --reference a --submission b", "a: No such file"),
    ],
)
def test_a_mistake_gets_one_line(wsgic, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = wsgic(*arguments.split())
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_help_and_score_do_not_import_torch():
    code = "import sys, wsgic_lib.cli, wsgic_lib.metrics.official; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_submission_files_score_as_evaluate_does(wsgic, scenes, tmp_path):
    options = ["--data", scenes, "--model", "scenes", "--no-meteor", "--json", "--submission", tmp_path]
    scores = json.loads(wsgic("evaluate", *options)[1])["grounding"]["model"]
    images = [
        {
            "image_id": reference.id,
            "captions": [
                {
                    "tokens": caption.tokens,
                    "process_clss": [m.label for m in caption.mentions],
                    "process_idx": [m.index for m in caption.mentions],
                    "process_bnd_box": [m.box for m in caption.mentions],
                }
                for caption in reference.captions
            ],
        }
        for reference in open_dataset(scenes).references("test")
    ]
    (tmp_path / "reference.json").write_text(json.dumps({"annotations": images}))
    score = ["score", "--json", "--reference", tmp_path / "reference.json", "--submission"]
    written, given = (
        wsgic(*score, tmp_path / "grounding.json"),
        wsgic(*score, tmp_path / "grounding-given.json", "--given"),
    )
    assert json.loads(written[1]) | json.loads(given[1]) == scores and scores["f1_all"] > 20
    assert [list(entry) for entry in json.loads((tmp_path / "captions.json").read_text())] == [
        ["image_id", "caption"]
    ] * 20
    code, _, error = wsgic("evaluate", *options)
    assert code == 1 and "already holds captions.json" in error


def test_data_check_fails_on_a_problem(wsgic, own_scenes):
    assert wsgic("data", "check", own_scenes)[0] == 0
    (own_scenes / "images/val-00001.png").unlink()
    code, out, _ = wsgic("data", "check", own_scenes, "--json")
    assert (code, json.loads(out)["problems"]) == (1, ["val-00001 (val): no such photo"])


def test_a_dry_run_states_the_needs_and_writes_nothing(wsgic, scenes, tmp_path):
    code, out, _ = wsgic("train", "fine-tune", "--start", "scenes", "--data", scenes, "--out", tmp_path, "--dry-run")
    assert code == 0 and "Disk" in out and "Memory" in out and not list(tmp_path.iterdir())


def test_every_recipe_is_listed_with_a_whole_sentence(wsgic):
    lines = wsgic("recipes")[1].splitlines()
    assert [line.split()[0] for line in lines] == recipe_names()
    assert all(line.endswith(".") for line in lines)


def test_drawings_are_not_taken_for_photos_and_equal_names_are_kept_apart(wsgic, tmp_path):
    for name in ("été 1/a.png", "out/a.png"):
        (tmp_path / name).parent.mkdir()
        Image.new("RGB", (50, 40)).save(tmp_path / name)
    runs = [wsgic("caption", tmp_path, "--out", tmp_path / "out", "--model", "scenes", "--json")[1] for _ in range(2)]
    assert runs[0] == runs[1] and len(runs[0].splitlines()) == 2
    assert len(list((tmp_path / "out").iterdir())) == 5


def test_a_name_that_the_terminal_cannot_show_is_escaped(wsgic, tmp_path):
    shutil.copy(sample_photos()[0], tmp_path / "caf\udce9.jpg")
    code, out, _ = wsgic("caption", tmp_path, "--model", "scenes")
    assert (code, out.splitlines()[0]) == (0, rf"{tmp_path}/caf\udce9.jpg")


def test_a_folder_that_cannot_be_read_is_named(wsgic, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    (tmp_path / "locked").mkdir()
    shutil.copy(sample_photos()[0], tmp_path)
    monkeypatch.setattr(os, "scandir", scandir)  # permissions do not bind root
    code, out, err = wsgic("caption", tmp_path, "--model", "scenes", "--json")
    assert (code, len(out.splitlines()), err) == (1, 1, f"error: {tmp_path}/locked: Permission denied\n")


def test_an_interrupted_evaluation_can_be_run_again(wsgic, scenes, tmp_path, monkeypatch):
    command = "evaluate", "--data", scenes, "--model", "scenes", "--no-meteor", "--submission", tmp_path
    with monkeypatch.context() as patch:
        patch.setattr("wsgic_lib.metrics.evaluation.caption_scores", Mock(side_effect=KeyboardInterrupt))
        assert wsgic(*command)[0] == 130
    assert wsgic(*command)[0] == 0


def test_a_run_is_refused_a_name_under_which_it_could_not_be_read(scenes, tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        train("scenes", scenes, tmp_path / "run\udce9")


@pytest.mark.parametrize("arguments", ["release", "grade rgm . --out marks"])
def test_assignments_say_which_extra_they_need(wsgic, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    for name in ("nbgrader", "nbformat"):
        monkeypatch.setitem(sys.modules, name, None)
    code, _, err = wsgic("assignment", *arguments.split())
    assert code == 1 and 'pip install ".[course]"' in err
