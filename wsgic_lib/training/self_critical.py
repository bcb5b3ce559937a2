"""Self-critical sequence training (Rennie et al., 2017): make the captions that score above a baseline more likely."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from wsgic_lib.captioner import Captioner
from wsgic_lib.processes import own_part, whole_batch
from wsgic_lib.search import beam_search, sample
from wsgic_lib.text.tokens import join, words
from wsgic_lib.text.vocabulary import END, PAD, Vocabulary
from wsgic_lib.training.batches import Examples, Stage, pad_captions
from wsgic_lib.training.cider import CiderD


def mean_of_others(rewards: Tensor) -> Tensor:
    """(B, K) to (B, K). A sample is left out of its own baseline, so the gradient stays unbiased."""
    return (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)


def policy_loss(log_p: Tensor, rewards: Tensor, baseline: Tensor) -> Tensor:
    """REINFORCE. Each is (B, K). The gradient is -(r - b) ∇ log p(caption), averaged over the samples."""
    return whole_batch(-(rewards - baseline) * log_p).mean()


class Critic:
    """Scores captions of the training photos against those photos' own."""

    def __init__(self, model: Captioner, examples: Examples) -> None:
        self.model, self.examples, self.settings = model, examples, model.recipe.self_critical
        texts = [[words(caption) for caption in photo] for photo in examples.captions]
        rare = {word for photo in texts for text in photo for word in text} - set(model.vocabulary.words)
        vocabulary = Vocabulary([*model.vocabulary.words, *sorted(rare)])  # two rare words are not one <unk>
        self.references = [[vocabulary.encode(text) for text in photo] for photo in texts]
        end = [END] * self.settings.end_token
        self.cider = CiderD([[ids + end for ids in photo] for photo in self.references], model.device)

    def reward(self, captions: Tensor, photos: Tensor) -> Tensor:
        """captions: (B, K, T). Returns (B, K)."""
        if own := self.model.network.parts.reward:
            decode, pairs = self.model.vocabulary.decode, zip(captions.tolist(), photos.tolist(), strict=True)
            rewards = [
                [float(own(join(decode(ids)), self.examples.captions[n])) for ids in drawn] for drawn, n in pairs
            ]
            return torch.tensor(rewards, device=captions.device)
        both = captions, pad_captions([self.references[n] for n in photos.tolist()]).to(captions.device)
        return self.cider(*(x if self.settings.end_token else x.masked_fill(x == END, PAD) for x in both)).float()

    def step(self, photos: Tensor) -> dict[str, Tensor]:
        network, device = self.model.network, self.model.device
        with own_part(photos, device) as part:
            memory = network.encode(self.examples.features_of(part).to(device))
            captions, log_p = sample(network, memory, self.settings.samples)
            rewards = self.reward(captions, part)
            if self.settings.baseline == "greedy":  # what the model would say at test time: hence "self-critical"
                baseline = self.reward(beam_search(network.eval(), memory)[:, None], part)
                network.train()
            else:
                baseline = mean_of_others(rewards)
        return {"policy": policy_loss(log_p, rewards, baseline), "reward": 100 * whole_batch(rewards).mean()}

    def stages(self, epoch: int) -> Iterator[Stage]:
        batches = torch.randperm(len(self.examples.features)).split(self.model.recipe.batch_photos)
        yield Stage(
            "self-critical", [partial(self.step, photos) for photos in batches], epoch, self.model.recipe.epochs
        )
