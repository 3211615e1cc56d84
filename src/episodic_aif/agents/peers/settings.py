"""The `train_ppo` and `train_dqn` sections of params.yaml. The defaults are the best tuning trials."""

from typing import Literal, Self

from pydantic import Field, model_validator

from episodic_aif.networks.palette_settings import PaletteSettings
from episodic_aif.settings import Settings
from episodic_aif.training.task_settings import TaskTraining


class PeerShape(Settings):
    """What a peer's network is built from."""

    view: Literal["pixels", "tallies"] = "tallies"
    """Convolutions over the frame, or `tem-value`'s counts of learned colours."""
    palette: PaletteSettings = PaletteSettings()
    stack: int = Field(1, ge=1, le=64)
    """Decisions whose senses it sees at once. With 6, one of those on `dark` is always lit."""
    mirror: bool = True
    """Its outputs are averaged over the view and its mirror image, in learning and in acting."""


class PeerSettings(PeerShape, TaskTraining):
    steps: int = Field(200_000, ge=1, le=10_000_000)
    """Steps to learn from."""
    forbid_reversal: bool = True
    """A turn that would undo the one before becomes a step forward."""

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        if max(self.palette.rows, self.palette.columns) > self.task.resolution:
            raise ValueError("palette.rows and palette.columns cannot be more than task.resolution")
        return self

    def shape(self) -> PeerShape:
        return PeerShape(**{name: getattr(self, name) for name in PeerShape.model_fields})


class PPOSettings(PeerSettings):
    learning_rate: float = Field(0.0005321028166517832, gt=0)
    """Adam's step size."""
    discount: float = Field(0.9232736148433605, gt=0, le=1)
    """Of reward, for each decision."""
    rollout: int = Field(20, ge=2, le=100_000)
    """Decisions in each copy of the task between two spells of learning."""
    minibatches: int = Field(2, ge=1)
    """Batches that a rollout is split into."""
    epochs: int = Field(6, ge=1, le=1000)
    """Passes over each rollout."""
    entropy_weight: float = Field(0.0010136855645785782, ge=0)
    """Weight of the policy's entropy in the loss."""
    trace: float = Field(0.9782500145326423, ge=0, le=1)
    """Lambda of generalised advantage estimation."""
    clip_range: float = Field(0.21091543582657515, gt=0)
    """How far the ratio of an action's new probability to its old may move from 1."""
    greedy: bool = True
    """It is scored on its likeliest action, and not on a drawn one."""


class DQNSettings(PeerSettings):
    learning_rate: float = Field(0.0011, gt=0)
    """Adam's step size."""
    discount: float = Field(0.92, gt=0, le=1)
    """Of reward, for each decision."""
    return_decisions: int = Field(5, ge=1, le=1000)
    """Decisions whose rewards are summed before the target network's estimate takes over."""
    gradient_steps: int = Field(2, ge=1, le=1000)
    """Updates after each decision of the copies of the task."""
    batch_size: int = Field(64, ge=1, le=10_000)
    """Decisions in a batch."""
    target_every: int = Field(500, ge=1)
    """Decisions between two refreshes of the target network."""
    exploration_steps: int = Field(4000, ge=1)
    """Over this many steps, the share of random actions falls from 1 to 0.05."""
    first_decisions: int = Field(250, ge=0)
    """Random decisions that are gathered before learning starts."""
