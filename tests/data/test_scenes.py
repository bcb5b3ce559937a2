import numpy as np
import pytest

from wsgic_lib import open_dataset
from wsgic_lib.data.photos import open_photo
from wsgic_lib.data.scenes import COLOURS, generate_scenes


def test_boxes_are_exact_and_captions_are_true(scenes):
    dataset = open_dataset(scenes)
    for record, reference in zip(dataset.records("train"), dataset.references("train"), strict=True):
        pixels = np.asarray(open_photo(record.image))
        for caption in reference.captions:
            for mention in caption.mentions:
                colour = np.array(COLOURS[caption.tokens[mention.index - 1]])
                y, x = np.nonzero((pixels == colour).all(-1) | (pixels == (colour + 255) // 2).all(-1))
                assert (x.min(), y.min(), x.max(), y.max()) == mention.box
            a, b = (mention.box for mention in caption.mentions)
            truths = {"left": a[2] < b[0], "right": a[0] > b[2], "above": a[3] < b[1], "below": a[1] > b[3]}
            assert [truths[word] for word in caption.tokens if word in truths] == [True]


def test_the_seed_fixes_the_scenes(tmp_path):
    first, again, other = (
        open_dataset(generate_scenes(tmp_path / str(n), 3, 1, 1, seed)).references("train")
        for n, seed in enumerate([0, 0, 1])
    )
    assert first == again != other


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(OSError):
        generate_scenes(tmp_path, 1, 1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
