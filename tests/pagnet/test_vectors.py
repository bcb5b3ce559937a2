import pytest
import torch

from wsgic_lib import InputError
from wsgic_lib.pagnet.vectors import counted_vectors, read_vectors
from wsgic_lib.text.vocabulary import Vocabulary

VOCABULARY = Vocabulary(["dog", "cat", "sea"])


def read(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_vectors(tmp_path / "v.txt", VOCABULARY, width=2)


@pytest.mark.parametrize(
    "content",
    [
        "dog 3 4\ncat 0 1\n",
        "2 2\ndog 3 4 \ncat 0 1 \n",
        "\ufeff2 2\r\n\r\ndog 3 4\r\ncat\t0\t1\r\n\r\n",
        "Dog 1 0\ndog 3 4\nDOG 1 0\nCat 0 1",
        "dog 3e0 4.0\ncat 0 1\nsea . . 1 1\n",
    ],
)
def test_a_vector_file_is_read_however_it_was_saved(tmp_path, content):
    assert torch.allclose(read(tmp_path, content), torch.tensor([[0, 0]] * 4 + [[0.6, 0.8], [0, 1], [0, 0]]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("dog 1 2 3\n", "'dog', has 3 numbers, and model.word_width is 2"),
        ("1 3\ndog 1 2 3\n", "has 3 numbers"),
        ("dog 1 2\ncat 1 2\nsea 1", "entry 3, 'sea', has 1 numbers"),
        ("dog 1 2\ncat 1 2\nsea 1 2 3", "entry 3, 'sea', has 3 numbers"),
        ("dog 1 nan\n", "not a finite number"),
        ("dog 0,5 1\n", "not a finite number"),
        ("", "none of the 3 words"),
        (b"1 2\ndog \x00\x00\x80\xbf\x00\x00\x80\xbf", "binary"),
    ],
)
def test_a_wrong_vector_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_words_that_are_used_alike_get_like_vectors():
    texts = [text.split() for text in ("a dog runs", "a cat runs", "the blue sea", "the blue lake")]
    vocabulary = Vocabulary.build(texts, 1)
    vectors = counted_vectors(map(vocabulary.encode, texts), len(vocabulary), width=50)
    dog, cat, sea = vectors[vocabulary.encode(["dog", "cat", "sea"])]
    assert dog @ cat > 0.99 and abs(dog @ sea) < 0.01
    assert vectors.shape == (len(vocabulary), 50) and not vectors[:4].any()
