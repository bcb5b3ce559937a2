import pytest
import timm
import torch
from torch.nn import functional as F
from torch.testing import assert_close

import wsgic_lib as wsgic
from wsgic_lib.aligned.backbone import J
from wsgic_lib.aligned.clip import Block
from wsgic_lib.backbone import find_file


def test_a_block_is_torchs_own_attention_and_quick_gelu():
    block, x = Block(128).requires_grad_(False), torch.randn(2, 5, 128)
    y = block.ln_1(x).transpose(0, 1)
    y = x + block.attn(y, y, y, attn_mask=torch.ones(5, 5).triu(1).bool())[0].transpose(0, 1)
    hidden = block.mlp["c_fc"](block.ln_2(y))
    assert_close(
        block(x, torch.ones(5, 5).tril().bool())[0], y + block.mlp["c_proj"](hidden * torch.sigmoid(1.702 * hidden))
    )
    assert_close(block(x, first_only=True)[0], block(x)[0][:, :1])


def test_the_photos_vector_is_timms(aligned):
    file = {"file": str(find_file(aligned.settings.clip, "open_clip_model.safetensors"))}
    clip = timm.create_model("vit_base_patch16_clip_quickgelu_224.openai", True, pretrained_cfg_overlay=file).eval()
    pixels = aligned.prepare(wsgic.sample_photos()[0]).pixels
    mean, std = (torch.tensor(clip.pretrained_cfg[name]) for name in ("mean", "std"))
    with torch.no_grad():
        expected = clip(((pixels / 255 - mean) / std).permute(2, 0, 1)[None])
    assert F.cosine_similarity(aligned.backbone([pixels])[:, 0, :J].float(), expected).item() > 0.998


def test_the_text_tower_matches_each_sample_photo_to_its_name(aligned):
    photos = aligned.backbone([aligned.prepare(path).pixels for path in wsgic.sample_photos()])[:, 0, :J].float()
    names = aligned.backbone.embed([path.stem for path in wsgic.sample_photos()])
    assert (photos @ names.T).argmax(1).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("odd", ["犬", "🐕", "x" * 5000, "<|endoftext|>"], ids=["script", "emoji", "long", "special"])
def test_any_text_has_a_vector_and_disturbs_no_other(aligned, odd):
    vectors = aligned.backbone.embed(["dog", odd, "dog", "cat"])
    assert_close(vectors.norm(dim=1), torch.ones(4))
    assert_close(vectors[[0, 2]], aligned.backbone.embed(["dog"]).expand(2, -1), atol=1e-4, rtol=0)


def test_texts_that_share_their_beginnings_get_the_vectors_that_they_would_alone(aligned):
    clip, phrases = aligned.backbone.clip, ["man", "man in red", "man in red shoes", "tall man", "man.", "red"]

    def alone(phrase):
        ids = torch.tensor([aligned.backbone.tokenizer.encode(f"a photo of a {phrase}.").ids])
        x = clip.token_embedding(ids) + clip.positional_embedding[: ids.shape[1]]
        for block in clip.transformer.resblocks:
            x, _ = block(x, torch.ones(ids.shape[1], ids.shape[1]).tril().bool())
        return clip.ln_final(x[0, -1]) @ clip.text_projection

    expected = torch.stack([alone(phrase) for phrase in phrases]).float()
    assert F.cosine_similarity(aligned.backbone.embed(phrases), expected).min() > 0.999
