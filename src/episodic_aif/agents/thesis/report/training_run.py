"""What the training stages left behind for one seed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.thesis.accumulation import Trace
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.report.rollouts import Rollouts
from episodic_aif.training.task_settings import TaskCard

History = Sequence[Mapping[str, float]]  # the means logged at intervals, each with its `update`


class BufferSample(NamedTuple):
    """B transitions of the final buffer, drawn uniformly."""

    frames: np.ndarray  # uint8 [B, H, W, 3]
    free_energies: np.ndarray  # [B, 3], in the order of FREE_ENERGIES


class TrainingRun(NamedTuple):
    """It holds those of the models "online", "PRB" and "TEM" that were trained."""

    models: Mapping[str, GenerativeModel]
    histories: Mapping[str, History]
    rollouts: Mapping[str, Rollouts]  # in new episodes; none for a task of vectors
    buffer: BufferSample | None
    trace: Trace | None

    @property
    def task(self) -> TaskCard:
        return next(iter(self.models.values())).task


def jumps_in(trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    """For each memory that another follows in its episode: the decisions between, and a sphere's distance."""
    first, is_memory, distance = (
        each.T.ravel() for each in (trace.first, trace.is_memory, trace.sphere_distance)
    )
    memories = np.flatnonzero(is_memory)
    followed = ~first[memories[1:]]
    return np.diff(memories)[followed], distance[memories[:-1][followed]]
