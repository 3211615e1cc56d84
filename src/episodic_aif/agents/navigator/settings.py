"""The `navigator` section of params.yaml: how it acts. Changing it retrains nothing."""

from typing import Literal

from pydantic import Field

from episodic_aif.settings import Settings


class MindSettings(Settings):
    memory: Literal["surprise", "even", "none"] = "surprise"
    """Which moments are kept: those that surprise it, one in every `interval` steps, or none."""
    threshold: float = Field(10.0, gt=0)
    """Surprise above which a moment is kept, straight after another."""
    decay: float = Field(0.75, gt=0, le=1)
    """The threshold is multiplied by this at each step without a memory, down to a tenth of itself."""
    interval: float = Field(6.0, ge=1)
    """Steps from one memory to the next, if they are kept evenly."""
    glance_every: int = Field(2, ge=1, le=10)
    """Steps from one frame that it perceives to the next."""
    plan_every: int = Field(12, ge=1)
    """Steps after which it plans again, even if nothing has surprised it."""
    planning: bool = True
    """Off, it steers straight at the best target, whatever lies between."""
    information_weight: float = Field(1.0, ge=0)
    """Weight in G of what a jump is expected to reveal."""
    surely_hidden: float = Field(2.0, ge=0)
    """Worth of the unseen space while it knows of no food, and so some must lie there."""
    perhaps_hidden: float = Field(0.6, ge=0)
    """Worth of a whole arena of unseen space otherwise."""
    discount: float = Field(0.997, gt=0, lt=1)
    """Of what is gained, for each step."""
