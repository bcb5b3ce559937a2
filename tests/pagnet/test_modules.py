import copy
import math

import pytest
import timm
import torch
from torch.nn import functional as F

import wsgic_lib as wsgic
from wsgic_lib.backbone import BackboneSettings, find_file
from wsgic_lib.data.photos import open_photo
from wsgic_lib.pagnet.bonus import length_bonus
from wsgic_lib.pagnet.cca import CCA
from wsgic_lib.pagnet.examples import mark
from wsgic_lib.pagnet.features import Reduce
from wsgic_lib.pagnet.lstm import AttentionLSTM, update_attention
from wsgic_lib.pagnet.mil import mil_loss
from wsgic_lib.pagnet.settings import PagnetSettings
from wsgic_lib.pagnet.vgg import Vgg
from wsgic_lib.text.nouns import things
from wsgic_lib.training.batches import pad_captions


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_the_concat_block_is_timms_blocks_3_4_and_5():
    ours = Vgg(BackboneSettings(name="vgg16.tv_in1k", size=64))
    weights = {"file": str(find_file("vgg16.tv_in1k"))}
    theirs = timm.create_model("vgg16", True, pretrained_cfg_overlay=weights, features_only=True).eval()
    pixels = [ours.pixels(open_photo(wsgic.sample_photos()[0]))]
    blocks = theirs(ours.standardise(torch.stack(pixels)))[2:5]
    expected = torch.cat([F.adaptive_max_pool2d(block, 4) for block in blocks], 1).flatten(2).mT
    assert expected.shape == (1, 16, 1280)
    assert torch.allclose(ours(pixels)[:, 1:].float(), expected, rtol=2e-3, atol=1e-3)


def test_the_1x1_convolution_keeps_what_tells_photos_apart():
    meaning, mixing = torch.randn(200, 1, 2), torch.randn(2, 10)
    cells = 5 + meaning @ mixing + torch.randn(200, 49, 10)
    reduce = Reduce(10, 2)
    reduce.fit(cells.mean(1), cells.flatten(0, 1))
    V = reduce(cells)
    assert V.std().item() == pytest.approx(1, abs=0.01)
    left_over = meaning[:, 0] - V.mean(1) @ torch.linalg.lstsq(V.mean(1), meaning[:, 0]).solution
    assert left_over.std() < 0.2


def test_one_step_is_equations_1_to_9():
    settings = PagnetSettings(channels=3, width=4, attention_width=5, word_width=6)
    lstm, V = AttentionLSTM(settings, words=7).eval(), torch.randn(1, 9, 3)
    y, h, c = (torch.randn(1, 2, width) for width in (6, 4, 4))
    alpha = lstm.attend(lstm.M_v(V), h)
    output, new_h, new_c = lstm.read(V, alpha, y, h, c)
    for n in range(2):
        s = torch.tanh(V[0] @ lstm.M_v.weight.T + lstm.M_v.bias + lstm.M_h.weight @ h[0, n])
        x = (s @ lstm.M_s.weight[0]).softmax(0) @ V[0]
        cell = lstm.cell
        gates = cell.weight_ih @ torch.cat([y[0, n], x]) + cell.weight_hh @ h[0, n] + cell.bias_ih + cell.bias_hh
        i, f, g, o = gates.chunk(4)
        assert torch.allclose(new_c[0, n], f.sigmoid() * c[0, n] + i.sigmoid() * g.tanh(), atol=1e-6)
        assert torch.allclose(new_h[0, n], o.sigmoid() * new_c[0, n].tanh(), atol=1e-6)
        assert torch.allclose(output[0, n], y[0, n] + lstm.P_h(new_h[0, n]) + lstm.P_z(x), atol=1e-6)


def test_equation_10_as_printed_and_renormalised():
    alpha, z = torch.tensor([0.1, 0.3, 0.6]), torch.tensor([1.0, 1.0, 0.0])
    assert update_attention(alpha, z, renormalise=False).tolist() == pytest.approx([0.1, 0.3, 0])
    assert update_attention(alpha, z, renormalise=True).tolist() == pytest.approx([0.25, 0.75, 0])


@torch.no_grad()
def test_the_update_changes_a_nouns_step_and_never_sees_the_true_word(scene_pagnet):
    photo = wsgic.open_dataset("scenes").records("val")[0]
    network, plain = scene_pagnet.network, copy.deepcopy(scene_pagnet.network)
    plain.updating.fill_(False)
    memory = network.encode(scene_pagnet.backbone([scene_pagnet.prepare(photo.image).pixels]))
    start = photo.captions[0].split()[:2]  # "a red"
    ids = pad_captions([[scene_pagnet.vocabulary.encode([*start, noun]) for noun in ("ball", "tent")]])
    (updated, _), (not_updated, _) = network.teacher_force(memory, ids), plain.teacher_force(memory, ids)
    assert torch.allclose(updated[0, :, :2], not_updated[0, :, :2], atol=1e-5)
    assert not torch.allclose(updated[0, :, 2], not_updated[0, :, 2], atol=1e-3)
    assert torch.allclose(updated[0, 0, 2], updated[0, 1, 2], atol=1e-5)


def test_a_noun_that_was_cut_from_its_caption_is_not_searched_for():
    texts = ["a ball", "a red ball", "a big red ball"]
    ids = pad_captions([[[9] * len(text.split()) for text in texts]], max_words=2)
    assert mark([[things(text) for text in texts]], ids).nonzero().tolist() == [[0, 0, 1]]


def test_the_beam_pays_for_any_word_but_the_end_and_fines_a_repeated_noun():
    noun_of = torch.tensor([2, 2, 2, 2, 2, 0, 0, 1] + [2] * 200)  # four special tokens; a, dog, dogs, cat; others
    scores = length_bonus(noun_of, nouns=2, pay=0.5)(torch.tensor([[[1, 4, 5, 150]]]), torch.tensor([0]))
    assert scores[0, 0, [2, 4, 5, 6, 7, 150, 151]].tolist() == [0, 0.5, -1.5, -1.5, 0.5, -1.5, 0.5]


def test_cca_finds_what_two_views_share_under_louder_noise():
    shared = torch.randn(4000, 2)
    b, y = (torch.cat([shared, 3 * torch.randn(4000, 3)], 1) @ torch.linalg.qr(torch.randn(5, 5)).Q + 3 for _ in "by")
    cca = CCA(5, 5)
    cca.fit(b, y)
    assert cca(b, y).mean() > 0.95
    assert abs(cca(b, y.roll(1, 0)).mean()) < 0.05


def test_equation_15_scores_a_photo_by_its_best_box_and_trains_that_box_alone():
    instances = torch.tensor([[0.9, 0.1], [0.4, 0.6], [0.2, 0.8]], requires_grad=True)
    loss = mil_loss(instances, torch.tensor([0, 0, 1]), torch.tensor([[1.0, 0.0], [0.0, 1.0]]))
    assert loss.item() == pytest.approx(-math.log(0.9 * 0.4 * 0.8 * 0.8) / 2, abs=1e-5)
    loss.backward()
    assert instances.grad.sign().tolist() == [[-1, 0], [0, 1], [1, -1]]
