"""What must hold under every switch that the paper ablates."""

import pytest
import torch
from pydantic import ValidationError
from torch.nn import functional as F
from torch.testing import assert_close

from wsgic_lib.network import Batch
from wsgic_lib.search import beam_search
from wsgic_lib.text.vocabulary import PAD, START
from wsgic_lib.topdown.model import TopDown
from wsgic_lib.topdown.settings import TopDownSettings

SWITCHES = [
    {},
    {"grounding": "gm"},
    {"grounding": "none"},
    {"cls_token": False},
    {"rel_token": False},
    {"cls_token": False, "rel_token": False},
    {"heads": 1},
    {"relation_layers": 1},
    {"decoder": "transformer"},
]


def make(switch):
    torch.manual_seed(0)
    sizes = {"width": 16, "ffn_width": 16, "heads": 4, "relation_heads": 2, "transformer_layers": 2}
    return TopDown(TopDownSettings(**sizes | switch), feature_width=8, patches=9, words=12, relations=3).eval()


@pytest.fixture(params=SWITCHES, ids=str)
def network(request):
    return make(request.param)


def inputs():
    generator = torch.Generator().manual_seed(1)
    return torch.randn(3, 10, 8, generator=generator), torch.randint(4, 12, (3, 2, 5), generator=generator)


def test_each_switch_changes_the_maps():
    features, words = inputs()
    maps = [n.read(n.encode(features), words)[1] for n in map(make, SWITCHES)]
    assert all(m.shape == (3, 2, 5, 9) for m in maps)
    assert not any(torch.allclose(maps[0], other) for other in maps[1:])


def test_batching_and_padding_change_nothing(network):
    features, words = inputs()
    p, maps = network.read(network.encode(features), F.pad(words, (0, 3, 0, 1), value=PAD))
    alone = network.read(network.encode(features[1:2]), words[1:2, 1:2])
    assert_close(alone, (p[1:2, 1:2, :5], maps[1:2, 1:2, :5]))
    losses = [network.losses(Batch(features, w, torch.ones(3, 3))) for w in (words, F.pad(words, (0, 3, 0, 1)))]
    assert_close(*losses)


def test_stepwise_decoding_agrees_with_teacher_forcing(network):
    memory = network.encode(inputs()[0])
    words = beam_search(network, memory, max_words=6)[:, None]  # (B, 1, T)
    p, maps = network.read(memory, words)
    state, previous = network.start(memory, 1), torch.full((3, 1), START)
    for t, word in enumerate(words.unbind(-1)):
        c, state = network.step(memory, state, previous)
        stepwise, real, previous = network.logits(c).softmax(-1), word != PAD, word
        assert_close(state[0], maps[:, :, t])
        assert_close(stepwise.gather(-1, word[..., None])[..., 0], p[..., t])
        assert (stepwise[..., 4:].amax(-1)[real] <= p[..., t][real] + 1e-6).all()  # no real word was likelier


def test_beam_search_does_not_depend_on_the_batch(network):
    features = inputs()[0]
    together = beam_search(network, network.encode(features), beam=3, max_words=6)
    for photo, words in zip(features, together, strict=True):
        (alone,) = beam_search(network, network.encode(photo[None]), beam=3, max_words=6)
        assert words[words != PAD].tolist() == alone[alone != PAD].tolist()


def test_a_word_cannot_see_itself_or_later_words(network):
    features, words = inputs()
    changed = torch.cat([words[..., :2], words[..., 2:] % 11 + 1], -1)
    first, second = (network.teacher_force(network.encode(features), w)[0] for w in (words, changed))
    assert_close(first[:, :, :3], second[:, :, :3])
    assert not torch.allclose(first[:, :, 3], second[:, :, 3])


@pytest.mark.parametrize("switch", [s for s in SWITCHES if s.get("grounding") != "none"], ids=str)
def test_the_losses_reach_every_parameter(switch):
    network = make(switch).train()
    sum(network.losses(Batch(*inputs(), torch.ones(3, 3))).values()).backward()
    assert [name for name, p in network.named_parameters() if p.requires_grad and p.grad is None] == []


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(ValidationError, match="not a multiple"):
        TopDownSettings(width=10, heads=4)
    with pytest.raises(ValidationError, match="only through attention"):
        TopDownSettings(decoder="transformer", grounding="none")
