import dataclasses
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from wsgic_lib import InputError, open_dataset
from wsgic_lib.data.records import Mention, Record
from wsgic_lib.metrics.official import read_reference

SENTENCES = (
    "[/EN#1/people/other Two Men] walk [/EN#2/animals a dog] in [/EN#3/scene a park] .\n"
    "[/EN#0/notvisual A man] holds [/EN#4/other a gizmo]\n"
)


def thing(names, box=None):
    edges = "".join(f"<{k}>{v}</{k}>" for k, v in zip(["xmin", "ymin", "xmax", "ymax"], box or [], strict=False))
    body = f"<bndbox>{edges}</bndbox>" if box else "<nobndbox>0</nobndbox><scene>1</scene>"
    return "<object>" + "".join(f"<name>{name}</name>" for name in names) + body + "</object>"


@pytest.fixture
def folder(tmp_path):
    things = thing("1", [1, 11, 20, 50]) + thing("1", [31, 6, 40, 45]) + thing("24", [51, 51, 60, 60]) + thing("3")
    files = {
        "Sentences/77.txt": SENTENCES,
        "Annotations/77.xml": f"<annotation><size><width>500</width><height>300</height></size>{things}</annotation>",
        "test.txt": "77\n",
        "flickr30k_class_name.txt": "man\ndog\npark\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "images").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "images/77.jpg")
    return tmp_path


def test_a_record_has_no_room_for_a_box():
    assert [field.name for field in dataclasses.fields(Record)] == ["id", "image", "captions"]
    assert not hasattr(Record("1", None, ()), "__dict__")


def test_records_and_references(folder):
    dataset = open_dataset(folder)
    assert dataset.records("test")[0].captions == ("Two Men walk a dog in a park .", "A man holds a gizmo")
    (reference,) = dataset.references("test")
    assert reference.size == (500, 300)  # the XML's, not the file's
    assert reference.captions[0].mentions == (
        Mention(1, "man", (0, 5, 39, 49), types=("people", "other")),
        Mention(4, "dog", (50, 50, 59, 59), types=("animals",)),
    )
    assert reference.captions[1].mentions == ()


def test_files_as_people_save_them_read_the_same(folder):
    clean = open_dataset(folder).references("test")
    for path in folder.rglob("*.txt"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    (folder / "images/77.jpg").rename(folder / "images/77_0a1b2c3d4e.JPG")
    (folder / "images").rename(folder / "Flicker8k_Dataset")
    for name in ("Sentences", "Annotations"):
        shutil.move(folder / name, folder / "packed" / name)
    shutil.make_archive(folder / "annotations", "zip", folder / "packed")
    assert open_dataset(folder).references("test") == clean
    assert open_dataset(folder).records("test")[0].image.name == "77_0a1b2c3d4e.JPG"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("test.txt", None, "test.txt: No such file"),
        ("test.txt", b"", "lists no photos"),
        ("test.txt", b"77\n78", "1 of its 2 test photos are missing: 78"),
        ("Sentences/77.txt", b"\n", "77.txt has no captions"),
        ("Sentences/77.txt", b"[/EN#1/people A man", "bracket"),
        ("Sentences/77.txt", "café".encode("latin-1"), "77.txt: not UTF-8"),
        ("Annotations/77.xml", b"<annotation>", "77.xml is malformed"),
        ("Annotations/77.xml", b"<annotation/>", "77.xml is malformed"),
        ("flickr30k_class_name.txt", None, "no flickr30k_class_name.txt"),
    ],
)
def test_what_is_wrong_is_named(folder, name, content, message):
    (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_dataset(folder).records("test")
        open_dataset(folder).references("test")


@pytest.mark.shared
def test_the_reader_rebuilds_the_evaluators_reference(flickr8k, shared):
    expected = {image.id: image for image in read_reference(shared / "cases/grounding/val-reference.json")}
    pairs = [p for r in flickr8k.references("val") for p in zip(r.captions, expected[r.id].captions, strict=True)]
    assert len(pairs) == 2500
    untyped = [(replace(ours, mentions=tuple(replace(m, types=()) for m in ours.mentions)), it) for ours, it in pairs]
    assert sum(ours != theirs for ours, theirs in untyped) <= 1  # only our lemmatiser knows "scarves"


@pytest.mark.shared
def test_our_split_lists_are_the_ones_measured_on(root, flickr8k):
    for split in ("train", "val", "test"):
        assert (root / f"data/flickr8k-entities/{split}.txt").read_text().split() == flickr8k.ids(split)
