import hashlib
import shutil
import zipfile
from types import SimpleNamespace

import pytest
import yaml

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.data.download import download, sources

NAME = "flickr8k-entities"


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.fixture
def mirror(server, scenes, tmp_path, monkeypatch):
    """Our own entry for the set, with its files replaced by small ones of the same shape."""
    entry = sources()[NAME].model_dump(mode="json")
    annotations = {
        f"{kind}/101669240{path.suffix}": path.read_bytes()
        for kind in ("Sentences", "Annotations")
        for path in scenes.glob(f"{kind}/val-00000.*")
    }
    write_zip(server.folder / "annotations.zip", annotations)
    photo = (scenes / "images/val-00000.png").read_bytes()
    write_zip(
        server.folder / "Flickr8k_Dataset.zip",
        {"Flicker8k_Dataset/101669240_b2d3e7f17b.jpg": photo, "__MACOSX/._x": b""},
    )
    (server.folder / "flickr30k_class_name.txt").write_text("ball")
    (server.folder / "split_ids_flickr30k_entities.json").write_text('{"val": [], "test": []}')

    def publish(checksums=True):
        for file in entry["files"]:
            content = (server.folder / (name := file["url"].rpartition("/")[2])).read_bytes()
            digest = hashlib.sha256(content).hexdigest() if checksums else None
            file.update(url=f"{server.url}/{name}", bytes=len(content), sha256=digest)
        (tmp_path / "sources.yaml").write_text(yaml.safe_dump({NAME: entry}))

    publish()
    monkeypatch.setenv("WSGIC_SOURCES", str(tmp_path / "sources.yaml"))
    monkeypatch.setenv("WSGIC_DATA", str(tmp_path / "data"))
    return SimpleNamespace(
        publish=publish, photos=server.folder / "Flickr8k_Dataset.zip", target=tmp_path / "data" / NAME
    )


def test_a_download_opens_with_our_splits_and_is_not_fetched_twice(mirror, server, root):
    shutil.copytree(
        root / "data" / NAME, mirror.target, ignore=lambda _, names: set(names) - {"val.txt"}
    )  # as in a clone
    assert download(NAME, progress=False) == download(NAME) == mirror.target
    dataset = wsgic.open_dataset(mirror.target)
    assert (
        dataset.ids("val")[0] == "101669240" and dataset.photo("101669240") and len(dataset.captions("101669240")) == 5
    )
    assert len(server.asked) == 4 and not (mirror.target / "__MACOSX").exists()
    assert [path.name for path in mirror.target.parent.iterdir() if path.is_dir()] == [NAME]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "could not be downloaded"),
        ("gone", "404"),
        ("changed", "checksum is wrong"),
        ("page", "web page"),
        ("empty", "sent nothing"),
        ("short", "not a whole zip"),
        ("other", "holds no Flicker8k_Dataset"),
        ("../escape", "outside the folder"),
        ("/escape", "outside the folder"),
    ],
)
def test_a_failed_download_leaves_no_folder_and_the_next_try_goes_on(mirror, server, tmp_path, fault, message):
    good = mirror.photos.read_bytes()
    if fault == "cut":
        server.cut.add(mirror.photos.name)
    elif fault in ("changed", "page", "empty", "short"):
        mirror.photos.write_bytes({"page": b"<!DOCTYPE html>", "empty": b""}.get(fault, good[:-30]))
    elif fault != "gone":
        write_zip(mirror.photos, {fault: b"x"})
    if fault != "changed":
        mirror.publish(checksums=False)
    if fault == "gone":
        mirror.photos.unlink()
    with pytest.raises(InputError, match=message):
        download(NAME, progress=False)
    assert not mirror.target.exists() and not list(tmp_path.rglob("escape"))
    mirror.photos.write_bytes(good)
    server.cut.clear()
    assert wsgic.open_dataset(download(NAME, progress=False)).photo("101669240")
    assert server.asked.count("annotations.zip") == 1


def test_too_little_disk_is_noticed_before_any_request(mirror, server, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match=r"needs .* of disk"):
        download(NAME)
    assert server.asked == []


@pytest.mark.parametrize("name", ["train.txt", "notes.txt"])
def test_a_users_files_are_never_replaced(mirror, name):
    mirror.target.mkdir(parents=True)
    (mirror.target / name).write_text("mine")
    with pytest.raises(InputError, match=f"holds {name}"):
        download(NAME)
    assert (mirror.target / name).read_text() == "mine"


def test_every_source_is_https_and_an_unknown_name_gets_the_choices():
    assert all(file.url.startswith("https://") for source in sources().values() for file in source.files)
    with pytest.raises(InputError, match="choose from flickr8k-entities, flickr30k-entities, coco, coco-1k, gallery"):
        download("flickr")


def test_a_disk_that_fills_keeps_the_archives_and_a_linked_folder_is_filled(mirror, server, tmp_path, monkeypatch):
    (tmp_path / "big disk").mkdir()
    mirror.target.parent.mkdir()
    mirror.target.symlink_to(tmp_path / "big disk")
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"Dataset\.zip needs"):
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e9 * (len(server.asked) < 4)))
        download(NAME, progress=False)
    download(NAME, progress=False)
    assert len(server.asked) == 4 and (tmp_path / "big disk/annotations.zip").exists()
