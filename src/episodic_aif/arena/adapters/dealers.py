"""Dealing episodes to the N copies of an environment: from a known course, or drawn one at a time.

Both dealers start the copies at different arenas. Neither skips an episode that has had no step: a reset
deals its arena again, with the random parts drawn anew.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from episodic_aif.arena.adapters.settings import EnvironmentSettings
from episodic_aif.arena.adapters.sources import Course, Draw
from episodic_aif.arena.interface import Arenas, Observation, SingleStep, Step
from episodic_aif.arena.replaceable import ReplaceableArenas
from episodic_aif.arena.rule_sets import rule_set
from episodic_aif.arena.spec import episodes_of

_NEXT = -1  # in place of an arena to open with


def spread(episodes: int, copies: int) -> np.ndarray:
    """int [copies]: where each starts. They are evenly spaced, and share a start only if they must."""
    return np.arange(copies) * max(episodes, copies) // copies % episodes


class CourseDealer:
    """All copies run in one batched kernel."""

    def __init__(self, settings: EnvironmentSettings, course: Course, copies: int, seed: int) -> None:
        self._arenas = settings.open(course, copies, seed)
        self._names = np.array(course.names, object)
        openers = np.array(list(episodes_of(course.config)))
        if course.config.randomize:
            openers = np.random.default_rng(seed).permutation(openers)
        self._starts = openers[spread(len(openers), copies)] if copies > 1 else np.array([_NEXT])
        self._stepped = np.zeros(copies, bool)
        self.names = np.full(copies, None, object)  # of the episodes under way; never changed in place

    def reset(self) -> Observation:
        return self._begun(self._arenas.reset(np.where(self._stepped, _NEXT, self._starts)), ended=True)

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Step:
        step = self._arenas.step(actions, active)
        self._stepped |= True if active is None else active
        if (ended := step.ended).any():
            self._begun(step.observation, ended)
        return step

    def step_one(self, action: int) -> SingleStep:
        self._stepped[0] = True
        return self._arenas.step_one(action)

    def find(self, copy: int) -> tuple[Arenas, int]:
        return self._arenas, copy

    def close(self) -> None:
        self._arenas.close()

    def _begun(self, start: Observation, ended: np.ndarray | bool) -> Observation:
        self._starts = self._arenas.playing()
        self._stepped &= np.logical_not(ended)
        self.names = self._names[self._starts]
        return start


class DrawingDealer:
    """Each copy is given a new config for each episode. Copies under the same rules share a kernel."""

    def __init__(self, settings: EnvironmentSettings, draws: Sequence[Draw], copies: int, seed: int) -> None:
        self._settings, self._draws = settings, draws
        self._streams = np.random.default_rng(seed).spawn(copies)
        self._turns = spread(len(draws), copies)
        self._stepped = np.zeros(copies, bool)
        self._kernels: dict[str, ReplaceableArenas] = {}  # by the name of their rules
        self._arenas: dict[int, ReplaceableArenas] = {}  # by copy
        self.names = np.full(copies, None, object)

    def reset(self) -> Observation:
        return _joined([self._begin(copy) for copy in range(len(self.names))])

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Step:
        self._stepped |= True if active is None else active
        if len(self._kernels) == 1:
            step = self._arenas[0].step(actions, active)
        else:
            step = reduce(_added, (self._step_in(each, actions, active) for each in self._kernels.values()))
        if (ended := step.ended).any():
            overwrite(
                step.observation, ended, _joined([self._begin(k) for k in np.flatnonzero(ended).tolist()])
            )
        return step

    def step_one(self, action: int) -> SingleStep:
        self._stepped[0] = True
        return self._arenas[0].step_one(action)

    def find(self, copy: int) -> tuple[Arenas, int]:
        return self._arenas[copy], copy

    def close(self) -> None:
        for arenas in self._kernels.values():
            arenas.close()

    def _step_in(self, arenas: ReplaceableArenas, actions: np.ndarray, active: np.ndarray | None) -> Step:
        theirs = np.array([self._arenas[copy] is arenas for copy in range(len(actions))])
        return arenas.step(actions, theirs if active is None else theirs & active)

    def _begin(self, copy: int) -> Observation:
        self._turns[copy] += self._stepped[copy]
        self._stepped[copy] = False
        rng = self._streams[copy]
        course = self._draws[self._turns[copy] % len(self._draws)](rng)
        rules = rule_set(self._settings.rules_of(course))
        if rules.name not in self._kernels:
            self._kernels[rules.name] = ReplaceableArenas(
                len(self.names), rules=rules, **self._settings.senses
            )
        arenas = self._arenas[copy] = self._kernels[rules.name]
        start = arenas.begin(copy, course.config, int(rng.integers(2**63)), self._settings.cut_of(course))
        self.names = self.names.copy()
        self.names[copy] = course.names[arenas.playing()[copy]]
        return start


def _added(one: Any, other: Any) -> Any:
    """Two steps, each of which is zero in the rows that the other fills."""
    if isinstance(one, Step | Observation):
        return type(one)(*map(_added, one, other))
    return None if one is None else one + other


Dealer: TypeAlias = CourseDealer | DrawingDealer


def overwrite(shown: Observation, where: np.ndarray, rows: Observation) -> Observation:
    """Put the M `rows` where bool [N] `where` is true."""
    for sense, new in zip(shown, rows, strict=True):
        if sense is not None and new is not None:
            sense[where] = new
    return shown


def _joined(parts: Sequence[Observation]) -> Observation:
    senses = zip(*parts, strict=True)
    return Observation._make(None if sense[0] is None else np.concatenate(sense) for sense in senses)
