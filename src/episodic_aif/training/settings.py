"""The `arena` section of params.yaml. It is apart so that checking it needs no compiled arena."""

from typing import ClassVar, Self

from pydantic import Field

from episodic_aif.training.task_settings import TaskSettings

ARENA_ACTION_REPEAT = 2


class ArenaSettings(TaskSettings):
    """The task that the thesis's agents learn."""

    observes_vectors: ClassVar[bool] = True
    counts_other_rewards: ClassVar[bool] = True

    resolution: int = Field(32, ge=8, le=512, multiple_of=8)
    """Width and height of a frame."""
    action_repeat: int | None = Field(None, ge=1, le=100)  # type: ignore[assignment]
    """Steps for which each decision is held. Null: 2 in arenas, and 1 in a Gymnasium environment."""
    endless: bool | None = None  # type: ignore[assignment]
    """G runs on into the next episode, as suits a score per step. Null: only in arenas that have no pass
    mark to reach and no reward but meals."""
    side_by_side: int = Field(100, ge=1, le=1000)
    """Copies of the task that gather training data at once. With a Unity player, each is a process."""
    player: str | None = None
    """Path of a Unity player to use in place of the embedded arena."""

    def settled(self) -> Self:
        repeat = self.action_repeat or (1 if self.gymnasium_id else ARENA_ACTION_REPEAT)
        return self.model_copy(update={"action_repeat": repeat})
