"""A room: the episodes of memory that were of one place, and the map that their memories imply."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from episodic_aif.agents.navigator.belief.body import RADIUS
from episodic_aif.agents.navigator.belief.evidence import TALL
from episodic_aif.agents.navigator.belief.grid import CELL, SIDE, cell_at, cell_of, index_of
from episodic_aif.agents.navigator.belief.kernels import real, whole
from episodic_aif.agents.navigator.belief.mind import SAME_SPHERE
from episodic_aif.agents.navigator.belief.place import CHANGE, Claim, blank_place, closeness, revise
from episodic_aif.agents.navigator.belief.surfaces import FACE, FENCE, GLASS, UNSEEN
from episodic_aif.agents.navigator.perception.sight import Food
from episodic_aif.agents.navigator.recall.geometry import Bounds, Placing, kernel
from episodic_aif.agents.navigator.recall.moments import FOOD, RAY, Moment
from episodic_aif.memory.store import EpisodicStore

FAINTEST = 0.12  # the least weight of a wall that counts in recognition
PAINTED = 2  # cells around a ray's end that take its hue
MOST_LANDMARKS = 64  # rays
LARGEST = 2.5  # of a sphere's radii
RECALLED_WEIGHT = 0.4  # of the weight that a cell had, since things change and the placing is rough
SUREST_RECALLED = 3.0  # so that any near view overrules it
TRUSTED_WITHIN = 8.0  # units. From further off, a ray may seem to pass a wall at which it ended


class Sketch(NamedTuple):
    """By cell of the map."""

    surface: np.ndarray
    height: np.ndarray
    weight: np.ndarray
    known: np.ndarray  # bool: it was in view
    clearance: np.ndarray  # units to the nearest wall
    hue: np.ndarray  # [cells, 3]; zero where no ray ended
    landmarks: np.ndarray  # RAY, on the room's axes


class Room:
    """It has the axes of its first episode."""

    def __init__(self, store: EpisodicStore[Moment], episode: int, bounds: Bounds) -> None:
        self._store, self.bounds = store, bounds
        self.episodes = {episode: Placing()}

    def join(self, episode: int, placing: Placing, bounds: Bounds) -> None:
        self.episodes[episode] = placing
        if bounds.slack.sum() + 2 < self.bounds.slack.sum():
            self.bounds = bounds.placed(placing)
        self.changed()

    def changed(self) -> None:
        """Its memories are no longer those from which it was sketched."""
        vars(self).pop("sketch", None)

    def moments(self) -> list[tuple[Moment, Placing]]:
        """Oldest first."""
        memories = (memory for memory in self._store.memories if memory.episode in self.episodes)
        return [(memory.content, self.episodes[memory.episode]) for memory in memories]

    @cached_property
    def sketch(self) -> Sketch:
        places, changes = blank_place(), np.zeros(1, CHANGE)
        hue, sureness = np.zeros((SIDE * SIDE, 3), np.float32), np.zeros(SIDE * SIDE, np.float32)
        seen = [np.zeros(0, RAY)]
        for moment, placing in self.moments():
            centre = placing.inverse().apply(self.bounds.centre)
            _replay(places, changes, moment.claims, placing, centre)
            _paint(hue, sureness, moment.rays[~moment.rays["landmark"]], placing)
            seen.append(_placed_rays(moment.rays[moment.rays["landmark"]], placing))
        landmarks = np.concatenate(seen, dtype=RAY)
        landmarks = landmarks[:: len(landmarks) // MOST_LANDMARKS + 1].copy()
        place = places[0]
        surface, height, weight = (place[name].copy() for name in ("surface", "height", "weight"))
        walls = np.isin(surface, (FACE, GLASS)) & (height > TALL) & (weight > FAINTEST)
        wrapped = np.pad(~walls.reshape(SIDE, SIDE), SIDE // 8, "wrap")
        wrapped[0, 0] = False  # so that there is some wall to be far from
        inner = slice(SIDE // 8, -SIDE // 8)
        clearance = (CELL * distance_transform_edt(wrapped)[inner, inner]).clip(max=SIDE // 8 * CELL)
        clearance = clearance.astype(np.float32).ravel()
        return Sketch(surface, height, weight, place["looked"] > 0, clearance, hue, landmarks)

    def food(self) -> tuple[np.ndarray, np.ndarray]:
        """FOOD twice: the rewards of the latest visit that had any, and the spheres that were left since."""
        rewarded, seen = list[tuple](), list[tuple]()
        for episode, placing in reversed(self.episodes.items()):
            moments = [memory.content for memory in reversed(self._store.of(episode))]
            rewarded = rewarded or [_meal(each, placing) for each in moments if each.reward > 0]
            for place, radius, colour in (sphere.item() for each in moments for sphere in each.spheres):
                place = _placed(place, placing)
                if _is_new(place, colour, rewarded + seen):
                    seen.append((place, radius, colour))
            if rewarded:
                break
        return np.array(rewarded, FOOD), np.array(seen, FOOD)


def _placed(place: np.ndarray, placing: Placing) -> np.ndarray:
    return np.insert(placing.apply(place[::2]), 1, place[1])


def _placed_rays(rays: np.ndarray, placing: Placing) -> np.ndarray:
    """In place."""
    rays["x"], rays["z"] = placing.apply(np.column_stack([rays["x"], rays["z"]])).T
    rays["yaw"] += placing.turn
    return rays


def _is_new(place: np.ndarray, colour: int, others: Sequence[tuple]) -> bool:
    return all(
        colour != other or math.dist(place, there) > SAME_SPHERE + radius for there, radius, other in others
    )


def _meal(moment: Moment, placing: Placing) -> tuple:
    """A sphere pays its diameter. One that ended the visit is taken to have been green."""
    radius = min(moment.reward / 2, LARGEST)
    place = _placed(moment.reward_place, placing)
    place[1] += radius - RADIUS
    return place, radius, Food.GREEN if moment.ended else Food.YELLOW


@kernel
def _replay(
    places: np.ndarray, changes: np.ndarray, claims: np.ndarray, placing: Placing, centre: np.ndarray
) -> None:
    """Weigh a memory's claims again (eq. N3). The grid wraps, so each cell is taken nearest the `centre`."""
    place, sine, cosine = places[0], math.sin(placing.turn), math.cos(placing.turn)
    low_i, low_j = index_of(centre[0]) - SIDE // 2, index_of(centre[1]) - SIDE // 2
    for said in claims:
        x = (low_i + (whole(said.cell) // SIDE - low_i) % SIDE) * CELL
        z = (low_j + (whole(said.cell) % SIDE - low_j) % SIDE) * CELL
        cell = cell_of(placing.x + x * cosine + z * sine, placing.z - x * sine + z * cosine)
        height, weight = real(said.said_height), real(said.said_weight)
        claim = Claim(whole(said.said_surface), height, weight, real(said.said_clear), whole(1))
        place.changes = 0
        revise(place, changes, cell, claim, CELL)


@kernel
def _paint(hue: np.ndarray, sureness: np.ndarray, rays: np.ndarray, placing: Placing) -> None:
    sine, cosine = math.sin(placing.turn), math.cos(placing.turn)
    for ray in rays:
        x, z = ray.x + ray.reach * math.sin(ray.yaw), ray.z + ray.reach * math.cos(ray.yaw)
        i, j = index_of(placing.x + x * cosine + z * sine), index_of(placing.z - x * sine + z * cosine)
        for a in range(-PAINTED, PAINTED + 1 if not ray.at_fence else -PAINTED):
            for b in range(-PAINTED, PAINTED + 1):
                cell, sure = cell_at(i + a, j + b), 1 / (1 + ray.reach * ray.error + CELL * (abs(a) + abs(b)))
                if sure > sureness[cell]:
                    sureness[cell] = sure
                    for channel in range(3):
                        hue[cell, channel] = ray.hue[channel]


@kernel
def blend(
    places: np.ndarray, at: int, sketch: Sketch, placing: Placing, centre: np.ndarray, chance: float
) -> None:
    """Eq. R3: add a recalled room to a map, wherever the map is less sure. Not what was searched."""
    place, sine, cosine = places[at], math.sin(placing.turn), math.cos(placing.turn)
    low_i, low_j = index_of(centre[0]) - SIDE // 2, index_of(centre[1]) - SIDE // 2
    for i in range(low_i, low_i + SIDE):
        for j in range(low_j, low_j + SIDE):
            x, z = i * CELL, j * CELL
            there = cell_of(placing.x + x * cosine + z * sine, placing.z - x * sine + z * cosine)
            surface, cell = sketch.surface[there], cell_at(i, j)
            if surface <= FENCE:
                continue
            weight = chance * min(RECALLED_WEIGHT * sketch.weight[there], SUREST_RECALLED)
            seen_past = place.clear[cell] < sketch.height[there] and place.surface[cell] == UNSEEN
            seen_past &= place.looked[cell] >= closeness(TRUSTED_WITHIN)
            if weight > place.weight[cell] and not seen_past:
                place.surface[cell], place.height[cell] = surface, sketch.height[there]
                place.weight[cell] = weight
                place.clear[cell] = min(place.clear[cell], sketch.height[there])
