from itertools import product

import pytest
import torch

from wsgic_lib.network import Network
from wsgic_lib.search import beam_search
from wsgic_lib.text.vocabulary import END, PAD, START, UNKNOWN


class Trigrams(Network):
    """The memory is a table (B, before last, last, next) of logits, so a state that follows the wrong beam shows."""

    encode = losses = None

    def select(self, memory, photos):
        return memory[photos]

    def start(self, memory, captions):
        return (torch.full((len(memory), captions), START),)

    def step(self, memory, state, previous):
        return memory[torch.arange(len(memory))[:, None], state[0], previous], (previous,)

    def logits(self, c):
        return c


def tables(seed, photos=4):
    return 2 * torch.randn(photos, 7, 7, 7, generator=torch.Generator().manual_seed(seed))


def written(ids):
    return [row[row != PAD].tolist() for row in ids]


def likeliest(table, longest):
    def log_p(words):
        path = [START, START, *words]
        return sum(table[a, b].log_softmax(0)[c] for a, b, c in zip(path, path[1:], path[2:], strict=False))

    return max(([*words, END] for n in range(1, longest + 1) for words in product([4, 5, 6], repeat=n)), key=log_p)


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_likeliest_caption_that_ends(seed):
    memory = tables(seed)
    assert written(beam_search(Trigrams(), memory, beam=200, max_words=4)) == [likeliest(table, 3) for table in memory]


def test_a_beam_escapes_the_trap_that_greedy_search_walks_into():
    memory = torch.full((1, 7, 7, 7), -30.0)
    memory[0, START, START, 4:6] = torch.tensor([0.6, 0.4]).log()
    memory[0, START, 4, [END, 5, 6]] = torch.tensor([0.4, 0.3, 0.3]).log()
    memory[0, START, 5, END] = 0
    assert written(beam_search(Trigrams(), memory, beam=1)) == [[4, END]]
    assert written(beam_search(Trigrams(), memory, beam=2)) == [[5, END]]


@pytest.mark.parametrize("beam", [1, 3])
def test_a_caption_comes_back_when_none_ends(beam):
    memory = tables(0)
    memory[..., END] = -1e4
    words = beam_search(Trigrams(), memory, beam, max_words=5)
    assert words.shape == (4, 5)
    assert (words > UNKNOWN).all()


@pytest.mark.parametrize("beam", [1, 64])
@pytest.mark.parametrize("favourite", [PAD, START, UNKNOWN, END])
def test_only_real_words_are_written_however_likely_the_special_ones(favourite, beam):
    memory = tables(1)
    memory[..., favourite] = 50
    for words in written(beam_search(Trigrams(), memory, beam, max_words=4)):
        assert words[0] > UNKNOWN
        assert all(word > UNKNOWN for word in words[:-1]) and words[-1] not in (START, UNKNOWN)


def test_the_bonus_sees_each_beams_own_words():
    def pay_once_for_six(words, photos):
        scores = torch.zeros(*words.shape[:2], 7)
        scores[..., 6] = torch.where((words == 6).any(-1), -100.0, 100.0)
        return scores

    assert [words.count(6) for words in written(beam_search(Trigrams(), tables(2), 3, pay_once_for_six))] == [1] * 4


@pytest.mark.parametrize("seed", range(5))
def test_a_photo_keeps_its_own_caption_and_bonus_when_others_leave_the_batch(seed):
    memory, pay = tables(seed, photos=12), torch.randn(12, 1, 7, generator=torch.Generator().manual_seed(seed))
    together = written(beam_search(Trigrams(), memory, 3, lambda words, photos: pay[photos], max_words=8))
    alone = [beam_search(Trigrams(), memory[[n]], 3, lambda *_, n=n: pay[[n]], max_words=8)[0] for n in range(12)]
    assert together == written(alone) and len(set(map(len, together))) > 1
