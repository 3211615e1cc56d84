"""A watch: waiting, in sight of the spheres that have yet to settle, before a step that cannot be undone.

Axes: K meals, and V standpoints.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS
from episodic_aif.agents.navigator.evidence import CELL
from episodic_aif.agents.navigator.jumps import Survey, Wants
from episodic_aif.agents.navigator.routes import TIME
from episodic_aif.agents.navigator.terrain import CLIMB

NEAR = 10.0  # units: from the floor, it keeps this close to what it watches
A_MEAL = 15  # steps


class Watch(NamedTuple):
    node: int
    gaze: float
    suspense: float  # the worth that hangs on where the spheres end up
    needs: float  # steps, to go and eat them afterwards


def best_watch(survey: Survey, wants: Wants) -> Watch | None:
    meals, looks, raised = survey.meals, survey.looks, survey.eye.y > RADIUS + CLIMB
    # All of a sphere is at stake if it is out of reach, or if any way to it may be a drop.
    at_stake = meals.aloft | (raised and not survey.on_ramp)
    stakes = np.where(at_stake, meals.promise, np.minimum(meals.risk, meals.promise))
    # But a green one is worth only what it adds to the best other.
    endings = np.maximum(meals.worth - meals.risk, 0) * meals.ends
    others = np.where(np.eye(len(endings), dtype=bool), 0, endings).max(1, initial=0)
    stakes = meals.restless * np.clip(meals.promise - others * meals.ends, 0, stakes)  # [K]
    if stakes.sum() < 0.01:
        return None

    offsets = meals.seen_at[:, None, [0, 2]] - looks.place  # [K, V, 2]
    away, main = np.linalg.norm(offsets, axis=2), stakes.argmax()
    above_the_frame = away[main] < 2.2 * (meals.seen_at[main, 1] - survey.eye.y) + 1
    onward = np.maximum(away[main] - NEAR, 0) * wants.pace / CELL * (not raised)
    steps = survey.routes.nodes[looks.node, TIME] + 1.3 * onward + looks.risk / wants.time_cost
    point = (steps + 100 * above_the_frame + 1000 * (looks.region > 0)).argmin()
    way = stakes @ (offsets[:, point] / (away[:, [point]] + 1e-9))
    needs = meals.time[main] + A_MEAL * (1 + np.clip((~meals.ends).sum(), 1, 4))
    return Watch(looks.node[point], math.atan2(*way), stakes.sum(), needs)
