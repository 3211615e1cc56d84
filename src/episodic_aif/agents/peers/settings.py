"""What may be chosen about a peer."""

from typing import Literal

from pydantic import Field, JsonValue

from episodic_aif.agents.value.settings import TaskSettings
from episodic_aif.settings import Settings


class PeerSettings(Settings):
    algorithm: Literal["ppo", "dqn"]
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """Keyword arguments for that class of Stable-Baselines3."""
    steps: int = Field(200_000, ge=1)
    task: TaskSettings = TaskSettings()
    view: Literal["pixels", "tallies"] = "tallies"
    """Convolutions over the frame, or `tem-value`'s counts of learned colours."""
    stack: int = Field(1, ge=1)
    """Decisions whose senses it sees at once. With 6, one of those on `dark` is always lit."""
    mirror: bool = True
    """Its outputs are averaged over the view and its mirror image, in learning and in acting."""
    forbid_reversal: bool = True
    """A turn that would undo the one before becomes a step forward."""
    greedy: bool = True
    """It is scored on its best action, and not on a drawn one."""
    validate_every: int = Field(2500, ge=1)
    validation_steps: int = Field(20_000, ge=0)
