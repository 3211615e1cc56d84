"""What one memory holds: what was seen, from where, and what followed."""

from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief.evidence import COLUMNS, LANDMARK, STRIDE, column_offset
from episodic_aif.agents.navigator.belief.mind import Mind
from episodic_aif.agents.navigator.belief.place import SAID
from episodic_aif.agents.navigator.belief.spheres import FIRM, SEEN
from episodic_aif.agents.navigator.belief.tracks import SIZE, STILL, X, Y, Z
from episodic_aif.agents.navigator.perception.sight import RESOLUTION

CLAIM = np.dtype([("cell", np.uint16), *SAID.items()])
# The first wall or fence along one column of a frame. Its hue is its colour, less its brightness.
RAY = np.dtype(
    [
        *((name, np.float32) for name in ("x", "z", "yaw", "reach", "error", "rarity")),
        ("hue", np.float32, 3),
        ("at_fence", bool),
        ("landmark", bool),  # it passed over the first wall, and ended at one behind
    ],
    align=True,
)
FOOD = np.dtype([("place", float, 3), ("radius", float), ("colour", int)])
DIMMEST = 12  # of 255, added to each channel, so that a dark colour's hue is not all noise
THUMBNAIL = 2  # pixels of the frame for each that is kept
COLUMN_OFFSETS = np.array([column_offset.py_func(k) for k in range(COLUMNS)])  # type: ignore[attr-defined]


class Moment(NamedTuple):
    pose: np.ndarray  # x, y, z and yaw, on its episode's axes
    frame: np.ndarray  # uint8 [42, 42, 3]
    reward: float  # that followed, less the cost of time: a meal, a reward with nothing in view, or harm
    reward_place: np.ndarray  # x, y and z
    claims: np.ndarray = np.zeros(0, CLAIM)  # what it said about the map (eq. N2)
    rays: np.ndarray = np.zeros(0, RAY)
    spheres: np.ndarray = np.zeros(0, FOOD)  # that were left, if the episode ended with it
    ended: bool = False  # the episode of memory ended with it


def capture(mind: Mind, row: int, frame: np.ndarray) -> Moment:
    """The present moment in one arena, once it is perceived and before it is remembered."""
    beliefs = mind.beliefs
    body, changes = beliefs.bodies[row], beliefs.changes[row, : beliefs.places["changes"][row]]
    changes = changes[changes["said_weight"] != 0]
    claims = np.empty(len(changes), CLAIM)
    for name in ("cell", *SAID):
        claims[name] = changes[name]

    pose = np.array([body[name] for name in ("x", "y", "z", "yaw")])
    rays = _rays(beliefs.outlines[row], body, frame) if body["dark_for"] == 0 else np.zeros(0, RAY)
    thumbnail = frame[::THUMBNAIL, ::THUMBNAIL].copy()
    return Moment(pose, thumbnail, float(body["meal"]), pose[[X, Y, Z]], claims, rays)


def spheres_left(mind: Mind, row: int) -> np.ndarray:
    """FOOD that it has plainly seen, and still believes in."""
    believed = mind.beliefs.spheres[row, : mind.beliefs.census["count"][row]]
    left = believed[believed["firm"] & (believed["odds"] > FIRM) & (believed["source"] == SEEN)]
    spheres = np.empty(len(left), FOOD)
    spheres["place"], spheres["radius"] = left["mean"][:, STILL, X : Z + 1], left["mean"][:, STILL, SIZE]
    spheres["colour"] = left["colour"]
    return spheres


def _rays(outline: np.void, body: np.void, frame: np.ndarray) -> np.ndarray:
    found = layers, columns = np.nonzero(outline["depth"] > 0)
    depth, bearing = outline["depth"][found], np.arctan(COLUMN_OFFSETS[columns] / body["focal"])
    rows = RESOLUTION / 2 - (outline["middle"][found] - body["y"]) * body["focal"] / depth
    colours = frame[rows.clip(0, RESOLUTION - 1).astype(int), columns * STRIDE] + np.float32(DIMMEST)
    rays = np.zeros(len(columns), RAY)
    rays["x"], rays["z"], rays["yaw"] = body["x"], body["z"], body["yaw"] + bearing
    rays["reach"], rays["error"] = depth / np.cos(bearing), outline["error"][found]
    rays["hue"] = colours / colours.sum(1, keepdims=True)
    rays["at_fence"], rays["landmark"] = outline["at_fence"][found], layers == LANDMARK
    return rays
