"""All that comes before a choice, in N arenas: the belief, the gate on its moments, and their recall."""

import numpy as np

from episodic_aif.agents.navigator.belief.mind import Mind
from episodic_aif.agents.navigator.belief.rules import recognise
from episodic_aif.agents.navigator.perception.sight import Sight
from episodic_aif.agents.navigator.prospects.survey import Survey, Surveyor
from episodic_aif.agents.navigator.recall.boundaries import was_moved
from episodic_aif.agents.navigator.recall.moments import capture
from episodic_aif.agents.navigator.recall.recollection import Recollection
from episodic_aif.agents.navigator.settings import AwarenessSettings
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.memory.gate import Gate, Rule


class Awareness:
    """`rules` are a first guess, which it checks against how it moves."""

    def __init__(self, count: int, settings: AwarenessSettings, rule: Rule, rules: Rules) -> None:
        self.settings, self.rules, self._sure_of_rules = settings, rules, False
        self.mind, self._gate = Mind(count, rules), Gate(rule, count)
        self._surveyor = Surveyor(settings.planning)
        self.recollections = [self._blank_recollection() for _ in range(count)]
        self.surprise, self.kept = np.zeros(count), np.zeros(count, bool)  # at the latest step
        self._clock = np.zeros(count, int)  # steps of the episode, over all its visits
        self._bodies_before, self._reward_before = self.mind.bodies.copy(), np.zeros(count)

    def feel(
        self,
        actions: np.ndarray,
        velocity: np.ndarray,
        reward: np.ndarray,
        first: np.ndarray,
        active: np.ndarray,
    ) -> None:
        """Take in the step that `actions` [N] made. Arenas that are not `active` are of no account."""
        first, going_on = first & active, ~first & active
        self._check_rules(actions, velocity, going_on)
        moved = was_moved(self.mind.bodies, velocity) & going_on
        for row in moved.nonzero()[0]:
            ending = self._clock[row], self._reward_before[row], self._bodies_before[row]
            self.recollections[row].cross_boundary(*ending, self.mind, int(row))
        if moved.any():
            self.mind.put_down(moved)
        for row in first.nonzero()[0]:
            self.recollections[row] = self._blank_recollection()

        self._bodies_before, self._reward_before = self.mind.bodies.copy(), reward.copy()
        self._clock = np.where(first, 0, self._clock + 1)
        self.surprise, self.kept = np.zeros(len(first)), np.zeros(len(first), bool)
        self.mind.feel(actions, velocity, reward, first)

    def glance(self, rows: np.ndarray, frames: np.ndarray, sight: Sight, shown: np.ndarray) -> None:
        """In int [M] `rows`, of all N `frames`. `shown` [M] gives each one's index into `sight`, or DARK."""
        remembers = self.settings.memory != "none"
        if not remembers:
            self.mind.forget(rows)
        first = self.mind.bodies["glanced_at"][rows] == 0
        self.surprise = self.mind.perceive(rows, sight, shown)
        self.kept[rows] = self._gate.tick(self.surprise[rows], first, rows)
        kept = np.flatnonzero(self.kept)
        stored = kept if remembers and self.settings.recall else kept[:0]
        moments = [capture(self.mind, row, frames[row]) for row in stored]
        self.mind.remember(kept)
        for row, moment in zip(stored, moments, strict=True):
            self.recollections[row].keep(moment, self._clock[row], self.surprise[row], self.mind, row)
        self.kept &= remembers

    def survey(self, rows: np.ndarray, preference: np.ndarray) -> Survey:
        """What the choice is told in int [M] `rows`, with `preference` [N, 3]."""
        recalling = any(self.recollections[row].recalled for row in rows)
        places = self.maps(rows) if recalling else None
        return self._surveyor.survey(self.mind.beliefs, rows, preference, places)

    def maps(self, rows: np.ndarray) -> np.ndarray:
        """PLACE [M]: copies of its own maps, with the rooms that it recalls."""
        places = self.mind.copy_of_maps(rows)
        for at, row in enumerate(rows):
            self.recollections[row].add_to(places, at, self.mind.beliefs.squares[row])
        return places

    def _blank_recollection(self) -> Recollection:
        return Recollection(self.settings.capacity, self.settings.forgetting)

    def _check_rules(self, actions: np.ndarray, velocity: np.ndarray, where: np.ndarray) -> None:
        if self._sure_of_rules:
            return
        rules = recognise(self.mind.bodies[where], actions[where], velocity[where])
        self._sure_of_rules = rules is not None
        if rules and rules != self.rules:
            self.rules = rules
            self.mind.follow(rules)
