"""Every choice in the top-down model. The defaults are the paper's, for Flickr30k."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from wsgic_lib.settings import Settings, Share


class TopDownSettings(Settings):
    family: Literal["top-down"] = "top-down"
    # What the paper ablates. The backbone (Table III) is in the recipe.
    grounding: Literal["rgm", "gm", "none"] = "rgm"  # Tables II and VI
    cls_token: bool = True  # Table II
    rel_token: bool = True  # Table II
    heads: PositiveInt = 8  # N_h, Table IV
    relation_layers: PositiveInt = 3  # L_r, Table V
    decoder: Literal["lstm", "transformer"] = "lstm"  # Table VI
    # Sizes
    width: PositiveInt = 512  # d
    ffn_width: PositiveInt = 2048
    relations: PositiveInt = 72  # N_c
    relation_heads: PositiveInt = 12
    transformer_layers: PositiveInt = 3
    dropout: Share = 0.5
    attention_dropout: Share = 0.1  # of the weights that Eq. 7 reads the photo with
    feature_dropout: Share = 0.0  # of the backbone's output
    rho: float = Field(default=0.05, gt=0, lt=1)  # ρ, Eq. 5

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        if self.decoder == "transformer" and self.grounding == "none":
            raise ValueError("a transformer decoder sees the photo only through attention: choose rgm or gm")
        return self
