import shutil

import wsgic_lib as wsgic
from wsgic_lib import book, files


def test_split_lists_alone_are_not_a_data_set(tmp_path, monkeypatch):
    monkeypatch.setenv("WSGIC_DATA", str(tmp_path))
    folder = tmp_path / "flickr8k-entities"
    (folder / "images").mkdir(parents=True)
    (folder / "train.txt").write_text("1")
    assert book.data_folder(folder.name) is None
    assert book.gallery(2) == wsgic.sample_photos()[:2]
    shutil.copy(wsgic.sample_photos()[0], folder / "images")
    assert book.data_folder(folder.name) == folder


def test_a_chapter_finds_the_clones_data_from_its_own_folder(tmp_path, monkeypatch):
    for name in ("book", "data/results", "data/gallery"):
        (tmp_path / name).mkdir(parents=True)
    photo = shutil.copy(wsgic.sample_photos()[0], tmp_path / "data/gallery/mine.jpg")
    monkeypatch.delenv("WSGIC_DATA", raising=False)
    monkeypatch.setattr(files, "_PACKAGE", tmp_path / "wsgic_lib")
    monkeypatch.chdir(tmp_path / "book")
    assert book.gallery(2) == [photo]
