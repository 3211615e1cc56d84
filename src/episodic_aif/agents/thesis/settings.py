"""Settings of the model and of G. They are apart from the networks so that checking them needs no torch."""

from typing import Literal

from pydantic import Field

from episodic_aif.settings import Settings


class TopDownPrecision(Settings):
    """w = a / (1 + exp((D - b) / c)) + d, where D is the habit's KL (eq. 24)."""

    a: float = Field(2.0, ge=0)
    """How much precision a habit that agrees with the planner adds."""
    b: float = 0.5
    """The D at which half of that is added."""
    c: float = Field(0.1, gt=0)
    """The width of the change, in nats."""
    d: float = Field(5.0, gt=0)
    """The least precision."""


class ModelSettings(Settings):
    state_size: int = Field(16, ge=1, le=1024)
    """Dimensions of the state s."""
    hidden_size: int = Field(128, ge=1, le=4096)
    """Width of the transition and habit networks, and of the TEM model's LSTM."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Rate of the transition's MC dropout."""
    likelihood_precision: float = Field(4.0, gt=0)
    """Multiplies ln P(o|s) in the autoencoder's loss."""
    rarity_exponent: float = Field(0.5, ge=0, le=1)
    """A pixel's loss is weighted by (frequency of its colour)^-exponent. 0 weighs all alike."""
    top_down_precision: TopDownPrecision = TopDownPrecision()


class PreferenceSettings(Settings):
    kind: Literal["colours", "image"] = "colours"
    """`colours` scores how much of each colour is in view; `image` is a green sphere that fills it."""
    green: float = 1.0
    """Weight of green in the `colours` preference."""
    yellow: float = 1.0
    """Weight of yellow."""
    red: float = -1.0
    """Weight of red."""
    tolerance: float = Field(0.07, gt=0)
    """Standard deviation of each colour's component, with channels from 0 to 1."""
    focus: float | None = Field(0.15, ge=0.01)
    """Pixels fade from the middle column with this standard deviation, in frame widths. Null: no fading."""


class FitSettings(Settings):
    interval: int = Field(100, ge=1)
    """Updates of the model between refits."""
    samples: int = Field(512, ge=2)
    """Imagined steps whose exact G is worked out for each refit."""
    updates: int = Field(100, ge=1)
    """Gradient steps in each refit."""
    final_rounds: int = Field(16, ge=1)
    """The fit to the finished model has this many times the samples and the steps."""


class ExpectedFreeEnergySettings(Settings):
    extrinsic_weight: float = 1.0
    """Weight of -E ln P(o)."""
    state_information_weight: float = 0.02
    """Weight of E H(s|o) - H(s)."""
    parameter_information_weight: float = 0.02
    """Weight of E H(o|s, theta) - E H(o|s)."""
    dropout_samples: int = Field(4, ge=2, le=1000)
    """Dropout masks behind each exact G."""
    sample_rollouts: bool = False
    """A plan's next state is drawn, under a dropout mask. Off, it is the network's mean."""
    fitted: bool = True
    """Plan with a small network fitted to the exact G, which spares decoding every imagined state."""
    preference: PreferenceSettings = PreferenceSettings()
    fit: FitSettings = FitSettings()
