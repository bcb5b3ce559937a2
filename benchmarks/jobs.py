"""The jobs that `benchmarks.speed` times. Each function sets one up, from a data set's training split."""

import os
import random
import tempfile
from pathlib import Path

import torch
from torchvision.models.detection import fasterrcnn_resnet50_fpn
from torchvision.transforms.functional import pil_to_tensor

import wsgic_lib as wsgic
from benchmarks import plain
from benchmarks.timing import Job
from wsgic_lib.backbone import DETECTOR, BackboneSettings
from wsgic_lib.data.cache import cached_features
from wsgic_lib.data.photos import open_photo
from wsgic_lib.data.reading import read_photos
from wsgic_lib.data.records import Corpus, Record
from wsgic_lib.device import choose_device
from wsgic_lib.grounding.maps import maps_to_boxes
from wsgic_lib.models import build
from wsgic_lib.network import Batch
from wsgic_lib.text.relations import multi_hot
from wsgic_lib.text.tokens import words
from wsgic_lib.text.vocabulary import END, PAD, Vocabulary
from wsgic_lib.topdown.detector import Regions
from wsgic_lib.training.batches import pad_captions
from wsgic_lib.training.cider import CiderD
from wsgic_lib.training.recipe_files import load_recipe
from wsgic_lib.training.runs import configure

GPU = torch.cuda.is_available()
EPOCHS, TRAINING_PHOTOS = 10, 192
SETTINGS = {"epochs": EPOCHS, "train_photos": TRAINING_PHOTOS, "val_photos": 1, "min_count": 1}


def records(data: str, count: int) -> list[Record]:
    """The split's last photos. Profile on its first, so that nothing is tuned to these."""
    return wsgic.open_dataset(data).records("train")[-count:]


def train(data: str) -> Job:
    def run() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["WSGIC_CACHE"] = f"{scratch}/cache"
            wsgic.train("flickr8k", data, f"{scratch}/run", SETTINGS, progress=False)

    return Job(run, warm_up=GPU)


def train_plainly(data: str) -> Job:
    """Its epochs are all alike, so one is timed, as a tenth of the job. Its set-up is not counted."""
    recipe, device = load_recipe("flickr8k", SETTINGS), choose_device()
    photos = wsgic.open_dataset(data).records("train")[:TRAINING_PHOTOS]  # those that `train` takes
    with tempfile.TemporaryDirectory() as scratch:
        model = build(configure(Path(scratch), recipe, Corpus(photos)), device)
    backbone, network = model.backbone, model.network.train()
    optimizer = torch.optim.AdamW(network.parameters(), recipe.learning_rate, fused=True)
    ids = [[model.vocabulary.encode(words(text)) for text in photo.captions] for photo in photos]
    labels = torch.tensor([multi_hot(photo.captions, model.config.labels) for photo in photos], device=device)

    def epoch() -> None:
        for rows in (part.tolist() for part in torch.randperm(len(photos)).split(recipe.batch_photos)):
            pixels = read_photos([photos[n].image for n in rows], lambda path: backbone.pixels(open_photo(path)))
            with torch.no_grad():
                features = backbone.see(torch.stack(list(pixels)).to(device))
            captions = pad_captions([ids[n] for n in rows], recipe.max_words).to(device)
            optimizer.zero_grad()
            plain.top_down_loss(network, Batch(features, captions, labels[rows])).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), recipe.max_gradient_norm)
            optimizer.step()

    return Job(epoch, 1 / EPOCHS, warm_up=GPU)


def caption(data: str, name: str) -> Job:
    model, photos = wsgic.load(name), [record.image for record in records(data, 128 if GPU else 32)]
    return Job(lambda: [result.text for result in model.caption(photos)], len(photos))


def detect(data: str, name: str) -> Job:
    """At their usual 800 pixels. On a CPU a batch would gain nothing, and would have to be padded."""
    from transformers import DetrImageProcessor

    device, photos = choose_device(), [record.image for record in records(data, 32 if GPU else 3)]
    if name == "DETR":
        network, prepare = Regions(BackboneSettings(name=DETECTOR)).detr.to(device), DetrImageProcessor()
    else:
        network = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None).eval().to(device)

    @torch.no_grad()
    def run() -> None:
        pixels, size = list(read_photos(photos, lambda path: pil_to_tensor(open_photo(path)))), 8 if GPU else 1
        for start in range(0, len(pixels), size):
            batch = [x.to(device) for x in pixels[start : start + size]]
            network(**prepare(batch, return_tensors="pt").to(device)) if name == "DETR" else network(
                [x / 255 for x in batch]
            )

    return Job(run, len(photos))


def reward(data: str, fast: bool) -> Job:
    """Batches of the `self-critical` recipe's size. A sample is a human caption with some of its words changed."""
    texts = [[words(text) for text in record.captions] for record in records(data, 24)]
    vocabulary, rng = Vocabulary.build((text for photo in texts for text in photo), 1), random.Random(0)
    drawn = [
        [[w if rng.random() < 0.7 else rng.choice(vocabulary.words) for w in rng.choice(photo)] for _ in range(5)]
        for photo in texts
    ]
    if not fast:
        references = [[" ".join(text) for text in photo] for photo in texts for _ in range(5)]
        captions = [" ".join(text) for photo in drawn for text in photo]
        return Job(lambda: [plain.ciders(captions, references) for _ in range(10)][-1], 10)
    ids, samples = ([[vocabulary.encode(text) for text in photo] for photo in x] for x in (texts, drawn))
    device = choose_device()
    cider = CiderD([photo for photo in ids for _ in range(5)], device)  # the frequencies that pycocoevalcap counts

    def padded(photos: list[list[list[int]]]) -> torch.Tensor:
        return (x := pad_captions(photos)).masked_fill(x == END, PAD).to(device)

    captions = padded(samples)
    return Job(lambda: [cider(captions, padded(ids)).flatten().tolist() for _ in range(50)][-1], 50)


def beam_search(data: str, name: str, fast: bool) -> Job:
    model = wsgic.load(name)
    model = model if model.search.beam > 1 else model.with_search(beam=3)
    features = cached_features(model.backbone, [record.image for record in records(data, 64)], False)[:]
    return Job(lambda: [text for part in features.split(64 if fast else 1) for text in model.write(part)])


def boxes(data: str, fast: bool) -> Job:
    """`top-down`'s maps for the nouns of 32 photos' human captions. Whatever our copies' size, COCO's is 640 × 480."""
    model, photos = wsgic.load("top-down"), records(data, 32)
    features = cached_features(model.backbone, [photo.image for photo in photos], False)
    results = model.ground_features(features[:], [(640, 480)] * len(photos), [photo.captions for photo in photos])
    cases = [(w.grid, w.photo_size, w.threshold) for photo in results for result in photo for w in result.words]
    if fast:
        return Job(lambda: maps_to_boxes(*zip(*cases, strict=True)))
    return Job(lambda: [plain.map_to_box(*case) for case in cases])
