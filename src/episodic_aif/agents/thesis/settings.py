"""Settings of the model and of G. They are apart from the networks so that checking them needs no torch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from episodic_aif.settings import Settings
from episodic_aif.user_code import CodeName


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
    state_size: int = Field(48, ge=1, le=1024)
    """Dimensions of the state s of a frame. A vector is its own state."""
    hidden_size: int = Field(128, ge=1, le=4096)
    """Width of the transition and habit networks, and of the TEM model's LSTM."""
    dropout: float = Field(0.05, ge=0, lt=1)
    """Rate of the transition's MC dropout."""
    likelihood_precision: float = Field(4.0, gt=0)
    """Multiplies ln P(o|s) in the autoencoder's loss."""
    rarity_exponent: float = Field(0.5, ge=0, le=1)
    """A pixel's loss is weighted by (frequency of its colour)^-exponent. 0 weighs all alike."""
    columns: bool = True
    """Each of a frame's eight columns has its own part of the state. Off, it is all of the whole frame."""
    autoencoder: CodeName = None
    """`FILE.py:NAME` of your module `NAME(settings, resolution)`, with `encode` and `decode`."""
    body: bool = True
    """The models take in the velocity and the last action, beside the state."""
    consequences: bool = True
    """The models also predict each step's outcomes, its length, the episode's end and what comes in sight."""
    linear_paths: bool = True
    """Each action also has a linear map from a state to the next, which makes a turn easy to learn."""
    unroll: int = Field(3, ge=1, le=100)
    """The models learn over this many steps of their own predictions. 1 starts each from a true state."""
    variance_weighting: float = Field(1.0, ge=0, le=1)
    """Each dimension's KL is weighted by its predicted variance to this power, so that a model does not give
    up on what is hard to predict (Seitzer et al. 2022, arXiv:2203.09168)."""
    top_down_precision: TopDownPrecision = TopDownPrecision()


class PreferenceSettings(Settings):
    kind: Literal["colours", "image"] = "colours"
    """`colours` scores how much of each colour is in view; `image` is a green sphere that fills it."""
    green: float = 1.0
    """Log preference for green: for eating it, and under `colours` for seeing it."""
    yellow: float = 1.0
    """That for yellow."""
    red: float = -1.0
    """That for red."""
    tolerance: float = Field(0.07, gt=0)
    """Standard deviation of each colour's component, with channels from 0 to 1."""
    focus: float | None = Field(0.15, ge=0.01)
    """Pixels fade from the middle column with this standard deviation, in frame widths. Null: no fading."""


class FitSettings(Settings):
    interval: int = Field(250, ge=1)
    """Updates of the model between refits."""
    samples: int = Field(512, ge=2)
    """Imagined steps whose exact G is worked out for each refit."""
    updates: int = Field(100, ge=1)
    """Gradient steps in each refit."""
    final_rounds: int = Field(8, ge=1)
    """The fit to the finished model has this many times the samples and the steps."""


class ExpectedFreeEnergySettings(Settings):
    extrinsic_weight: float = 1.0
    """Weight of -E ln P(o)."""
    state_information_weight: float = 0.02
    """Weight of E H(s|o) - H(s)."""
    parameter_information_weight: float = 0.02
    """Weight of E H(o|s, theta) - E H(o|s)."""
    outcome_weight: float = Field(100.0, ge=0)
    """Nats that a preferred meal is worth, or the best return of an environment's warm-up."""
    sight_weight: float = Field(10.0, ge=0)
    """Multiplies the preference for what is in sight. An agent with a learned remainder has no use for it."""
    discount: float | None = Field(0.96, gt=0, lt=1)
    """Of G for each step that passes, with the last sight taken to go on. Null: paths compare by their mean
    G for each imagined step. A learned remainder has its own."""
    forbid_reversal: bool = True
    """A prior over policies: a turn is never followed at once by the opposite turn."""
    dropout_samples: int = Field(4, ge=2, le=1000)
    """Dropout masks behind each exact G."""
    sample_rollouts: bool = False
    """A plan's next state is drawn, under a dropout mask. Off, it is the network's mean."""
    fitted: bool = True
    """Plan with a small network fitted to the exact G, which spares decoding every imagined state."""
    preference: PreferenceSettings = PreferenceSettings()
    fit: FitSettings = FitSettings()


class ContextSettings(Settings):
    moments: int = Field(0, ge=0, le=10_000)
    """It keeps this many of an episode's memories, which its model and its remainder read. 0: no context."""
    keeps: Literal["surprise", "change", "evenly", "latest"] = "surprise"
    """Which: the most surprising, those whose state changed most, evenly spaced ones, or the latest."""
    reader: Literal["attention", "lstm"] = "attention"
    """What reads them. An LSTM needs `keeps: latest`."""

    @model_validator(mode="after")
    def _unbroken_for_an_lstm(self) -> Self:
        if self.reader == "lstm" and self.keeps != "latest":
            raise ValueError("an LSTM reads an unbroken run of moments, so it needs keeps: latest")
        return self


class RemainderSettings(Settings):
    learned: bool = True
    """Learn the G that lies beyond the search, for each outcome apart."""
    hidden_size: int = Field(128, ge=1, le=4096)
    """Width of its network."""
    discount: float = Field(0.99, gt=0, lt=1)
    """Of G for each step that passes."""
    trace: float = Field(0.95, ge=0, le=1)
    """Lambda: the weight of what did follow a jump, against what the remainder expects."""
    other_preferences: float = Field(0.4, ge=0, lt=1)
    """Share of arenas in which it seeks one colour alone, so that `--prefer` needs no more experience."""
    batch_size: int = Field(128, ge=1, le=10_000)
    """Stretches of jumps in a batch."""
    learning_rate: float = Field(0.002, gt=0)
    """The largest step size."""


# What `model` and `expected_free_energy` must say for the models to have none of the aids.
WITHOUT_AIDS: dict[str, dict[str, object]] = {
    "model": {
        "columns": False,
        "linear_paths": False,
        "body": False,
        "consequences": False,
        "unroll": 1,
        "variance_weighting": 0.0,
    },
    "expected_free_energy": {"sight_weight": 1.0, "discount": None, "forbid_reversal": False},
}
