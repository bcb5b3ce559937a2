"""The aligned model's parts, on tensors whose answers are known."""

import math

import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from wsgic_lib.aligned.aligner import Aligner, pool, smooth
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.imagine import describe, predict
from wsgic_lib.aligned.model import Aligned
from wsgic_lib.aligned.nouns import choose_nouns, noun_of_each_word
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.network import Batch, shift
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_vote_is_shared_among_patches_that_look_alike():
    dino = torch.tensor([[[1.0, 0], [1, 0], [0, 1]]])
    assert_close(smooth(torch.tensor([[[1.0, 0, 0]]]), dino, 0.01), torch.tensor([[[0.5, 0.5, 0]]]))


def test_pooling_runs_from_the_maximum_to_the_mean():
    votes = torch.tensor([0.0, 0, 0, math.log(3)])
    assert [pool(votes, t).item() / math.log(3) for t in (1e-3, 1, 1e6)] == pytest.approx([1, 1 / 2, 1 / 4])


def test_the_aligner_finds_the_patch_from_photo_labels_alone():
    nouns, looks = F.normalize(torch.randn(6, J), dim=-1), torch.eye(16)
    aligner = Aligner(16)
    optimizer = torch.optim.Adam(aligner.parameters(), 0.01)
    for _ in range(100):
        shown = torch.randint(16, (24, 5))  # five patches a photo; looks 6 to 15 have no name
        named = (shown[..., None] == torch.arange(6)).any(1)
        optimizer.zero_grad()
        aligner.loss(nouns, looks[shown], named.float()).backward()
        optimizer.step()
    assert aligner(nouns, looks[None])[0].argmax(1).tolist() == list(range(6))


def test_the_writer_steps_as_it_trains_and_imagined_photos_skip_the_aligner():
    network = Aligned(AlignedSettings(width=12, word_width=8), J + 4, words=9, nouns=3).eval()
    features, ids, named = torch.randn(2, 5, J + 4), torch.randint(4, 9, (2, 3, 6)), torch.eye(3).bool()[:2]
    memory = network.encode(features)
    assert_close(network.teacher_force(memory, ids)[0], network.run(memory, network.start(memory, 3), shift(ids))[0])
    real, imagined = (network.losses(Batch(x, ids, named)) for x in (features, features[:, :1]))
    sum(real.values()).backward()
    assert all(parameter.grad.any() for parameter in network.parameters())
    assert real.pop("mil") > 0
    assert_close(real, imagined)


def test_common_words_count_less_in_a_description():
    common, rare = describe([[[0] * 97], [[0, 1], []]], torch.eye(2))
    assert_close(common, torch.tensor([1.0, 0]))
    assert rare[1] > 40 * rare[0] > 0


def test_imagined_photos_follow_the_rule_that_real_ones_show():
    texts, rule = F.normalize(torch.randn(2020, 8), dim=-1), torch.randn(8, 12)
    photos = 5 + texts @ rule
    assert_close(predict(texts, photos[:2000])[2000:], photos[2000:], atol=0.2, rtol=0)


def test_nouns_come_from_the_captions_with_one_label_for_singular_and_plural():
    photos = [["a dog runs", "two dogs"], ["a man in shorts"], ["short men and a dog"], ["a bus", "dogs run in shorts"]]
    vocabulary = Vocabulary.build((words(text) for photo in photos for text in photo), min_count=1)
    nouns = choose_nouns(photos, vocabulary, min_photos=2)
    assert nouns == ["dog", "man", "shorts"]
    places = noun_of_each_word(vocabulary, nouns)
    assert [places[id] for id in vocabulary.encode(["dogs", "men", "shorts", "short", "bus"])] == [0, 1, 2, 3, 3]
