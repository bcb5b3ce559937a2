"""The aligned model's settings."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from wsgic_lib.settings import BackboneName, Settings, Share


class AlignedSettings(Settings):
    family: Literal["aligned"] = "aligned"
    clip: BackboneName = "vit_base_patch16_clip_224.openai"  # the recipe's backbone is DINOv2
    # The writer
    width: PositiveInt = 512  # of the LSTM
    word_width: PositiveInt = 256
    dropout: Share = 0.2
    agreement: float = Field(default=0.9, ge=0, le=1)  # how typical a caption the writer is asked for
    noun_count: PositiveInt = 10  # a noun is a label if this many photos' captions use it
    paid_nouns: PositiveInt = 800  # M: the search is paid for the most frequent only; the others are too often wrong
    imagined: NonNegativeInt = 0  # how many photos an epoch imagines, for captions that have none
    # From votes to a box. These need no training, and were chosen on the validation split's boxes.
    learned_vote: NonNegativeFloat = 0.15  # the aligner's weight beside CLIP's vote
    smoothing: PositiveFloat = 0.1  # the temperature of the likeness between patches
    peak_pull: NonNegativeFloat = 0.3  # what a patch gains by looking like the map's peak
    centre_pull: NonNegativeFloat = 0.05  # photographers centre their subject
    cut: Share = 0.59  # ρ for an average noun
    size_slope: float = 3.0  # how much higher the cut is for a small thing
    phrase_margin: NonNegativeFloat = 0.003  # how much better a region must fit the phrase to put out another
    region_share: float = Field(default=0.1, gt=0, le=1)  # a region this large, against the largest, is in the box too
