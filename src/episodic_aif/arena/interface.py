"""What every back end of the arena offers. N arenas run side by side; frames are H x W."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple, Protocol

import numpy as np

from episodic_aif.errors import UserError

COLOURS = ("green", "yellow", "red")
SPHERE_RGB = np.array([(188, 224, 138), (245, 221, 104), (242, 109, 114)], dtype=np.uint8)

FORWARD, LEFT, RIGHT = range(3)
BASIC_ACTION_NAMES = ("forward", "left", "right")
BASIC_ACTIONS = np.array([3, 2, 1])  # each as 3 * move + turn
ACTION_SETS = {"basic": BASIC_ACTIONS, "full": np.arange(9)}
FULL_ACTION_NAMES = (
    *("wait", "right", "left"),
    *("forward", "forward, right", "forward, left"),
    *("back", "back, right", "back, left"),
)
DEGREES_PER_STEP = 6.0
UNKNOWN = np.float32(np.nan)

RAY_TAGS = (
    *("arena", "Immovable", "Movable", "goodGoal", "goodGoalMulti", "badGoal"),
    *("GoalSpawner", "DeathZone", "HotZone", "Ramp", "Pillar_Button", "SignPoster"),
)
RAY_WIDTH = len(RAY_TAGS) + 2  # a one-hot of the tag, a flag for no hit, and the distance over RAY_LENGTH
RAY_LENGTH = 200.0
MOST_PER_SIDE = 1000


@dataclass(frozen=True)
class Rays:
    """A level fan of rays: one straight ahead, and `per_side` on either side, out to `max_degrees`."""

    per_side: int = 2
    max_degrees: float = 60

    def __post_init__(self) -> None:
        if not isinstance(self.per_side, Integral) or not 0 <= self.per_side <= MOST_PER_SIDE:
            raise UserError(
                f"rays per side must be a whole number from 0 to {MOST_PER_SIDE}, not {self.per_side!r}"
            )
        if not isinstance(self.max_degrees, Real) or not 0 <= self.max_degrees <= 180:
            raise UserError(f"the rays' widest angle must be from 0 to 180 degrees, not {self.max_degrees!r}")

    @property
    def degrees(self) -> list[float]:
        """To the right of the heading, in the player's order: the middle, then pairs from the inside out."""
        steps = range(1, self.per_side + 1)
        return [0.0, *(side * self.max_degrees * step / self.per_side for step in steps for side in (1, -1))]


class Observation(NamedTuple):
    frames: np.ndarray  # uint8 [N, H, W, 3]; one channel in greyscale, and no pixels without the camera
    velocity: np.ndarray  # float32 [N, 3]: right, up and forward, in the agent's frame
    position: np.ndarray  # float32 [N, 3]: world x, y, z; never shown to an agent
    health: np.ndarray  # float32 [N]
    rays: np.ndarray | None = None  # float32 [N, R * RAY_WIDTH], if they were asked for
    heading: np.ndarray | None = None  # float32 [N]: degrees clockwise from +z. The Unity player gives none


class Step(NamedTuple):
    """One arena step. An episode that ends restarts within the same step."""

    observation: Observation  # what to act on next: the new episode's start where one ended
    final: Observation  # what the action led to: differs from `observation` only where one ended
    reward: np.ndarray  # float64 [N]
    eaten: np.ndarray  # int64 [N, 3], in the order of COLOURS
    terminated: np.ndarray  # bool [N]: the arena's own rules ended the episode
    truncated: np.ndarray  # bool [N]: it was cut at `max_steps`
    passed: np.ndarray  # bool [N]: it ended, with a total at or above the pass mark

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated


class SingleStep(NamedTuple):
    """One step of a single arena: the fields of `Observation` and `Step`, without their first axis."""

    frame: np.ndarray
    rays: np.ndarray | None
    velocity: np.ndarray
    position: np.ndarray
    health: np.float32
    reward: float
    eaten: np.ndarray
    terminated: bool
    truncated: bool
    passed: bool
    heading: np.float32 = UNKNOWN


class Arenas(Protocol):
    """The arrays that it returns are the caller's: a later call never overwrites them."""

    def __len__(self) -> int: ...

    def reset(self, at: np.ndarray | None = None) -> Observation:
        """Start each config's next episode, or the one that opens with its arena number int [N] `at`.

        Where `at` is negative, that is the next one too.
        """

    def playing(self) -> np.ndarray:
        """int [N]: the arena of its config that each is in. With the Unity player, the episode's first."""

    def step(self, actions: np.ndarray, active: np.ndarray | None = None, *, draw: bool = True) -> Step:
        """Apply int [N] actions, each 3 * move + turn.

        Where bool [N] `active` is false, the arena stands still, and its rows of the step are zero.
        Without `draw`, frames may be left black, except where an episode ended.
        """

    def step_one(self, action: int) -> SingleStep:
        """A quicker `step` for a single arena. It does not restart, so call `reset` after an ending."""

    def sphere_distance(self) -> np.ndarray:
        """float [N], from the agent to the nearest sphere's surface; NaN where that is unknown."""

    def state_dict(self) -> dict[str, np.ndarray]:
        """Copies of all that `load_state_dict` needs, random state included."""

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> Observation:
        """Carry on from a saved state. A back end that cannot do so starts new episodes."""

    def close(self) -> None: ...
