"""The base of every group of settings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, lt=1)]
BackboneName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # as in timm, and under timm/ on the Hugging Face hub


class Settings(BaseModel):
    """Checked when made, and read-only. A misspelt name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
