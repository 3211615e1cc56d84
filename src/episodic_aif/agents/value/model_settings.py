"""Settings of `tem-value`'s model. They are apart from the networks so that checking them needs no torch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from episodic_aif.settings import Settings


class ValueModelSettings(Settings):
    palette_size: int = Field(12, ge=2, le=255)
    """The most colours that it learns to tell apart."""
    palette_radius: float = Field(45.0, gt=0)
    """A colour further than this from every known one, in RGB out of 255, joins the palette."""
    columns: int = Field(16, ge=1, le=64)
    """A frame is cut into this many columns, and the pixels of each colour are counted in each cell."""
    rows: int = Field(1, ge=1, le=64)
    """Rows of that grid. Seen from the floor, things differ in bearing and size, so one is enough."""
    colour_channels: int = Field(4, ge=1, le=255)
    """Learned mixtures of the palette that the encoder sees in each cell."""
    state_size: int = Field(24, ge=1, le=1024)
    """Dimensions of the state s."""
    hidden_size: int = Field(128, ge=2, le=4096)
    """Width of every network."""
    context: Literal["none", "objective", "episodic"] = "none"
    """An LSTM carried through the episode, which takes in every decision, or every episodic memory."""
    action_codes: int = Field(0, ge=0, le=64)
    """If above 0, a jump may mix actions, and its sequence is given as one of this many learned codes."""
    separate_jump_model: bool = False
    """Jumps have a transition network of their own, as in the thesis. Off, one serves both timescales."""


class TaskCard(Settings):
    """All that a model is told about its task."""

    outcomes: tuple[str, ...] = Field(min_length=1, max_length=64)
    preference: tuple[float, ...]
    """The log preference for each outcome that the task is scored by."""
    num_actions: int = Field(ge=2, le=64)
    turns: tuple[int, int] | None
    """The actions that are each other's mirror image."""
    resolution: int = Field(ge=8, le=512)
    action_repeat: int = Field(ge=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.preference) != len(self.outcomes):
            raise ValueError("there must be one preference for each outcome")
        if self.turns and len(set(self.turns) & set(range(self.num_actions))) != 2:
            raise ValueError(f"turns must be two different actions from 0 to {self.num_actions - 1}")
        return self
