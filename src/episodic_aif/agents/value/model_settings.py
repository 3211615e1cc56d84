"""Settings of `tem-value`'s model. They are apart from the networks so that checking them needs no torch."""

from typing import Literal

from pydantic import Field

from episodic_aif.networks.palette_settings import PaletteSettings


class ValueModelSettings(PaletteSettings):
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
