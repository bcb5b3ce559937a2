"""The aligned model's parts, on tensors whose answers are known."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from wsgic_lib.aligned.agreement import agreement
from wsgic_lib.aligned.aligner import Aligner, pool
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.bonus import PER_WORD, REPEAT, echo_table, noun_bonus
from wsgic_lib.aligned.imagine import describe, predict
from wsgic_lib.aligned.maps import choose, smooth
from wsgic_lib.aligned.model import Aligned
from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.grounding.maps import map_to_box
from wsgic_lib.network import Batch, shift
from wsgic_lib.text.noun_labels import choose_nouns, noun_of_each_word
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import Vocabulary


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_vote_is_shared_among_patches_that_look_alike():
    dino = torch.tensor([[1.0, 0], [1, 0], [0, 1]])
    assert_close(smooth(torch.tensor([[1.0, 0, 0]]), dino @ dino.T, 0.01), torch.tensor([[0.5, 0.5, 0]]))


def test_pooling_runs_from_the_maximum_to_the_mean():
    votes = torch.tensor([0.0, 0, 0, math.log(3)])
    assert [pool(votes, t).item() / math.log(3) for t in (1e-3, 1, 1e6)] == pytest.approx([1, 1 / 2, 1 / 4])


def test_the_aligner_finds_the_patch_from_photo_labels_alone():
    nouns, looks = F.normalize(torch.randn(6, J), dim=-1), torch.eye(16, 384)
    aligner = Aligner(384)
    optimizer = torch.optim.Adam(aligner.parameters(), 0.002)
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
    assert real["mil"] > 0 and "mil" not in imagined
    assert_close(real["nouns"], imagined["nouns"])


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


def test_a_caption_that_shares_rare_words_with_its_photos_others_ranks_highest():
    ranks = agreement([[[4, 5, 6], [4, 5, 6], [4, 7], [8]], [[4, 9]], [[], [4]]])
    assert ranks.shape == (3, 4)
    assert 1 > ranks[0, 0] == ranks[0, 1] > ranks[0, 2] > ranks[0, 3] == ranks[1, 0] > 0


def test_the_bonus_pays_for_a_noun_by_its_lift_and_fines_what_was_said_in_any_form():
    tokens = Vocabulary(["man", "hat", "hats", "cap", "red", "a"]).tokens
    noun_of, vectors = torch.tensor([3, 3, 3, 3, 0, 1, 1, 2, 3, 3]), torch.tensor([[1.0, 0], [0, 2], [1, 3]])
    prior, p = torch.tensor([0.5, 0.01, 0.1]).logit(), torch.tensor([[0.9, 0.2, 0.1]])
    bonus = noun_bonus(p.logit(), prior, noun_of, echo_table(tokens, noun_of, vectors), weight=2)
    after_a, after_red_hat = bonus(torch.tensor([[[1, 9, 9], [1, 8, 5]]]), torch.tensor([0]))[0, :, 4:] - PER_WORD
    man, hat = 2 * math.log(1.8), 2 * math.log(20)
    assert after_a.tolist() == pytest.approx([man, hat, hat, 0, 0, 0], abs=1e-5)
    assert after_red_hat.tolist() == pytest.approx([man, REPEAT, REPEAT, REPEAT, REPEAT, 0], abs=1e-5)


def test_a_clue_puts_out_the_region_that_it_is_far_from_and_no_clue_puts_out_none():
    grid, clue = np.zeros((2, 16, 16), np.float32)
    grid[2:6, 1:4] = grid[2:6, 12:15] = 1
    assert (choose(grid, clue, 0.6, 0.015) == grid).all()
    clue[5:9, 12:15] = 0.2
    assert choose(grid, clue, 0.6, 0.015)[3, [2, 13]].tolist() == pytest.approx([0.4, 1])


def test_a_rejected_peak_leaves_no_rim_in_the_box():
    y, x = np.mgrid[:16, :16]
    left, right = (np.exp(-((x - middle) ** 2 + (y - 8) ** 2) / 8) for middle in (3, 12))
    assert map_to_box(choose(left + 0.7 * right, right, 0.59, 0.015), (16, 16), 0.59, share=0.1)[0] > 8
