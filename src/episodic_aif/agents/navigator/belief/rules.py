"""Which of the three sets of rules it is under, from how it moves."""

import functools
from contextlib import closing

import numpy as np

from episodic_aif.agents.navigator.belief.body import FORWARD, glide
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.rule_sets import RULE_SETS, Rules
from episodic_aif.arena.spec import Arena, ArenaConfig

TOLERANCE = 0.002  # of its speed. The nearest two sets differ by more than twice this
SLOWEST = 0.3  # units a second


@functools.cache
def _first_push(rules: Rules) -> np.ndarray:
    """The velocity [3] after an episode's first step, in which the agent is still settling on the ground."""
    with closing(EmbeddedArenas([ArenaConfig((Arena(),))], seed=0, rules=rules, camera=False)) as arena:
        arena.reset()
        return arena.step_one(FORWARD).velocity


def _misfit(rules: Rules, body: np.void, action: int, velocity: np.ndarray) -> float:
    if body["steps"] == 0:
        return float(np.linalg.norm(velocity - _first_push(rules)))
    expected = glide(body["vx"], body["vz"], body["yaw"], action, rules.thrust, rules.drag, rules.brake)
    return abs(np.hypot(*expected) - np.linalg.norm(velocity))


def recognise(bodies: np.ndarray, actions: np.ndarray, velocities: np.ndarray) -> Rules | None:
    """The one set that predicts the latest step of some arena exactly. `bodies` [N] have yet to feel it."""
    for body, action, velocity in zip(bodies, actions.tolist(), velocities, strict=True):
        speed = np.linalg.norm(velocity)
        allowed = TOLERANCE * speed
        fitting = [each for each in RULE_SETS.values() if _misfit(each, body, action, velocity) < allowed]
        on_the_level = body["steps"] == 0 or max(abs(body["vy"]), abs(velocity[1])) < TOLERANCE
        if speed > SLOWEST and on_the_level and len(fitting) == 1:
            return fitting[0]
    return None
