"""How it remembers and acts: the `navigator` section of params.yaml, which retrains nothing."""

from typing import Literal

import numpy as np
from pydantic import Field

from episodic_aif.memory.gate import MemorySettings, Rule
from episodic_aif.memory.store import Forgetting

GLANCE = 3  # steps from one glance, and the decision that follows it, to the next


class AwarenessSettings(MemorySettings):
    threshold: float = Field(4.0, ge=0)
    """Surprise, in nats, above which a moment is kept straight after another."""
    decay: float = Field(0.6, gt=0, le=1)
    """The threshold is multiplied by this at each glance that makes no memory."""
    floor: float = Field(0.1, ge=0, le=1)
    """It decays no further than to this share of itself."""
    memory: Literal["surprise", "even", "none"] = "surprise"
    """Which moments are kept: those that surprise it, one in every `interval` steps, or none."""
    interval: float = Field(6.0, ge=1)
    """Steps from one memory to the next, if they are kept evenly."""
    recall: bool = True
    """Off, it forgets everything whenever it finds that it has been moved."""
    capacity: int = Field(2000, ge=1)
    """The most memories that it stores, in all its visits together."""
    forgetting: Forgetting = "least-surprising"
    """Which memory goes when the store is full. `evenly` keeps them spread over time."""
    planning: bool = True
    """Off, it is told only the straight line to each thing, and not where the route to it sets off."""

    def open_rule(self) -> Rule:
        if self.memory == "even":
            return lambda surprise, since: GLANCE * since >= self.interval
        if self.memory == "none":
            return lambda surprise, since: np.ones(len(since), bool)  # and wiped before the next glance
        return super().open_rule()


class MindSettings(AwarenessSettings):
    information_weight: float = Field(1.0, ge=0)
    """Multiplies the information term of G."""
    precision: float = Field(20.0, ge=0)
    """Weight of G against the habit."""
    temperature: float = Field(0.5, gt=0)
    """Actions are drawn from P(a) to the power of one over this."""
