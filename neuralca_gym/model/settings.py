"""The settings that are stored with a model's weights, because the weights mean nothing without them."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from neuralca_gym.limits import MAX_DRYNESS

BRANCH_CHANNELS = 32


class Settings(BaseModel):
    """The defaults are the paper's."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # False: the network gives the paper's six maps (rates.py). True: it gives a fire ellipse's four (ellipse.py).
    elliptical: bool = False

    micro_steps: int = Field(default=50, ge=1, le=1000)  # a day, or a block of a fast day
    # The share of `burning` that outlasts a micro-step or, if elliptical, the front's advance by one cell
    p_continue: float = Field(default=0.9, gt=0, lt=1)
    hazard_cutoff: float = Field(default=3e-8, ge=0, lt=1)  # a smaller hazard ignites nothing
    burnout_cutoff: float = Field(default=0.0, ge=0, lt=1)  # less `burning` than this goes out at the day's end

    # False: elevation is min-max scaled over the grid and the grid is padded with zeros, so a cell's behaviour
    # depends on the window cut around it. True: elevation has a fixed scale and the edge cells are repeated.
    local_inputs: bool = False
    # How many of each branch's channels see the wind. The others are folded into the maps once per landscape, so a
    # day's time and a landscape's memory grow with this.
    wind_channels: int = Field(default=BRANCH_CHANNELS, ge=0, le=BRANCH_CHANNELS)
    wind_convolved: bool = True  # False: a cell sees its own wind only
    trained_for_absent_layers: bool = False

    ember_rate: float = Field(default=0.0, ge=0)  # spot fires per 100 ha burned, in a 5 m/s wind
    ember_distance_m: float = Field(default=300.0, gt=0)  # their median distance in that wind

    # The course of a typical fire, which a free run from its first observation follows
    first_dryness: float = Field(default=1.0, gt=0, le=MAX_DRYNESS)  # on the day of its first observation
    dryness_decay: float = Field(default=1.0, gt=0, le=1)  # each day's over the day before's

    @property
    def fuel_rows(self) -> int:
        """Of the embedding. The paper's stops short of the last two fuel models, which then share a row."""
        return 205 if self.elliptical else 203

    @model_validator(mode="after")
    def _wind_enters_once(self) -> Self:
        if self.elliptical == (self.wind_channels > 0):
            raise ValueError("wind_channels is 0 for elliptical weights, and only for those")
        return self
