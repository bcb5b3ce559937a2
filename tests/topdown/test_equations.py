"""Each equation, on tensors small enough to work out on paper."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from wsgic_lib.network import Batch, label_loss
from wsgic_lib.text.vocabulary import END, PAD
from wsgic_lib.topdown.decoder import Fusion
from wsgic_lib.topdown.encoder import Encoder, RelationLayer
from wsgic_lib.topdown.model import TopDown
from wsgic_lib.topdown.rgm import RGM, attend
from wsgic_lib.topdown.settings import TopDownSettings

SMALL = TopDownSettings(width=8, ffn_width=16, heads=2, relation_heads=2, relation_layers=2)


def bare_rgm(heads, patches, width=2):
    """An RGM whose projections change nothing, so that it is the paper's equations to the letter."""
    rgm = RGM(width, heads, patches)
    rgm.query = rgm.key = rgm.value = rgm.norm = nn.Identity()
    nn.init.zeros_(rgm.f.weight), nn.init.zeros_(rgm.f.bias)
    return rgm.requires_grad_(False)


def test_eq_1_puts_rel_and_cls_before_the_frozen_patches():
    encoder = Encoder(SMALL, feature_width=8, relations=3).eval()
    encoder.project = nn.Identity()
    features = torch.randn(2, 5, 8)
    V, logits = encoder(features)
    assert_close(V[:, 1:], features)
    assert_close(V[:, :1], encoder.relation(features[:, 1:]))
    assert_close(logits, encoder.relation.head(V[:, 0]))


def test_asking_only_for_rel_gives_the_full_layers_answer():
    layer, z = RelationLayer(8, 2), torch.randn(3, 6, 8)
    assert_close(layer(z, first_only=True), layer(z)[:, :1])


def test_eq_3_scales_by_the_root_of_the_width():
    u = torch.tensor([[2 * math.log(3), 0, 0, 0]])
    keys = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 0], [-1, 0, 0, 0]])
    assert_close(attend(u, keys), torch.tensor([[9, 3, 1]]) / 13)


def test_rel_and_cls_are_dropped_after_the_softmax_and_eq_7_keeps_them():
    rgm = bare_rgm(heads=1, patches=2)
    V = torch.tensor([[[8.0, 0], [0, 0], [0, 4], [0, 8]]])
    c_g, s_star = rgm(torch.zeros(1, 1, 2), torch.zeros(1, 1, 2), *rgm.prepare(V))
    assert_close(s_star, torch.tensor([[[0.25, 0.25]]]))
    assert_close(c_g, torch.tensor([[[2.0, 3.0]]]))


def test_eq_4_lets_the_last_map_steer_this_one():
    rgm = bare_rgm(heads=1, patches=2)
    rgm.f.weight[:] = math.sqrt(2) * math.log(3) * torch.tensor([[0.0, 1], [1, 0]])  # "look at the other patch"
    memory = rgm.prepare(torch.eye(2)[None])
    _, s_star = rgm(torch.zeros(1, 2, 2), torch.eye(2)[None], *memory)
    assert_close(s_star, torch.tensor([[[0.25, 0.75], [0.75, 0.25]]]))


def test_the_plain_gm_ignores_the_last_map():
    gm = RGM(4, 2, patches=3, recurrent=False)
    h, memory = torch.randn(1, 1, 4), gm.prepare(torch.randn(1, 5, 4))
    assert_close(gm(h, torch.rand(1, 1, 3), *memory), gm(h, torch.zeros(1, 1, 3), *memory))


def test_heads_attend_apart_and_their_maps_are_summed():
    rgm = bare_rgm(heads=2, patches=2)
    h = torch.tensor([[[math.log(3), math.log(4)]]])
    c_g, s_star = rgm(h, torch.zeros(1, 1, 2), *rgm.prepare(torch.eye(2)[None]))
    assert_close(s_star, torch.tensor([[[3 / 4 + 1 / 5, 1 / 4 + 4 / 5]]]))
    assert_close(c_g, torch.tensor([[[3 / 4, 4 / 5]]]))


def test_eq_6_gates_twice_then_adds_the_ffn_and_normalises():
    fusion = Fusion(2, 2).requires_grad_(False)
    fusion.norm = nn.Identity()
    for layer in (fusion.first_glu[0], fusion.second_glu[0], fusion.ffn[0], fusion.ffn[2]):
        layer.bias.zero_()
        layer.weight[:] = torch.eye(len(layer.weight))
    # Each gate is sigmoid(h) = (1/2, 3/4), so x = (4, -9); the FFN adds relu(x).
    assert_close(fusion(torch.tensor([0, math.log(3)]), torch.tensor([16.0, -16])), torch.tensor([8.0, -9]))
    assert_close(Fusion(8, 4)(torch.randn(8), torch.randn(8)).mean(), torch.tensor(0.0))


def test_eq_8_feeds_the_mean_plus_the_last_c_beside_the_last_word():
    network = TopDown(SMALL, 8, 4, words=9, relations=3).eval()
    features, word, seen = torch.randn(1, 5, 8), torch.tensor([[7]]), []
    memory = network.encode(features)
    c, state = network.step(memory, network.start(memory, 1), word)
    network.decoder.lstm.register_forward_pre_hook(lambda module, inputs: seen.extend(inputs))
    network.step(memory, state, word)
    v_bar = network.encoder(features)[0].mean(1)
    assert_close(seen[0], torch.cat([v_bar + c[0], network.decoder.embed(word)[0]], -1))
    assert_close(seen[1][0], state[1][0])


def test_eq_9_counts_absent_relations_too():
    logits = torch.tensor([[math.log(3), math.log(3)]])  # p = 3/4
    assert label_loss(logits, torch.tensor([[1, 0]])).item() == pytest.approx(-math.log(3 / 4) - math.log(1 / 4))


def test_eq_10_sums_over_words_and_averages_over_captions():
    network = TopDown(SMALL, 8, 4, words=9, relations=3).eval()
    for parameter in network.output.parameters():
        nn.init.zeros_(parameter)  # every word has p = 1/9
    words = torch.tensor([[[5, 6, END], [5, END, PAD], [PAD, PAD, PAD]]])
    losses = network.losses(Batch(torch.randn(1, 5, 8), words, torch.ones(1, 3)))
    assert losses["xe"].item() == pytest.approx((3 + 2) / 2 * math.log(9))
