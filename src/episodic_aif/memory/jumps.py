"""Cutting experience into episodic jumps, and carrying evidence back along them. Arrays are [T, N, ...]."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from episodic_aif.memory.episodic import MemorySettings


class JumpSettings(MemorySettings):
    threshold: float = Field(60.0, ge=0)
    """A decision whose transition KL passes this many nats ends the jump, and becomes a memory."""
    longest: int = Field(8, ge=1, le=100)
    """Decisions after which a jump ends anyway."""
    fixed_length: int | None = Field(None, ge=1, le=100)
    """If set, a jump ends after this many decisions, and surprise plays no part."""

    def ends(self, surprise: np.ndarray, decisions: np.ndarray | int) -> np.ndarray:
        """Whether a jump that has lasted this many decisions ends on this surprise."""
        if self.fixed_length:
            return np.broadcast_to(decisions >= self.fixed_length, surprise.shape)
        return (surprise > self.threshold * self.decay ** (decisions - 1.0)) | (decisions >= self.longest)


class MemoryClock:
    """Says which decisions become memories, as they happen in N arenas."""

    def __init__(self, arenas: int, settings: JumpSettings) -> None:
        self.settings, self.since = settings, np.zeros(arenas, int)

    def tick(self, surprise: np.ndarray, first: np.ndarray) -> np.ndarray:
        remembered = first | self.settings.ends(surprise, self.since + 1)
        self.since = np.where(remembered, 0, self.since + 1)
        return remembered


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
    settings: JumpSettings,
) -> Jumps:
    """A jump ends with a decision that surprises, that `breaks` marks, or that is the last on record."""
    rows = len(surprise)
    length, going = np.zeros(surprise.shape, int), np.ones(surprise.shape, bool)
    gathered, remaining = np.zeros_like(evidence), np.ones_like(discount)
    for ahead in range(min(rows, settings.fixed_length or settings.longest)):
        starts = slice(rows - ahead)
        gathered[starts] += (going * remaining)[starts, :, None] * evidence[ahead:]
        remaining[starts] *= np.where(going[starts], discount[ahead:], 1)
        length[starts] += going[starts]
        going[starts] &= ~(breaks[ahead:] | settings.ends(surprise[ahead:], ahead + 1))
    return Jumps(length, gathered, remaining)


def traced_returns(
    evidence: np.ndarray, discount: np.ndarray, trace: np.ndarray, value: np.ndarray, cut: np.ndarray
) -> np.ndarray:
    """Lambda-returns, [T, N, P, E]: each decision's evidence, then a mix of what did follow and what should.

    evidence: [T, N, E]. discount: [T, N]. trace: [T, N], the weight of what did follow.
    value: [T + 1, N, P, E], what should follow each state. cut: bool [T, N], where what followed is unknown.
    """
    discount, trace = discount[..., None, None], trace[..., None, None]
    own, carried = evidence[:, :, None] + discount * (1 - trace) * value[1:], discount * trace
    own[cut], carried[cut] = value[:-1][cut], 0
    returns = value.copy()
    for row in reversed(range(len(evidence))):
        returns[row] = own[row] + carried[row] * returns[row + 1]
    return returns[:-1]
