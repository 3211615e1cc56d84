"""Cutting experience into episodic jumps after the fact. Arrays are [T, N, ...]."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from episodic_aif.memory.gate import MemorySettings, Rule


class JumpSettings(MemorySettings):
    threshold: float = Field(60.0, ge=0)
    """A decision whose transition KL passes this many nats ends the jump, and becomes a memory."""
    longest: int = Field(8, ge=1, le=100)
    """Decisions after which a jump ends anyway."""
    fixed_length: int | None = Field(None, ge=1, le=100)
    """If set, a jump ends after this many decisions, and surprise plays no part."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.rule and self.fixed_length:
            raise ValueError("give a rule or a fixed_length, not both")
        return self

    def open_rule(self) -> Rule:
        """Whether a jump that has lasted `since` decisions ends on this surprise."""
        if length := self.fixed_length:
            return lambda surprise, since: since >= length
        rule = super().open_rule()
        return lambda surprise, since: rule(surprise, since) | (since >= self.longest)


class Jumps(NamedTuple):
    """The jump that starts at each decision."""

    length: np.ndarray  # int [T, N], in decisions
    evidence: np.ndarray  # [T, N, E], discounted to its start
    discount: np.ndarray  # [T, N], over its whole length


def find_jumps(
    surprise: np.ndarray,
    breaks: np.ndarray,
    evidence: np.ndarray,
    discount: np.ndarray,
    rule: Rule,
) -> Jumps:
    """A jump ends with a memory, with a decision that `breaks` marks, or with the last on record."""
    rows = len(surprise)
    length, going = np.zeros(surprise.shape, int), np.ones(surprise.shape, bool)
    gathered, remaining = np.zeros_like(evidence), np.ones_like(discount)
    for ahead in range(rows):
        starts = slice(rows - ahead)
        if not going[starts].any():
            break
        gathered[starts] += (going * remaining)[starts, :, None] * evidence[ahead:]
        remaining[starts] *= np.where(going[starts], discount[ahead:], 1)
        length[starts] += going[starts]
        met = surprise[ahead:]
        remembered = rule(met.ravel(), np.full(met.size, ahead + 1)).reshape(met.shape)
        going[starts] &= ~(breaks[ahead:] | remembered)
    return Jumps(length, gathered, remaining)
