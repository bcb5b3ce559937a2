import json

import pytest
from PIL import Image

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.metrics.grounding import Prediction, f1_scores, hit
from wsgic_lib.text.lemmas import classes_of

CAPTIONS = {
    "images": [{"id": n, "file_name": f"{n:012}.jpg", "width": 100, "height": 80} for n in (1, 2, 3)],
    "annotations": [
        {"image_id": 1, "caption": "Two men, eating hot dogs.\n"},
        {"image_id": 1, "caption": "A cat."},
        {"image_id": "2", "caption": "An empty room"},
    ],
}
INSTANCES = {
    "categories": [{"id": n, "name": name} for n, name in enumerate(["person", "dog", "hot dog", "cat"], 1)],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 20], "iscrowd": 0, "segmentation": [[0, 0, 9, 9, 0, 9]]},
        {"image_id": 1, "category_id": 1, "bbox": [60, 0, 40, 20], "iscrowd": 1, "segmentation": {"counts": [3, 4]}},
        {"image_id": 1, "category_id": 3, "bbox": [5, 5, 4, 4], "iscrowd": 0},
    ],
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "annotations").mkdir(), (tmp_path / "val2017").mkdir()
    for name, content in {"captions": CAPTIONS, "instances": INSTANCES}.items():
        (tmp_path / f"annotations/{name}_val2017.json").write_text(json.dumps(content), "utf-8-sig")
    for image in CAPTIONS["images"]:
        Image.new("RGB", (50, 40)).save(tmp_path / "val2017" / image["file_name"])
    (tmp_path / "coco_class_name.txt").write_bytes(b"person, Man,  woman \r\n\r\ndog, puppy\r\n")
    return tmp_path


def test_a_word_may_mean_any_instance_a_crowd_or_all_of_them(folder):
    first, second = wsgic.open_dataset(folder).references("val")
    men, food = first.captions[0].mentions
    assert [(m.index, m.label) for m in (men, food)] == [(1, "person"), (5, "hot dog")]
    assert all(hit(box, men) for box in [(0, 0, 9, 19), (60, 0, 99, 19), (0, 0, 99, 19)])
    assert not hit((20, 0, 50, 19), men)
    assert (first.size, food.box) == ((100, 80), (5, 5, 8, 8))
    assert first.captions[1].mentions == second.captions[0].mentions == ()


def test_a_mentions_index_is_the_words_index_in_the_records_caption(folder):
    dataset = wsgic.open_dataset(folder)
    caption, reference = dataset.records("val")[0].captions[0], dataset.references("val")[0].captions[0]
    assert [caption.split()[mention.index] for mention in reference.mentions] == ["men", "dogs"]


def test_a_name_of_two_words_is_one_thing():
    classes = {"teddy bear": "teddy bear", "bear": "bear", "baseball": "ball", "baseball bat": "bat"}
    words = ["bear", "teddy", "bears", "baseball", "bat", "baseball"]
    assert classes_of(words, classes) == ["bear", None, "teddy bear", None, "bat", "ball"]


def test_training_never_opens_the_boxes_and_never_reads_held_out_captions(folder):
    (folder / "annotations/instances_val2017.json").unlink()
    (folder / "train.txt").write_text("000000000002.jpg\n")
    (folder / "captions_without_photos.tsv").write_bytes(b"id\tcaption\r\n7\ta bus\r\n\r\n01\tleak\r\n7\ta red bus\r\n")
    dataset = wsgic.open_dataset(folder)
    assert [record.captions for record in dataset.records("train")] == [("An empty room",)]
    assert dataset.captions_without_photos() == [("a bus", "a red bus")]
    for split in ("val", "test"):
        (folder / f"{split}.txt").write_text("2")
    assert wsgic.open_dataset(folder).captions_without_photos()[0] == dataset.captions("1")
    (folder / "captions_without_photos.tsv").write_text("7\ta bus\nimg8\ta car")
    with pytest.raises(InputError, match="line 2"):
        dataset.captions_without_photos()


def test_a_synonym_with_no_box_is_not_an_invented_word(folder):
    captions = [{"image_id": n, "caption": text} for n, text in [(1, "a man"), (2, "a woman")]]
    (folder / "annotations/captions_val2017.json").write_text(json.dumps(CAPTIONS | {"annotations": captions}))
    said = [Prediction(1, "person", (0, 0, 9, 19))]
    assert f1_scores(wsgic.open_dataset(folder).references("val"), {"1": said, "2": said})["precision_all"] == 100


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("annotations/captions_val2017.json", "{", "not COCO's JSON"),
        ("annotations/instances_val2017.json", json.dumps(INSTANCES).replace("[5, 5, 4, 4]", "[5]"), r"2\.bbox"),
        ("annotations/instances_val2017.json", json.dumps(INSTANCES | {"categories": []}), "no category 1"),
        ("val.txt", "9", "id '9'"),
        ("train.txt", "1", "val.txt: No such file"),
    ],
)
def test_a_broken_file_is_named(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(InputError, match=message):
        wsgic.open_dataset(folder).references("val")


def test_a_missing_split_or_photo_is_explained(folder):
    with pytest.raises(InputError, match=r"no test split.*val2017"):
        wsgic.open_dataset(folder).records("test")
    (folder / "val2017/000000000002.jpg").unlink()
    with pytest.raises(InputError, match="val photos are missing: 2"):
        wsgic.open_dataset(folder).records("val")


@pytest.mark.shared
def test_cocos_own_files(shared):
    dataset = wsgic.open_dataset(shared / "data/coco-tiny")
    boxes = [box for photo in dataset.instances("val").values() for found in photo.values() for box in found]
    assert (len(dataset.records("val")), len(dataset.classes()), len(boxes)) == (50, 80, 382)
    assert any(caption.mentions for reference in dataset.references("val") for caption in reference.captions)


def write_captions(folder, part, names, captioned=None):
    images = [{"id": id, "file_name": name, "width": 9, "height": 9} for id, name in names]
    captions = [{"image_id": id, "caption": "a dog"} for id in captioned or dict(names)]
    (folder / f"annotations/captions_{part}.json").write_text(json.dumps({"images": images, "annotations": captions}))


@pytest.mark.parametrize("names", [[(1, "a.jpg")], [(7, "a.jpg"), ("7", "b.jpg")]])
def test_two_photos_with_one_id_are_refused(folder, names):
    write_captions(folder, "train2017", names)
    with pytest.raises(InputError, match=f"both have id {names[0][0]}"):
        wsgic.open_dataset(folder).ids("train")


def test_cocos_2014_and_2017_parts_may_lie_together(folder):
    write_captions(folder, "val2014", [(1, "COCO_val2014_000000000001.jpg")])
    assert wsgic.open_dataset(folder).ids("val") == ["1", "2"]


def test_an_id_may_be_any_text_and_a_caption_of_no_photo_is_reported(folder, caplog):
    write_captions(folder, "train2017", [("img_0a", "a.jpg")], captioned=["img_0a", 99])
    (folder / "train.txt").write_text("img_0a")
    assert wsgic.open_dataset(folder).ids("train") == ["img_0a"]
    assert "such as 99, are of no listed image" in caplog.text
