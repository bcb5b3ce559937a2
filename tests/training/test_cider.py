import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import PAD, Vocabulary
from wsgic_lib.training.cider import CiderD


def padded(photos):
    C, T = max(map(len, photos)), max(len(ids) for photo in photos for ids in photo)
    return torch.tensor([[ids + [PAD] * (T - len(ids)) for ids in photo + [[]] * (C - len(photo))] for photo in photos])


def both(photos, captions):
    """Every training photo gets a caption, so pycocoevalcap counts the same frequencies."""
    texts = [{n: [" ".join(map(str, ids)) for ids in photo] for n, photo in enumerate(x)} for x in (photos, captions)]
    return CiderD(photos)(padded(captions), padded(photos))[:, 0].numpy(), Cider().compute_score(*texts)[1]


def caption(words):
    return st.lists(st.integers(4, 3 + words), min_size=1, max_size=9)


@given(st.lists(st.tuples(st.lists(caption(4), min_size=1, max_size=4), caption(6)), min_size=1, max_size=8))
def test_the_reward_is_pycocoevalcaps_with_repeats_and_unseen_words(pairs):
    ours, theirs = both([photo for photo, _ in pairs], [[written] for _, written in pairs])
    assert ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.shared
def test_the_reward_is_pycocoevalcaps_on_real_captions(flickr8k):
    texts = [[words(text) for text in flickr8k.captions(id)] for id in flickr8k.ids("val")]
    vocabulary = Vocabulary.build((text for photo in texts for text in photo), 1)
    ids = [[vocabulary.encode(text) for text in photo] for photo in texts]
    ours, theirs = both([photo[1:] for photo in ids], [photo[:1] for photo in ids])
    assert ours == pytest.approx(theirs, abs=1e-6)
    assert ours.mean() > 0.3


def test_frequencies_are_the_training_sets_whatever_is_in_the_batch():
    photos = [[[4, 5, 6]], [[4, 7]], [[8, 9, 5]]]
    cider, captions = CiderD(photos), padded([[[4, 5], [6]]] * 3)
    assert torch.equal(cider(captions[:1], padded(photos[:1])), cider(captions, padded(photos))[:1])
    assert cider(captions[:1], padded(photos[:1])).min() > 0
