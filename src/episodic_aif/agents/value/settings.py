"""The `train_value` section of params.yaml. It is apart so that checking it needs no torch."""

from typing import Self

from pydantic import Field, model_validator

from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.memory.jumps import JumpSettings
from episodic_aif.planning.jump_search import JumpSearchSettings
from episodic_aif.settings import Settings
from episodic_aif.training.task_settings import TaskTraining


class ExplorationSettings(Settings):
    state_information_weight: float = Field(0.0, ge=0)
    """Weight in G of surprise, the KL from a predicted state to the one then inferred."""
    parameter_information_weight: float = Field(1.0, ge=0)
    """Weight in G of what rare colours and rare outcomes teach about their frequencies."""
    fading_steps: int = Field(4000, ge=1)
    """Over this many steps, both weights fall to a twentieth and random actions to a third."""
    random_share: float = Field(0.1, ge=0, le=1)
    """Share of decisions that are random, at first."""
    other_preferences: float = Field(0.5, ge=0, le=1)
    """Share of training episodes in which it seeks one outcome alone."""


class ValueSettings(TaskTraining):
    model: ValueModelSettings = ValueModelSettings()
    jumps: JumpSettings = JumpSettings()
    search: JumpSearchSettings = JumpSearchSettings()
    exploration: ExplorationSettings = ExplorationSettings()
    mirror: bool = True
    """Learn from mirror images too, and average G over the view and its mirror image."""
    imagine_in_the_dark: bool = True
    """While the frame is black, the state is the model's prediction. Off, the agent has no memory."""
    discount: float = Field(0.96, gt=0, lt=1)
    """Of G, for each decision."""
    trace: float = Field(0.8, ge=0, le=1)
    """Lambda: the weight of what did follow a decision, against the learned remainder."""
    priority_exponent: float = Field(0.5, ge=0, le=8)
    """A decision is replayed in proportion to the remainder's error to this power. 0 is uniform replay."""
    updates_per_step: float = Field(0.1, gt=0, le=100)
    """Gradient steps for each step of the task."""
    batch_size: int = Field(64, ge=4, le=10_000)
    """Decisions in a batch."""
    learning_rate: float = Field(0.001, gt=0)
    """Adam's step size."""

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        if max(self.model.rows, self.model.columns) > self.task.resolution:
            raise ValueError("model.rows and model.columns cannot be more than task.resolution")
        return self
