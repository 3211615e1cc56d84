"""The `train_value` section of params.yaml. It is apart so that checking it needs no torch."""

from typing import Self

from pydantic import Field, JsonValue, model_validator

from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.memory.jumps import JumpSettings
from episodic_aif.planning.jump_search import JumpSearchSettings
from episodic_aif.settings import Settings


class TaskSettings(Settings):
    arenas: str = Field("random", min_length=1)
    """`random`, `dark`, or the path of an arena file or of a folder of them."""
    gymnasium_id: str | None = Field(None, min_length=1)
    """If set, this Gymnasium environment takes the arenas' place, and its reward is the one outcome."""
    gymnasium_options: dict[str, JsonValue] = Field(default_factory=dict)
    """Keyword arguments for that environment."""
    gymnasium_turns: tuple[int, int] | None = None
    """Its actions that turn left and right, if it looks the same in a mirror."""
    resolution: int = Field(32, ge=8, le=512)
    """Width and height of a frame."""
    action_repeat: int = Field(2, ge=1, le=100)
    """Steps for which each decision is held."""
    endless: bool = True
    """G runs on into the next episode, as suits a score per step. Turn it off if surviving is the task."""
    side_by_side: int = Field(10, ge=1, le=1000)
    """Copies of the task that gather experience at once."""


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


class ValueSettings(Settings):
    steps: int = Field(50_000, ge=1, le=1_000_000)
    """Steps to learn from. All of them are kept in memory."""
    task: TaskSettings = TaskSettings()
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
    validate_every: int = Field(2500, ge=1)
    """Training steps between two points of the learning curve."""
    validation_steps: int = Field(20_000, ge=0)
    """Steps played for each point, on copies of the task that nothing learns from. 0 draws no curve."""

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        if max(self.model.rows, self.model.columns) > self.task.resolution:
            raise ValueError("model.rows and model.columns cannot be more than task.resolution")
        return self
