"""All that the belief tells the choice: about each way, a few spheres, each jump, and about the agent itself.

Every number is near the range from -1 to 1. Left and right are exchanged whenever the agent's last turn was
to the left, so whatever is learned holds in a mirror too: `aside` is towards the side of the last turn.
A `nearness` is 1 at hand, and falls to 0 with distance or absence.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief.kernels import inlined
from episodic_aif.agents.navigator.jumps import JUMPS

WAYS = 24  # bearings, the first straight ahead
WAY_ANGLE = math.tau / WAYS
BORDERS = tuple(math.tan((k + 1 / 2) * WAY_ANGLE) for k in range(WAYS // 4))  # between ways, as slopes
TARGETS = 7  # spheres
NEAR = 4.0  # units, at which nearness is a half


def _numbers(*names: str) -> np.dtype:
    return np.dtype([(name, np.float32) for name in names])


WAY = _numbers(
    *("ahead", "aside", "approach"),  # its direction, and the agent's speed along it
    # Along the straight line, as far as the first wall: the nearness of each thing, and more about it.
    *("wall", "wall_height", "wall_sureness", "glass", "fence"),
    *("drop", "drop_height", "slope", "ascent", "movable", "movable_length"),
    *("death", "death_length", "heat", "unseen", "visited"),
    *("hidden", "hidden_movable"),  # anywhere on the line, behind walls too
    # What the routes that set off this way lead to.
    *("near_prospect", "far_prospect", "prospect_below", "prospect_above", "doubtful_prospect", "turning"),
    *("near_share", "far_share"),  # of the best way's prospect
    *("slope_by_route", "movable_by_route", "lasting_by_route", "ending_by_route", "basin"),
    # The spheres that lie in this direction, whether or not it can go straight to them.
    *("lasting", "ending", "unwanted"),
)
TARGET = _numbers(
    *("wanted", "unwanted", "ends", "worth", "relative_worth", "chance", "spread"),
    *("ahead", "aside", "fine_aside", "nearness", "distance", "above", "aloft"),
    *("moving", "speed_away", "speed_across", "speed_up", "drift_away", "drift_across", "drift_up"),
    *("in_view", "unseen_for", "age"),
    *("route_ahead", "route_aside", "turning", "route_length", "doubt", "risk", "heat", "blind", "drop"),
    *("out_of_reach", "basin", "in_death"),
    *("tool", "tool_ahead", "tool_aside", "tool_nearness"),  # the movable things around it
    *("bend", "bend_aside", "straight"),  # how the route turns where it leaves the straight line; how soon
)
JUMP = _numbers(
    *("death", "fall", "wall", "death_later", "fall_later", "wall_later"),  # on it, and while braking after
    *("beside_death", "beside_edge", "heat", "shoves", "speed", "skid"),
    *("lasting", "ending", "unwanted"),  # how nearly it would touch such a sphere
    *("progress", "straying", "facing"),  # along the route to the first target
    *("search_progress", "search_straying", "search_facing"),  # and along the way with the most prospect
    "overshoot",  # past a sharp bend of the route to the first target, if it then braked
)
SELF = _numbers(
    *("forward", "sideways", "rise", "level", "raised", "bumped", "burnt"),
    *("pushing", "reversing", "turning", "recent_move", "recent_turn", "recent_bump"),
    *("earlier_move", "earlier_turn", "earlier_bump"),
    *("recent_ahead", "recent_aside", "earlier_ahead", "earlier_aside", "lingered"),
    *("time_left", "steps_left", "step_cost", "fresh", "elapsed", "eaten", "dark", "dark_for"),
    *("wide_view", "strength", "entropy", "square_doubt", "centre_ahead", "centre_aside"),
    *("lasting", "best_ending", "lost", "lasting_aside", "prospect_aside"),
    *("first_preference", "yellow_preference", "second_preference"),
)
FEATURES = tuple(
    f"{part}.{name}"
    for part, numbers in {"way": WAY, "target": TARGET, "jump": JUMP, "self": SELF}.items()
    for name in numbers.names or ()
)


class Situation(NamedTuple):
    """Records for the belief to fill in, or the same as float32 arrays with one more axis."""

    ways: np.ndarray  # WAY [N, WAYS]
    targets: np.ndarray  # TARGET [N, TARGETS]
    jumps: np.ndarray  # JUMP [N, JUMPS]
    own: np.ndarray  # SELF [N]

    @classmethod
    def blank(cls, count: int) -> "Situation":
        return cls(
            np.zeros((count, WAYS), WAY),
            np.zeros((count, TARGETS), TARGET),
            np.zeros((count, JUMPS), JUMP),
            np.zeros(count, SELF),
        )

    def numbers(self) -> "Situation":
        return Situation(*(part[..., None].view(np.float32) for part in self))


@inlined
def nearness(distance: float) -> float:
    return NEAR / (NEAR + max(distance, 0))


@inlined
def squashed(amount: float, half: float) -> float:
    """From -1 to 1, and a half where the amount is `half`."""
    return amount / (half + abs(amount))


@inlined
def way_of(ahead: float, aside: float) -> int:
    """The way nearest to a direction. Counting the borders passed is far quicker than an arctangent."""
    passed = 0
    for slope in BORDERS:
        passed += abs(aside) > slope * abs(ahead)
    passed = passed if ahead >= 0 else WAYS // 2 - passed
    return (passed if aside >= 0 else -passed) % WAYS
