"""What an agent that learns by acting is trained on. Checking these settings needs no torch and no arena."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, JsonValue, model_validator

from episodic_aif.errors import UserError
from episodic_aif.settings import RulesName, Settings

if TYPE_CHECKING:
    import numpy as np

# From frames, the velocity and `first` to actions.
Policy = Callable[["np.ndarray", "np.ndarray", "np.ndarray"], "np.ndarray"]


class TaskSettings(Settings):
    observes_vectors: ClassVar[bool] = False  # an environment that observes no picture is rendered otherwise
    counts_other_rewards: ClassVar[bool] = False  # what zones and buttons pay is an outcome, after the meals

    arenas: str = Field("random", min_length=1)
    """`random`, `dark`, `maps`, `generated`, `memory`, `span`, or the path of an arena file or folder."""
    recursive: bool = False
    """A folder's sub-folders are read too."""
    lenient: bool = False
    """Mistakes in arena files that the Unity player overlooks are warnings, not errors."""
    rules: RulesName | None = None
    """The version of Animal-AI whose rules the arenas follow. Left out, it is chosen as for a suite."""
    actions: Literal["basic", "full"] = "basic"
    """Forward, left and right, or all nine ways to combine a move and a turn."""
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

    def settled(self) -> Self:
        """With a number for a decision's length, where its default depends on the kind of task."""
        return self


class TaskTraining(Settings):
    """What such agents' sections of params.yaml share."""

    steps: int = Field(50_000, ge=1, le=1_000_000)
    """Steps to learn from. All of them are kept in memory."""
    task: TaskSettings = TaskSettings()
    validate_every: int = Field(2500, ge=1)
    """Training steps between two points of the learning curve."""
    validation_steps: int = Field(20_000, ge=0)
    """Steps played for each point, on copies of the task that nothing learns from. 0 draws no curve."""


class TaskCard(Settings):
    """All that a model is told about its task."""

    outcomes: tuple[str, ...] = Field(min_length=1, max_length=64)
    preference: tuple[float, ...]
    """The log preference for each outcome that the task is scored by."""
    actions: Literal["basic", "full"] = "basic"
    num_actions: int = Field(ge=2, le=64)
    turns: tuple[int, int] | None
    """The actions that are each other's mirror image. Of the full actions, these two turn on the spot."""
    resolution: int = Field(ge=8, le=512)
    action_repeat: int = Field(ge=1)
    rules: RulesName | None = None
    """Those of its arenas. None for a Gymnasium environment, or if they were not recorded."""
    vector_size: int | None = Field(None, ge=1, le=1024)
    """If set, it observes vectors of this many numbers in place of frames."""
    endless: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.preference) != len(self.outcomes):
            raise ValueError("there must be one preference for each outcome")
        if self.turns and len(set(self.turns) & set(range(self.num_actions))) != 2:
            raise ValueError(f"turns must be two different actions from 0 to {self.num_actions - 1}")
        if self.actions == "full" and self.num_actions != 9:
            raise ValueError("the full actions are nine")
        return self

    @property
    def in_arenas(self) -> bool:
        """An environment's reward is its only outcome, where an arena has one for each colour."""
        return len(self.outcomes) > 1

    def mirrored_actions(self) -> list[int]:
        """Each action's mirror image, and last a place that stands for "none yet"."""
        if self.actions == "full":
            return [0, 2, 1, 3, 5, 4, 6, 8, 7, 9]
        swapped = dict(zip(self.turns, self.turns[::-1], strict=True)) if self.turns else {}
        return [swapped.get(action, action) for action in range(self.num_actions + 1)]

    def reversals(self, previous: "np.ndarray") -> "np.ndarray":
        """Which actions would undo the turn just made: one-hot [..., A] -> bool [..., A]."""
        opposite = self.mirrored_actions()[:-1]
        return (previous[..., opposite] > 0.5) & [image != action for action, image in enumerate(opposite)]

    def check_fits(self, wanted: "TaskCard") -> None:
        """Can an agent that learned this task carry on with that one?"""
        if (self.outcomes, self.num_actions) != (wanted.outcomes, wanted.num_actions):
            raise UserError(
                f"the agent in start_from has {self._shape()}, and this task has {wanted._shape()}: "
                "give it the actions, or the kind of environment, that it learned with"
            )

    def _shape(self) -> str:
        return f"{self.num_actions} actions and the outcomes {', '.join(self.outcomes)}"


def check_same_shape(saved: Settings, wanted: Settings, prefix: str = "") -> None:
    """A saved network can only go on learning in the shape that it has. Its palette may grow otherwise."""
    for name, value in saved:
        if isinstance(value, Settings):
            check_same_shape(value, getattr(wanted, name), f"{prefix}{name}.")
        elif name != "palette_radius" and value != getattr(wanted, name):
            raise UserError(
                f"the agent in start_from was built with {prefix}{name}: {value}, and cannot carry on with "
                f"{getattr(wanted, name)}: set it to {value}, or leave start_from out"
            )
