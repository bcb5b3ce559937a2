"""What the default model promises, on the sample photos."""

import pytest
from PIL import Image, ImageOps

import wsgic_lib as wsgic
from wsgic_lib.grounding.boxes import iou
from wsgic_lib.text.tokens import words

PHOTOS = {path.stem: path for path in wsgic.sample_photos()}


def side_by_side(*images):
    both = Image.new("RGB", (300 * len(images), 300))
    for n, image in enumerate(images):
        both.paste(ImageOps.fit(image, (300, 300)), (300 * n, 0))
    return both


def two_astronauts():
    astronaut = Image.open(PHOTOS["astronaut"]).convert("RGB")
    r, g, b = astronaut.split()
    in_blue = Image.merge("RGB", (b, g, r))
    in_blue.paste(astronaut.crop((140, 20, 310, 190)), (140, 20))  # her own face
    return astronaut, in_blue


def middle(word):
    return (word.box[0] + word.box[2]) / 2


def test_it_is_the_default():
    assert wsgic.load(device="cpu").recipe.model.family == "aligned"


@pytest.mark.parametrize(("name", "noun"), [("cat", "cat"), ("coffee", "cup"), ("rocket", None)])
def test_a_photo_with_no_person_is_not_called_one(aligned, name, noun):
    said = words(aligned.caption(PHOTOS[name]).text)
    assert not {"man", "men", "woman", "person", "people", "boy", "girl"} & set(said)
    assert noun is None or noun in said


def test_a_word_that_training_never_saw_is_boxed(aligned):
    assert {"feline", "macchiato"}.isdisjoint(aligned.vocabulary.words)
    photo = side_by_side(Image.open(PHOTOS["cat"]), Image.open(PHOTOS["coffee"]))
    feline, macchiato = aligned.ground(photo, "a feline beside a macchiato").words
    assert iou(feline.box, (0, 0, 299, 299)) > 0.5
    assert middle(macchiato) > 300


def test_the_whole_phrase_chooses_between_two_of_a_kind(aligned):
    astronaut, in_blue = two_astronauts()
    for images, sign in [((astronaut, in_blue), 1), ((in_blue, astronaut), -1)]:
        orange, blue = (aligned.ground(side_by_side(*images), f"the woman in {c}").words[0] for c in ("orange", "blue"))
        assert sign * (middle(blue) - middle(orange)) > 100


def test_the_score_tells_present_from_absent(aligned):
    cup, giraffe = aligned.ground(PHOTOS["coffee"], "a cup and a giraffe").words
    assert giraffe.score < 0.5 < cup.score


@pytest.mark.parametrize("text", ["", "...", "it is"])
def test_no_noun_gives_no_box(aligned, text):
    assert aligned.ground(PHOTOS["cat"], text).words == []


def test_another_search_leaves_the_model_as_it_was(aligned):
    default, greedy = aligned.search, aligned.with_search(beam=1, bonus=0)
    assert (greedy.search.beam, greedy.search.bonus, aligned.search) == (1, 0, default)
    assert [r.text for r in greedy.caption(list(PHOTOS.values()))] != [
        r.text for r in aligned.caption(list(PHOTOS.values()))
    ]


def test_a_search_that_cannot_work_is_refused(aligned, scene_model):
    with pytest.raises(wsgic.InputError, match="beam"):
        aligned.with_search(beam=0)
    with pytest.raises(wsgic.InputError, match="only aligned and pagnet models"):
        scene_model.with_search(bonus=1)


def test_a_plural_keeps_every_region(aligned):
    box = aligned.ground(side_by_side(*two_astronauts()), "the women in blue").words[0].box
    assert box[0] < 200 and box[2] > 400


def test_a_thing_is_not_boxed_as_what_comes_with_it(aligned):
    alone, accompanied = (aligned.ground(PHOTOS["coffee"], t).words[0] for t in ("a saucer", "a saucer with a spoon"))
    assert iou(alone.box, accompanied.box) > 0.5
