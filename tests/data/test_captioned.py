import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.data.check import check
from wsgic_lib.data.splits import SPLITS, split_by_lot
from wsgic_lib.data.table import read_table
from wsgic_lib.training.corpora import corpora
from wsgic_lib.training.recipe_files import load_recipe

NAMES = ["a.png", "café b.png", "c.png", "d.png"]
CLEAN = 'image,caption\na.png,"A dog, running"\na.png,a dog runs; fast\ncafé b.png,a cup\nc.png,two cats\nd.png,a hat\n'


def make(folder, text=CLEAN, file="captions.csv", images="images", names=NAMES):
    (folder / images).mkdir(parents=True)
    for n, name in enumerate(names):
        Image.new("RGB", (40, 30), (n, 0, 0)).save(folder / images / name)
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def held(folder):
    dataset = wsgic.open_dataset(folder)
    return {split: [(r.id, r.image.name, r.captions) for r in dataset.records(split)] for split in SPLITS}


def rewritten(**dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(csv.reader(CLEAN.splitlines()))
    return text.getvalue()


MESSY = {
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": rewritten(delimiter="\t").encode("utf-16"),
    "semicolons": rewritten(delimiter=";"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "case": CLEAN.replace("image,caption", " Image , CAPTION ").replace("a.png", "A.PNG"),
    "title": 'My "photos, with an image and a caption each\n\n' + CLEAN,
    "sep": "sep=;\n" + rewritten(delimiter=";"),
    "empty rows": CLEAN.replace("\nc.png", "\n\n,\n ,,\nc.png") + "\n\n",
    "quoted newline": CLEAN.replace("dog, running", "dog,\r\nrunning"),
    "space after the comma": CLEAN.replace("png,", "png, "),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "two files joined": CLEAN.replace("\nc.png", "\nimage,caption\nc.png"),
    "paths": CLEAN.replace("c.png", "images/c.png").replace("d.png", r"C:\me\Images\d.png").replace("a.png", "./a.png"),
    "no extension": CLEAN.replace("c.png", "c"),
    "loose accent": CLEAN.replace("é", "e\u0301"),
    "space after a quote": CLEAN.replace('running"', 'running" '),
    "no last newline": CLEAN.strip(),
    "more columns": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("kind", MESSY)
def test_a_table_as_people_save_it_gives_the_clean_ones_records(tmp_path, kind):
    clean = held(make(tmp_path / "clean"))
    assert held(make(tmp_path / "messy", MESSY[kind], "Captions.CSV", "Images")) == clean
    assert ("a.png", "a.png", ("A dog , running", "a dog runs ; fast")) in [r for rs in clean.values() for r in rs]


@given(st.lists(st.text('ab ,;|\t"\n', min_size=1).filter(str.strip), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, captions, separator):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["caption", "image"], *([text, "x"] for text in captions)])
    assert [row["caption"] for _, row in read_table(path, ["image", "caption"])] == [text.strip() for text in captions]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.png,a dog\n", "no header row"),
        ("", "no header row"),
        ("image,caption\n", "has no captions"),
        ("image,caption,Caption\na.png,x,y", "two columns are called caption"),
        ("image,caption\na.png,x\nc.png,a dog, running", "line 3 has more cells"),
        ('image,caption\na.png,"a dog\nc.png,a cat', "line 2 has a stray quotation mark"),
        ('image,caption\na.png,"a dog\nc.png,a cat\nd.png,a nail of 5"', "line 2 has a stray quotation mark"),
        ('image,caption\na,x\nc,"a dog\nd,a cat', "line 3 has a stray quotation mark"),
        ("image,caption\n,a dog", "line 2 names no image"),
        ("image,caption\na.png,café".encode("cp1252"), "not UTF-8"),
        ("image,caption\na.png," + "a " * 1001, "longer than the limit"),
        ("image,caption,split\na.png,x,train\na.png,y,Test", "two splits"),
        ("image,caption,split\na.png,x,later", "none of train"),
        ("image,caption,split\na.png,x,train\nc.png,y,", "c.png has no split"),
    ],
)
def test_an_ambiguous_table_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        wsgic.open_dataset(make(tmp_path, text))


def test_a_name_that_fits_two_photos_or_another_folders_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match="could mean"):
        wsgic.open_dataset(make(tmp_path / "1", "image,caption\na,x", names=["a.png", "a.jpg"]))
    with pytest.raises(InputError, match=r"missing: old/a\.png"):
        held(make(tmp_path / "2", "image,caption\nold/a.png,x"))


@given(st.integers(1, 400))
def test_the_lot_splits_by_photo_and_leaves_no_split_empty(count):
    splits = split_by_lot(ids := [f"{n}.jpg" for n in range(count)])
    assert sorted(id for part in splits.values() for id in part) == sorted(ids)
    assert splits["train"] and bool(splits["val"]) == bool(splits["test"]) == (count >= 3)
    if count > 60:
        more = split_by_lot(f"{n}.jpg" for n in range(2 * count))
        assert all(set(splits[split]) <= set(more[split]) for split in SPLITS)


def test_lists_win_over_a_split_column_which_wins_over_the_lot(tmp_path):
    folder = make(tmp_path, "image,caption,Split\na.png,x,Validation\nc.png,y,train\ncafé b.png,z,train")
    assert [[id for id, *_ in part] for part in held(folder).values()] == [["c.png", "café b.png"], ["a.png"], []]
    (folder / "test.txt").write_text("café b.png\r\nA\n", encoding="utf-8")
    assert [len(part) for part in held(folder).values()] == [0, 0, 2]


def test_one_photo_is_training_data(tmp_path):
    folder = make(tmp_path / "one", "image,caption\na.png,a red ball")
    model = wsgic.train("fine-tune", folder, tmp_path / "run", {"start": "scenes", "epochs": 1}, progress=False)
    with pytest.raises(InputError, match="test split has no photos"):
        wsgic.evaluate(model, folder)


def test_missing_photos_are_all_listed_before_anything_is_written(tmp_path):
    folder = make(tmp_path / "set", "image,caption,split\na.png,x,train\nb.png,x,train\ne.png,x,val")
    with pytest.raises(InputError, match=r"2 of its 3 .* missing: b\.png, e\.png"):
        wsgic.train("scenes", folder, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_boxes_are_optional_and_only_scoring_reads_them(tmp_path, scene_model):
    folder = make(tmp_path, "image,caption,split\nc.png,two cats on a bus,test\na.png,a dog,test")
    scores = wsgic.evaluate(scene_model, folder, meteor=False, progress=False)
    assert scores["grounding"] == {} and "cider" in scores["captions"] and "grounding" in scores["missing"]
    (folder / "boxes.csv").write_text(
        "image;word;x1;y1;x2;y2\nc.png;Cats;0;0;9,5;9\nc.png;cat;20;0;29;9\nc.png;bus;0;0;39;29"
    )
    cats, bus = wsgic.open_dataset(folder).references("test")[1].captions[0].mentions
    assert (cats.index, cats.label, cats.box, bus.label) == (1, "cat", (0, 0, 29, 9), "bus")
    assert (
        wsgic.evaluate(scene_model, folder, meteor=False, progress=False)["grounding"]["whole_image"]["accuracy"] == 50
    )
    (folder / "boxes.csv").write_text("image,word,x1,y1,x2,y2\nc.png,cat,20,20,5,5")
    assert held(folder)["test"]
    assert "line 2: a box needs x1 <= x2" in check(folder, progress=False).problems[0]


def test_flickr8ks_token_file_with_and_without_its_lists(tmp_path):
    lines = ["a.png#0\tA dog .", "a.png#1\tA pet .", "2258277193_586949ec62.jpg.1#0\tlost", "c.png#0\tA cat ."]
    folder = make(tmp_path, "\r\n".join(lines), "Flickr8k_text/Flickr8k.token.txt", "Flicker8k_Dataset")
    (folder / "Flickr8k_text/Flickr8k.lemma.token.txt").touch()
    assert held(folder)["train"] == [("a", "a.png", ("A dog .", "A pet .")), ("c", "c.png", ("A cat .",))]
    (folder / "Flickr8k_text/Flickr_8k.devImages.txt").write_text("c.png\n")
    assert held(folder)["val"] == [("c", "c.png", ("A cat .",))]


def karpathy(names, splits, **more):
    entries = [
        {"filename": name, "split": split, "sentences": [{"raw": "A dog.", "tokens": ["a", "dog"]}], "imgid": n}
        | {key: values[n] for key, values in more.items()}
        for n, (name, split) in enumerate(zip(names, splits, strict=True))
    ]
    return json.dumps({"images": entries})


def test_karpathys_json_alone_where_restval_is_trained_on(tmp_path):
    text = karpathy(NAMES, ["restval", "train", "val", "test"], cocoid=[7, 8, 9, 10])
    found = held(make(tmp_path, text, "dataset_coco.json", "val2014"))
    assert [[id for id, *_ in part] for part in found.values()] == [["7", "8"], ["9"], ["10"]]
    assert found["test"] == [("10", "d.png", ("A dog .",))]
    (tmp_path / "dataset_coco.json").write_text('{"images": [{"filename": "a.png"}]}')
    with pytest.raises(InputError, match="not Karpathy's JSON"):
        held(tmp_path)


def test_karpathys_json_splits_entities_unless_there_are_lists(own_scenes):
    names = ["train-00000.jpg", "train-00001.jpg", "val-00000.jpg"]
    (own_scenes / "dataset_flickr30k.json").write_text(karpathy(names, ["test", "train", "val"]))
    assert len(wsgic.open_dataset(own_scenes).ids("test")) == 20
    for split in SPLITS:
        (own_scenes / f"{split}.txt").unlink()
    dataset = wsgic.open_dataset(own_scenes)
    assert dataset.ids("test") == ["train-00000"] and dataset.references("test")[0].captions[0].mentions


@pytest.mark.shared
def test_karpathys_json_splits_coco(shared, tmp_path):
    folder = shutil.copytree(shared / "data/coco-tiny", tmp_path / "coco")
    ids = wsgic.open_dataset(folder).ids("val")[:3]
    (folder / "dataset_coco.json").write_text(karpathy(ids, ["restval", "val", "test"], cocoid=list(map(int, ids))))
    dataset = wsgic.open_dataset(folder)
    assert [dataset.ids(split) for split in SPLITS] == [[id] for id in ids]
    assert dataset.references("test")[0].id == ids[2] and not dataset.captions_without_photos()


def test_check_counts_and_names_every_problem(tmp_path, scenes):
    fine = check(scenes, progress=False)
    assert fine.problems == [] and fine.splits["val"]["captions"] == 30 and fine.splits["test"]["boxed_words"] > 100
    folder = make(tmp_path, "image,caption,split\na.png,x,train\nc.png,x,val\nd.png,x,train\ngone.png,x,train")
    shutil.copy(folder / "images/a.png", folder / "images/c.png")
    (folder / "images/d.png").write_text("<html>")
    said = str(check(folder, progress=False))
    for part in ("gone.png (train): no such", "d.png: not an image", "a.png (train), c.png (val)", "1 photos have no"):
        assert part in said


def test_photos_in_a_linked_folder_are_found_once_and_with_no_extension(tmp_path):
    folder = make(tmp_path / "set", "image,caption\ncats/a,x")
    (folder / "images/cats").symlink_to(make(tmp_path / "elsewhere") / "images")
    (folder / "images/again").symlink_to(folder / "images")
    assert held(folder)["train"] == [("cats/a.png", "a.png", ("x",))]


def test_two_photos_never_share_an_id(tmp_path):
    with pytest.raises(InputError, match="would both be photo 1"):
        wsgic.open_dataset(make(tmp_path, "cats/1.jpg#0\ta cat\ndogs/1.jpg#0\ta dog", "all.token"))


def test_boxes_that_cannot_be_scored_are_pointed_out(tmp_path):
    folder = make(tmp_path, "image,caption\na.png,an ice cream cone")
    (folder / "boxes.csv").write_text("image,word,x1,y1,x2,y2\na.png,ice cream cone,0,0,9,9\na.png,puppy,0,0,9,9")
    findings = check(folder, progress=False)
    assert findings.splits["train"]["boxed_words"] == 1 and "['puppy']" in findings.notes[0]
    (folder / "boxes.csv").write_text("image,word,x1,y1,x2,y2\na.png,cone,0.1,0.1,0.5,0.9")
    assert "not a box in the pixels of a.png" in check(folder, progress=False).problems[0]


def test_a_trained_photo_is_known_again_with_other_captions_or_in_another_public_layout(tmp_path, root):
    first = make(tmp_path / "first", "image,caption,split\na.png,a ball,train")
    later = make(tmp_path / "later", "image,caption,split\na.png,a tent,val\nc.png,a kite,train")
    model = wsgic.train("fine-tune", first, tmp_path / "run", {"start": "scenes", "epochs": 1}, progress=False)
    with pytest.raises(InputError, match="trained on every val"):
        wsgic.evaluate(model, later, "val")
    assert corpora(later, load_recipe("fine-tune", {"start": tmp_path / "run"}))[1].records == []
    name = (root / "data/flickr8k-entities/train.txt").read_text().split()[0] + "_0123456789.jpg"
    public = make(tmp_path / "public", karpathy([name], ["test"]), "dataset_flickr8k.json", names=[name])
    with pytest.raises(InputError, match="trained on every test"):
        wsgic.evaluate(wsgic.load("top-down"), public)
