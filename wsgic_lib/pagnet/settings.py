"""Every choice in PAGNet. The paper gives few of them: the book's page of departures says which."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from wsgic_lib.settings import Settings, Share


class Rules(Settings):
    """Of the MDP."""

    start_side: PositiveInt = 4  # of the start window, in cells
    max_steps: int = Field(default=16, ge=1, le=200)  # the trigger included
    bins: int = Field(default=1, ge=1, le=7)  # ROI pooling gives bins × bins vectors
    context: bool = True  # False: the paper's state alone, without the word's map and the window's place


class PagnetSettings(Settings):
    family: Literal["pagnet"] = "pagnet"
    # What the paper ablates
    attention_update: bool = True  # Eq. 10. False is PAGNet-1
    mil_weight: NonNegativeFloat = 1.0  # λ, Eq. 13. Zero is PAGNet-2
    # Module I
    channels: PositiveInt = 512  # C
    map_passes: PositiveInt = 6  # over the photos, to learn the words' maps
    # Module II
    word_width: PositiveInt = 300
    vectors: str | None = None  # a word2vec or GloVe text file. None: vectors are counted from the training captions
    width: PositiveInt = 512  # d
    attention_width: PositiveInt = 512  # k
    dropout: Share = 0.3
    update_after: PositiveInt = 1  # epochs before Eq. 10 is used. The agent first trains in the last of them
    renormalise: bool = True  # False: Eq. 10 as printed
    # Module III. τ is the paper's CCA cosine, or the overlap with what Module I's map, or `aligned`'s, marks out.
    reward: Literal["cca", "own", "aligned"] = "own"
    eta: float = Field(default=0.65, ge=-1, le=1)  # η, Eq. 12
    agent_photos: PositiveInt | None = None  # the agent practises on the first so many training photos. None: on all
    rules: Rules = Rules()
    agent_width: PositiveInt = 1024  # of each hidden layer, in the Q-network and the MIL classifier
    noun_count: PositiveInt = 20  # a noun is one of MIL's K labels if this many photos' captions use it
    gamma: Share = 0.9  # γ, Eq. 14
    epsilon: float = Field(default=0.1, ge=0, le=1)  # ε falls from one to this, over the first fifth of training
    replay: PositiveInt = 50_000  # transitions kept
    replay_batch: PositiveInt = 256
    updates: PositiveInt = 30  # of the Q-network, after each batch of photos
    target_every: PositiveInt = 100  # updates between copies to the target network

    @property
    def teacher(self) -> str | None:
        return "aligned" if self.reward == "aligned" else None
