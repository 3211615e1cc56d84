"""One arena's episodic memory: it stores moments, and brings an earlier visit into the present belief."""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief.body import RADIUS, SMALLEST_MEAL
from episodic_aif.agents.navigator.belief.mind import Mind
from episodic_aif.agents.navigator.belief.spheres import RECALLED, REWARDED
from episodic_aif.agents.navigator.belief.steps import MEAL
from episodic_aif.agents.navigator.recall import recognition
from episodic_aif.agents.navigator.recall.geometry import Bounds, Placing
from episodic_aif.agents.navigator.recall.moments import RAY, Moment, spheres_left
from episodic_aif.agents.navigator.recall.recognition import Hypothesis
from episodic_aif.agents.navigator.recall.rooms import Room, blend
from episodic_aif.memory.store import EpisodicStore, Forgetting, Memory

SPOT, SECTOR = 5.0, math.radians(8)  # of the rays that start this near and point this alike, one is weighed
MOST_RAYS, MOST_HUES = 240, 400
BELIEVED = 0.5  # the least chance at which a room enters the belief
SAME_ROOM = 0.9  # and at which this episode is filed under it
SETTLED, RULED_OUT, RETHINK = 0.995, -14.0, 5  # a chance; nats; and memories between two full comparisons
SAME_PLACING = 2.0  # units that recalled food may shift before it is put in the belief anew
SUREST_ODDS = 20.0


class Recalled(NamedTuple):
    hypothesis: Hypothesis
    chance: float

    @property
    def visit(self) -> int:
        """The latest in that room, counted from 1."""
        return 1 + max(self.hypothesis.room.episodes)


class Recollection:
    def __init__(self, capacity: int, forgetting: Forgetting) -> None:
        self.store = EpisodicStore[Moment](capacity, forgetting)
        self.rooms: list[Room] = []
        self.episode = 0  # of memory
        self._hues = np.zeros((0, 3), np.float32)
        self._begin()

    def _begin(self) -> None:
        self.recalled: Recalled | None = None
        self._rays, self._slots = np.zeros(0, RAY), dict[tuple[int, ...], int]()
        self._rivals, self._comparisons = self.rooms, 0
        self._food_from: Recalled | None = None

    def keep(self, moment: Moment, step: int, surprise: float, mind: Mind, row: int) -> None:
        """Store a moment that has just become a memory, and think again about where it is."""
        self._store(Memory(self.episode, step, surprise, moment))
        if not self.rooms:
            return
        rays = moment.rays.copy()
        recognition.rate_hues(rays, self._hues)
        keys = rays["x"] // SPOT, rays["z"] // SPOT, rays["yaw"] % math.tau // SECTOR, rays["landmark"]
        slots = [self._slots.setdefault(tuple(key), len(self._slots)) for key in np.array(keys).T.tolist()]
        room_for_more = np.zeros(len(self._slots) - len(self._rays), RAY)
        self._rays = np.concatenate([self._rays, room_for_more], dtype=RAY)
        self._rays[slots] = rays
        self._recognise(Bounds.of(mind.beliefs.squares[row]))
        self._recall_food(mind, row)

    def cross_boundary(self, step: int, reward: float, body: np.void, mind: Mind, row: int) -> None:
        """It was moved at `step`, when it got `reward`. `body` is as it was just before."""
        bounds, left = Bounds.of(mind.beliefs.squares[row]), spheres_left(mind, row)
        memories = self.store.memories
        if memories and memories[-1].step >= step:  # that glance was already of the next place
            memories.pop()
        reward *= abs(reward) > SMALLEST_MEAL
        if reward or len(left):
            heading = math.atan2(body["vx"], body["vz"])
            ahead = (RADIUS + abs(reward) / 2) * np.array([math.sin(heading), 0, math.cos(heading)])
            pose = np.array([body[name] for name in ("x", "y", "z", "yaw")])
            last = self.store.of(self.episode)[-1:]
            frame = last[0].content.frame if last else np.zeros((1, 1, 3), np.uint8)
            ending = Moment(pose, frame, reward, pose[:3] + ahead, spheres=left, ended=True)
            self._store(Memory(self.episode, step, 2 * MEAL, ending))

        if self.recalled and self.recalled.chance > SAME_ROOM:
            self.recalled.hypothesis.room.join(self.episode, self.recalled.hypothesis.placing, bounds)
        else:
            self.rooms.append(Room(self.store, self.episode, bounds))
        remembered = {memory.episode for memory in self.store.memories}
        self.rooms = [room for room in self.rooms if remembered & room.episodes.keys()]
        rays = np.concatenate([np.zeros(0, RAY), *(memory.content.rays[::4] for memory in memories)])
        hues = rays["hue"][~rays["at_fence"]]
        self._hues = hues[:: len(hues) // MOST_HUES + 1].copy()
        self.episode += 1
        self._begin()

    def add_to(self, places: np.ndarray, at: int, square: np.void) -> None:
        """Add the recalled room to the copy of a map, PLACE [...], at that index."""
        if self.recalled:
            (room, placing, _), chance = self.recalled
            blend(places, at, room.sketch, placing, Bounds.of(square).centre, chance)

    def recalled_frames(self, pose: np.ndarray, count: int) -> list[np.ndarray]:
        """Of the recalled room: the view most like the present one, and those that led to its last reward."""
        if not self.recalled:
            return []
        room, placing, _ = self.recalled.hypothesis
        moments = [(moment, own) for moment, own in room.moments() if len(moment.rays)]
        if not moments:
            return []
        here, yaw = placing.apply(pose[:3:2]), pose[3] + placing.turn
        gaps = [
            math.dist(own.apply(moment.pose[:3:2]), here)
            - 2 * SPOT * math.cos(moment.pose[3] + own.turn - yaw)
            for moment, own in moments
        ]
        chosen = [int(np.argmin(gaps)), *range(len(moments) - 1, -1, -3)[: count - 1][::-1]]
        return [moments[k][0].frame for k in chosen]

    def _store(self, memory: Memory[Moment]) -> None:
        if forgotten := self.store.add(memory):
            for room in self.rooms:
                if forgotten.episode in room.episodes:
                    room.changed()

    def _recognise(self, bounds: Bounds) -> None:
        self._comparisons += 1
        in_full = self._comparisons % RETHINK == 1
        if not self._slots or (self.recalled and self.recalled.chance > SETTLED and not in_full):
            return
        rooms = self.rooms if in_full else self._rivals
        found = recognition.hypotheses(rooms, bounds, self._rays[-MOST_RAYS:], len(self.rooms))
        best = {each.room: each.fit for each in reversed(found)}
        self._rivals = [room for room in rooms if best.get(room, 0) > RULED_OUT]
        chances = recognition.posterior(found)
        self.recalled = Recalled(found[0], chances[0]) if found and chances[0] > BELIEVED else None

    def _recall_food(self, mind: Mind, row: int) -> None:
        """Recalled spheres are as likely as their room, and then meet the evidence like any other."""
        before, now = self._food_from, self.recalled
        if before and now and _alike(before.hypothesis, now.hypothesis, Bounds.of(mind.beliefs.squares[row])):
            mind.reweigh_recalled(row, _odds(now.chance) / _odds(before.chance))
            self._food_from = before._replace(chance=now.chance)
            return
        mind.reweigh_recalled(row, 0)
        self._food_from = now
        if now:
            back = now.hypothesis.placing.inverse()
            for source, food in zip((REWARDED, RECALLED), now.hypothesis.room.food(), strict=True):
                food["place"][:, ::2] = back.apply(food["place"][:, ::2])
                for place, radius, colour in food:
                    mind.recall_sphere(row, place, radius, colour, _odds(now.chance), source)


def _odds(chance: float) -> float:
    return min(2 / (1 - chance + 1 / SUREST_ODDS), SUREST_ODDS)


def _alike(one: Hypothesis, other: Hypothesis, bounds: Bounds) -> bool:
    probes = bounds.centre + Placing(turn=bounds.yaw).apply(np.array([(-1, -1), (1, 1)]) * 2 * SPOT)
    gap = np.linalg.norm(one.placing.apply(probes) - other.placing.apply(probes), axis=1).max()
    return one.room is other.room and gap < SAME_PLACING
