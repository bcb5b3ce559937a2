"""A recipe: every setting that a training run depends on."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator, model_validator

from wsgic_lib.aligned.settings import AlignedSettings
from wsgic_lib.backbone import DETECTOR, BackboneSettings
from wsgic_lib.pagnet.settings import PagnetSettings
from wsgic_lib.search import Search
from wsgic_lib.settings import Settings, Share
from wsgic_lib.topdown.settings import TopDownSettings


class SelfCritical(Settings):
    samples: int = Field(default=5, ge=1, le=64)  # captions drawn for each photo
    baseline: Literal["others", "greedy"] = "others"  # the mean reward of the other samples, or Rennie et al.'s
    end_token: bool = True  # the reward counts a caption's end as a word. Without that, "... with a" pays

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.baseline == "others" and self.samples == 1:
            raise ValueError("one sample has no others to be compared with: draw more, or choose baseline greedy")
        return self


class Recipe(Settings):
    backbone: BackboneSettings = BackboneSettings()
    model: Annotated[TopDownSettings | PagnetSettings | AlignedSettings, Field(discriminator="family")] = (
        TopDownSettings()
    )
    search: Search = Search()  # the model's default; training and validation do not depend on it
    start: str | None = Field(default=None, min_length=1)  # a shipped model or a run, to go on from
    objective: Literal["cross-entropy", "self-critical"] = "cross-entropy"
    self_critical: SelfCritical = SelfCritical()
    seed: int = Field(default=0, ge=0, lt=2**32)
    # Data
    train_photos: PositiveInt | None = None  # only the first so many of each set
    val_photos: PositiveInt | None = None
    min_count: PositiveInt = 5  # rarer words become <unk>
    max_words: PositiveInt = 16  # longer captions are cut, for training only
    # Optimisation
    epochs: PositiveInt = 20
    batch_photos: PositiveInt = 10  # each with all of its captions; several processes share them
    optimizer: Literal["adamw", "sgd"] = "adamw"  # SGD has a momentum of 0.9
    learning_rate: PositiveFloat = 5e-4
    schedule: Literal["cosine", "steps", "constant"] = "cosine"  # see `rate_factor`
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat | None = 5.0
    max_gradient_value: PositiveFloat | None = None
    scheduled_sampling: Share = 0.0  # every five epochs, this much more input is the model's own, up to a quarter

    @field_validator("model", mode="before")
    @classmethod
    def _top_down_by_default(cls, model: Any) -> Any:
        return {"family": "top-down"} | model if isinstance(model, dict) else model

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.search.bonus and self.model.family == "top-down":
            raise ValueError("only aligned and pagnet models have a bonus, and this one is top-down")
        if self.box_supervised and self.model.family != "top-down":
            raise ValueError(f"only the top-down model can read the regions of {DETECTOR}")
        if self.scheduled_sampling and self.model.family == "aligned":
            raise ValueError("aligned reads a whole caption at once, so it has no scheduled sampling")
        if self.objective == "self-critical" and not self.start:
            raise ValueError("self-critical training improves a trained model: name one in start")
        return self

    @property
    def box_supervised(self) -> bool:
        return self.backbone.name == DETECTOR
