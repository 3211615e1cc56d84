"""The beliefs of N arenas: feel at every step; and at every glance perceive and remember."""

import numpy as np

from episodic_aif.agents.navigator.belief import evidence, spheres, square, steps
from episodic_aif.agents.navigator.belief.body import FORWARD, follow_rules, newborn
from episodic_aif.agents.navigator.belief.columns import COLUMN
from episodic_aif.agents.navigator.belief.grid import CELL, SIDE
from episodic_aif.agents.navigator.belief.place import CHANGE, MOST_CHANGES, blank_place
from episodic_aif.agents.navigator.belief.sightings import MOST_SIGHTINGS, PATCH, SIGHTING
from episodic_aif.agents.navigator.belief.steps import Beliefs, Workspace
from episodic_aif.agents.navigator.belief.tracks import STILL, Z
from episodic_aif.agents.navigator.perception.sight import Sight
from episodic_aif.arena.rule_sets import Rules

SAME_SPHERE = 4.0  # units


class Mind:
    def __init__(self, count: int, rules: Rules) -> None:
        self._newborn, self._blank, self._unplaced = newborn(rules), blank_place(), square.unplaced_square()
        self.beliefs = Beliefs(
            self._newborn.repeat(count),
            self._blank.repeat(count),
            np.zeros((count, MOST_CHANGES), CHANGE),
            self._unplaced.repeat(count),
            np.zeros((count, square.RAYS), square.SIGHTLINE),
            np.zeros(count, evidence.OUTLINE),
            np.zeros((count, spheres.MOST_SPHERES), spheres.SPHERE),
            np.zeros(count, spheres.CENSUS),
            np.zeros((count, spheres.MOST_SPHERES), spheres.SPHERE),
            np.zeros(count, spheres.CENSUS),
        )
        self._work = Workspace(
            np.zeros(evidence.COLUMNS, COLUMN),
            np.zeros(1, evidence.CLAIMED),
            np.zeros(MOST_SIGHTINGS, SIGHTING),
            np.zeros(1, PATCH),
            np.zeros(1, spheres.MATCHING),
        )

    def __len__(self) -> int:
        return len(self.bodies)

    @property
    def bodies(self) -> np.ndarray:
        return self.beliefs.bodies

    def follow(self, rules: Rules) -> None:
        """Take these to be the rules. What it saw, it saw through the wrong lens."""
        follow_rules(self._newborn, rules)
        follow_rules(self.bodies, rules)
        self.forget(np.arange(len(self)))

    def forget(self, rows: np.ndarray) -> None:
        """Wipe all but the body."""
        beliefs = self.beliefs
        for row in rows:
            for part, fresh in ((beliefs.places, self._blank), (beliefs.squares, self._unplaced)):
                part[row : row + 1].view(np.uint8)[:] = fresh.view(np.uint8)  # far quicker than by fields
            beliefs.census[row] = beliefs.remembered_census[row] = 0

    def feel(self, actions: np.ndarray, velocity: np.ndarray, reward: np.ndarray, first: np.ndarray) -> None:
        """Take in the step that `actions` [N] made. Where `first` is true, a new episode began instead."""
        steps.feel_all(self.bodies, actions.astype(np.int64), velocity.astype(float), reward.astype(float))
        if first.any():
            self.bodies[first] = self._newborn
            self.forget(np.flatnonzero(first))

    def allow(self, actions: np.ndarray) -> np.ndarray:
        """Until it knows that it can move, it pushes forward: a turn that failed would spoil its pose."""
        return np.where(self.bodies["free"], actions, FORWARD)

    def perceive(self, rows: np.ndarray, sight: Sight, frames: np.ndarray) -> np.ndarray:
        """Add the present moment to the beliefs of int [M] `rows`, and return each one's surprise [N].

        `frames` [M] gives each row's index into `sight`, or DARK.
        """
        surprise = np.zeros(len(self))
        pixels = tuple(np.ascontiguousarray(part) for part in sight._replace(confidence=sight.height))
        steps.perceive(self.beliefs, self._work, rows, frames, Sight(*pixels), surprise)
        return surprise

    def remember(self, rows: np.ndarray) -> None:
        """Make the present moment a memory in these arenas. Elsewhere it is gone by the next glance."""
        steps.remember(self.beliefs, rows)

    def put_down(self, where: np.ndarray) -> None:
        """In the arenas that bool [N] marks, start afresh in a place that is not known, on the same clock."""
        before, self.bodies[where] = self.bodies[where], self._newborn
        self.bodies["step_cost"][where] = before["step_cost"]
        self.bodies["time_left"][where] = np.where(before["food_restores"], before["time_left"], 1)
        self.forget(np.flatnonzero(where))

    def recall_sphere(
        self, row: int, place: np.ndarray, radius: float, colour: int, odds: float, source: int
    ) -> None:
        """Believe in a sphere from an earlier visit, unless this one has shown it, or that it is gone."""
        beliefs, count = self.beliefs, self.beliefs.census["count"][row]
        known = beliefs.spheres[row, :count]
        gaps = np.linalg.norm(known["mean"][:, STILL, : Z + 1] - place, axis=1)
        seen = ((gaps < SAME_SPHERE) & (known["colour"] == colour) & (known["source"] == spheres.SEEN)).any()
        i, j = np.rint(place[::2] / CELL).astype(int) % SIDE
        if count < spheres.MOST_SPHERES and not seen and not beliefs.places["visited"][row, i * SIDE + j]:
            sphere = spheres.recalled(place, radius, colour, odds, source)
            beliefs.spheres[row, count] = beliefs.remembered[row, count] = sphere
            beliefs.census["count"][row] = beliefs.remembered_census["count"][row] = count + 1

    def reweigh_recalled(self, row: int, factor: float) -> None:
        """Multiply the odds of the spheres that are only recalled. Call it just after `remember`."""
        for believed in (self.beliefs.spheres[row], self.beliefs.remembered[row]):
            believed["odds"][believed["source"] != spheres.SEEN] *= factor

    def copy_of_maps(self, rows: np.ndarray) -> np.ndarray:
        places = self.beliefs.places
        return places.view(np.uint8).reshape(len(places), -1)[rows].view(places.dtype)[:, 0]
