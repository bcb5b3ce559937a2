import shutil

import pytest
import torch

import wsgic_lib as wsgic
from wsgic_lib import InputError
from wsgic_lib.catalogue import PRETRAINED, recipe_file, recipe_names
from wsgic_lib.config import Config
from wsgic_lib.data.scenes import generate_scenes
from wsgic_lib.network import Batch
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.recipe_files import load_recipe
from wsgic_lib.training.runs import read_history
from wsgic_lib.training.trainer import rate_factor

FEW = {"epochs": 1, "batch_photos": 2, "min_count": 1}


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return generate_scenes(tmp_path_factory.mktemp("few") / "scenes", train=4, val=2, test=2)


def shortened(name):
    """Fewer steps and, where the shipped models do not need it anyway, a random backbone on fewer pixels."""
    if name in ("self-critical-paper", "table8-rl"):
        return FEW | {"start": "scenes"}
    recipe = load_recipe(name)
    if recipe.start or recipe.model.family == "aligned":
        return FEW | ({} if recipe.start else {"model.noun_count": 1})
    if recipe.model.family == "pagnet":
        return FEW | {"model.noun_count": 1, "model.updates": 2, "model.map_passes": 1, "backbone.size": 64}
    swin = "swin" in recipe.backbone.name
    shape = {} if swin or recipe.box_supervised else {"backbone.shape.depth": 1}
    return FEW | shape | {"backbone.pretrained": False, "backbone.size": 224 if swin else 64}


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_runs(few, tmp_path, name):
    model = wsgic.train(name, few, tmp_path / "run", shortened(name), progress=False)
    assert "val_xe" in read_history(tmp_path / "run")[0]
    (ball,) = model.ground(few / "images/val-00000.png", "a ball").words
    assert 0 <= ball.box[0] <= ball.box[2]
    assert model.recipe.box_supervised == ("detector" in name) == ("Box-supervised" in recipe_file(name).read_text())
    shutil.rmtree(tmp_path / "run")  # the paper-size ones are large


def test_a_detectors_box_is_one_of_its_regions_and_is_marked(few, tmp_path):
    model = wsgic.train("table6-detector", few, tmp_path, FEW | {"backbone.size": 96}, progress=False)
    photo = model.prepare(wsgic.sample_photos()[0])
    regions = model.backbone([photo.pixels])[0, 1:, -4:].float().cpu() * torch.tensor(photo.size * 2)
    (word,) = model.ground(wsgic.sample_photos()[0], "a person").words
    assert (regions - torch.tensor(word.box)).abs().amax(1).min() < 1.5
    assert wsgic.evaluate(model, few, meteor=False, progress=False)["box_supervised"]


def test_the_paper_recipes_have_the_papers_settings():
    flickr, coco, pagnet = map(load_recipe, ("top-down-flickr30k", "top-down-coco", "pagnet-coco"))
    assert (flickr.model.width, flickr.model.relations, flickr.learning_rate) == (512, 72, 5e-4)
    assert (coco.model.width, coco.model.relations, coco.learning_rate, coco.backbone.size) == (1024, 62, 1e-4, 384)
    assert [rate_factor(coco.schedule, 0.5, epoch) for epoch in (0, 2, 3, 6)] == pytest.approx([1, 1, 0.8, 0.64])
    assert (pagnet.optimizer, pagnet.max_words, pagnet.model.eta, pagnet.model.reward) == ("sgd", 18, 0.8, "cca")


def test_a_recipe_builds_on_a_base_which_can_be_changed(tmp_path):
    (tmp_path / "a.yaml").write_text("base: table2-gm\nepochs: 2\nmodel: {heads: 4}")
    (tmp_path / "b.yaml").write_text("base: a.yaml\nmodel: {dropout: 0.3}")
    mine, large = load_recipe(tmp_path / "b.yaml"), load_recipe("table2-gm", {"base": "top-down-flickr30k"})
    assert (mine.epochs, mine.model.heads, mine.model.dropout, mine.model.grounding) == (2, 4, 0.3, "gm")
    assert (large.model.width, large.model.grounding) == (512, "gm")
    (tmp_path / "a.yaml").write_text("base: b.yaml")
    with pytest.raises(InputError, match="its own base"):
        load_recipe(tmp_path / "b.yaml")


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("self-critical-paper", {}, "name one in start"),
        ("self-critical", {"self_critical.samples": 1}, "no others"),
        ("flickr8k", {"start": "aligned"}, "another model than aligned"),
        ("fine-tune", {"start": "scenes", "model.family": "pagnet"}, "another model than scenes"),
        ("fine-tune", {"start": "scenes", "model.heads": 2}, "another model than scenes"),
        ("fine-tune", {"start": "nowhere"}, "unknown model"),
        ("aligned", {"scheduled_sampling": 0.1}, "no scheduled sampling"),
        ("pagnet", {"backbone.name": "detr-resnet-50"}, "only the top-down"),
        ("scenes", {"model": 3}, "model"),
        ("scenes", {"base": "nothing"}, "unknown recipe"),
    ],
)
def test_a_recipe_that_cannot_work_is_explained(name, changes, message):
    with pytest.raises(InputError, match=message):
        load_recipe(name, changes)


def test_scheduled_sampling_feeds_the_model_its_own_words_in_training_only(scene_model, scenes, monkeypatch):
    network = scene_model.network
    features = scene_model.backbone([scene_model.prepare(scenes / "images/val-00000.png").pixels])
    batch = Batch(features, pad_captions([[[9, 8, 7, 6, 5, 4]]]), torch.ones(1, len(scene_model.config.labels)))
    plain = network.losses(batch)["xe"]
    monkeypatch.setattr(network, "own_words", 1.0)
    assert network.losses(batch)["xe"] == plain
    monkeypatch.setattr(network, "training", True)
    assert network.losses(batch)["xe"] != plain


@pytest.mark.parametrize("start", ["scenes", "pagnet-scenes", "aligned"])
def test_fine_tuning_keeps_what_was_known_and_learns_new_words(few, tmp_path, start):
    folder = tmp_path / "mine"
    shutil.copytree(few / "images", folder / "images", ignore=lambda _, names: sorted(names)[1:])
    (folder / "captions.csv").write_text("image,caption\ntest-00000.png,a quokka near a wombat\n")
    old, photo = wsgic.load(start), few / "images/test-00000.png"
    settings = {"start": start, "min_count": 1} | ({"model.updates": 1} if "pagnet" in start else {})
    barely = wsgic.train(
        "fine-tune", folder, tmp_path / "a", settings | {"epochs": 1, "learning_rate": 1e-9}, progress=False
    )
    assert barely.ground(photo, "a ball").words[0].grid == pytest.approx(
        old.ground(photo, "a ball").words[0].grid, abs=1e-3
    )
    assert barely.vocabulary.words[: len(old.vocabulary.words)] == Config.read(PRETRAINED / start).vocabulary
    settings |= {"epochs": 20, "learning_rate": 0.001} if start == "aligned" else {"epochs": 40, "learning_rate": 0.01}
    assert "quokka" in wsgic.train("fine-tune", folder, tmp_path / "b", settings, progress=False).caption(photo).text


def test_a_start_may_move_but_not_change(few, tmp_path):
    first = shutil.copytree(PRETRAINED / "scenes", tmp_path / "first")
    wsgic.train("fine-tune", few, tmp_path / "run", FEW | {"start": first}, progress=False)
    wsgic.train("fine-tune", few, tmp_path / "run", FEW | {"start": "scenes"}, progress=False)
    shutil.copy(tmp_path / "run/weights.safetensors", first)
    with pytest.raises(InputError, match="other training data or starting weights"):
        wsgic.train("fine-tune", few, tmp_path / "run", FEW | {"start": first}, progress=False)
    with pytest.raises(InputError, match="do not fit"):
        wsgic.train("fine-tune", few, tmp_path / "new", FEW | {"start": "scenes", "model.width": 8}, progress=False)


@pytest.mark.cuda
@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
@pytest.mark.parametrize("name", ["scenes", "pagnet-scenes", "aligned-scenes"])
def test_each_model_learns_on_the_gpu_in_mixed_precision(scenes, tmp_path, monkeypatch, name, precision):
    monkeypatch.setenv("WSGIC_PRECISION", precision)
    settings = {"epochs": 4, "batch_photos": 8} | ({} if name == "scenes" else {"model.noun_count": 2})
    wsgic.train(name, scenes, tmp_path / "xe", settings, "cuda", progress=False)
    first, *_, last = read_history(tmp_path / "xe")
    assert last["val_xe"] < first["val_xe"]
    settings = {"start": tmp_path / "xe", "epochs": 1, "self_critical.baseline": "greedy"}
    model = wsgic.train("self-critical", scenes, tmp_path / "rl", settings, "cuda", progress=False)
    assert wsgic.evaluate(model, scenes, meteor=False, progress=False)["captions"]["cider"] > 0


@pytest.mark.parametrize("start", ["scenes", "pagnet-scenes"])
@pytest.mark.parametrize("recipe", ["fine-tune", "self-critical"])
def test_float16_as_on_a_t4_takes_real_steps(few, tmp_path, monkeypatch, recipe, start):
    monkeypatch.setenv("WSGIC_PRECISION", "float16")
    settings = {"start": start, "epochs": 2, "batch_photos": 1} | ({"model.updates": 2} if "pagnet" in start else {})
    model = wsgic.train(recipe, few, tmp_path, settings, progress=False)
    pairs = zip(model.network.parameters(), wsgic.load(start).network.parameters(), strict=True)
    assert any(not torch.equal(new, old) for new, old in pairs)
    assert model.caption(few / "images/val-00000.png").words
