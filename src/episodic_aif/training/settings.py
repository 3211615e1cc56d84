"""The `arena` section of params.yaml. It is apart so that checking it needs no compiled arena."""

from pydantic import Field

from episodic_aif.settings import RulesName, Settings


class ArenaSettings(Settings):
    resolution: int = Field(32, ge=8, le=512, multiple_of=8)
    """Width and height of a frame."""
    action_repeat: int = Field(4, ge=1, le=100)
    """Arena steps for which each decision is held."""
    side_by_side: int = Field(50, ge=1, le=1000)
    """Arenas that gather training data at once. With a Unity player, each is a process."""
    rules: RulesName = "current"
    """The version of Animal-AI whose rules the thesis's agents train under. Each suite has its own."""
    player: str | None = None
    """Path of a Unity player to use in place of the embedded arena."""
