"""Eq. N7: the expected free energy G of every jump, in units of reward. The least is taken.

Axes: K meals, V standpoints, B bearings, R regions, and the four TERMS.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS, TURN, between
from episodic_aif.agents.navigator.evidence import CELL
from episodic_aif.agents.navigator.jumps import Meals, Survey, Wants
from episodic_aif.agents.navigator.memory import BEARINGS, DIRECTIONS
from episodic_aif.agents.navigator.place import ARENA
from episodic_aif.agents.navigator.routes import TIME
from episodic_aif.agents.navigator.settings import MindSettings
from episodic_aif.agents.navigator.terrain import CLIMB, Terrain

TERMS = ("outcomes", "time", "risk", "information")
LATER = 0.9  # what food is still worth if it is left for a later jump
PLENTY = 1.2  # where there is yellow food, the unseen is taken to hold this many times as much
NEAR = 10.0
SLIM = 0.22  # a meal with less chance than this will probably come to nothing


class Jump(NamedTuple):
    path: np.ndarray  # x, z and level, [W, 3]
    gaze: float  # the yaw at which it ends; NaN if it ends in a meal
    terms: np.ndarray  # of G, [4]
    on_ramp: bool
    terrain: Terrain  # that it was planned in
    shove: bool  # its last leg is one


def attainable(meals: Meals, above: np.ndarray) -> np.ndarray:
    """The most to be had from each region on, [R]: its lasting food, then one last meal or a drop."""
    gain = np.maximum(meals.worth - meals.risk, 0)
    lasting, last = np.bincount(meals.region, gain * ~meals.ends, len(above)), np.zeros(len(above))
    np.maximum.at(last, meals.region, gain * meals.ends)
    for region in sorted(set(meals.region.tolist()), reverse=True):
        while region:
            last[above[region]] = max(last[above[region]], lasting[region] + last[region])
            region = above[region]
    return lasting + last


def hidden_worth(survey: Survey, known: float, settings: MindSettings) -> float:
    """What the unseen is expected to hold. An episode goes on only while there is some food left."""
    meals, unseen = survey.meals, survey.unseen[0]
    plenty = PLENTY * min((meals.worth * ~meals.ends).sum(), known, 4)
    perhaps = (settings.perhaps_hidden * max(known, 1) + plenty) * min(unseen * (CELL / ARENA) ** 2, 1)
    none_known = max(0.0, 1 - (meals.chance * np.exp(-meals.risk / 2)).sum() / SLIM)
    return perhaps + settings.surely_hidden * none_known * unseen / (unseen + 40 * len(meals.node))


def expected_free_energy(
    survey: Survey, wants: Wants, settings: MindSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The terms of G for each meal [K, 4], and for each look [V, B, 4]."""
    meals, looks, discount = survey.meals, survey.looks, settings.discount
    food, still_open = attainable(meals, survey.routes.above), survey.unseen / survey.unseen[0]  # [R] each

    def in_time(steps: np.ndarray) -> np.ndarray:
        return discount**steps / (1 + np.exp(np.minimum((1.3 * steps - wants.steps_left) / 15, 50)))

    # A search goes on at this look's rate until all is seen, which takes n = 1 + d (1 - p) n such looks.
    share, delay = looks.share * (settings.information_weight > 0), discount**looks.time
    repeats = 1 / (1 - delay * (1 - share))
    prospect = settings.information_weight * hidden_worth(survey, food[0], settings)
    information = prospect * delay * share * repeats * still_open[looks.region, None]
    searching = looks.time * repeats

    # After a meal that leaves the episode going come the other meals, and a search if that pays.
    goes_on, search_gain = ~meals.ends, max((information - wants.time_cost * searching).max(), 0)
    rest = np.maximum(food[meals.region] - np.maximum(meals.worth - meals.risk, 0), 0)
    in_vain = np.maximum(1 - meals.chance / SLIM, 0) / (1 - discount)  # steps, until the time is up
    for_one = (meals.time + 6) / np.maximum(meals.chance, 0.05) - 6  # steps for each meal that is there
    eating = np.column_stack(
        [
            -in_time(meals.time) * meals.worth - in_time(for_one) * LATER * rest * goes_on,
            wants.time_cost * (meals.time + in_vain),
            meals.risk,
            -search_gain * discount**meals.time * still_open[meals.region] * goes_on,
        ]
    )
    risk = looks.risk[:, None]
    if len(eating):  # after a search comes the best meal, with its risk, or else the end of time
        best = eating[:, :3].sum(1).argmin()
        x, z = (meals.place[best, :2] - looks.place).T[..., None]
        onward = np.hypot(x, z) * wants.pace / CELL + np.abs(between(DIRECTIONS, np.arctan2(x, z))) / TURN
        searching = searching + np.maximum(onward, meals.time[best] - looks.time + 10)
        excess = min(max(meals.risk[best] - meals.worth[best], 0), wants.time_cost * wants.steps_left)
        risk = risk + excess * meals.chance[best]
    outcomes = -in_time(searching) * food[looks.region, None] * (LATER if goes_on.any() else 1)
    terms = outcomes, wants.time_cost * searching, risk, -information
    return eating, np.stack(np.broadcast_arrays(*terms), -1)


def suspense(survey: Survey) -> np.ndarray:
    """What it stands to gain, for each sphere [K], by letting that one settle before it commits itself."""
    meals = survey.meals
    gain = np.maximum(meals.worth - meals.risk, 0)
    last = np.where(meals.ends, gain, 0)
    others = np.where(np.eye(len(last), dtype=bool), 0, last).max(1, initial=0)  # the best other ending
    raised = survey.eye.y > RADIUS + CLIMB and not survey.on_ramp  # any way from here may be a drop
    stake = np.where(raised | meals.aloft, meals.promise, np.minimum(meals.risk, meals.promise))
    return meals.restless * np.minimum(stake, np.maximum(meals.promise - others * meals.ends, 0))


def watch(survey: Survey, wants: Wants, settings: MindSettings, best: Jump) -> Jump | None:
    """Waiting where it can see the spheres that have yet to settle, and then doing the `best`."""
    meals, looks, stakes = survey.meals, survey.looks, suspense(survey)
    if stakes.sum() < 0.01:
        return None
    offsets = meals.seen_at[:, None, [0, 2]] - looks.place  # [K, V, 2]
    away, main = np.linalg.norm(offsets, axis=2), stakes.argmax()
    overhead = away[main] < 2.2 * (meals.seen_at[main, 1] - survey.eye.y) + 1  # above the frame
    steps = survey.routes.nodes[looks.node, TIME] + 1.3 * np.maximum(
        away[main] - NEAR, 0
    ) * wants.pace / CELL * (survey.eye.y < RADIUS + CLIMB)
    point = (steps + 100 * overhead + 1000 * (looks.region > 0) + looks.risk / wants.time_cost).argmin()
    way = stakes @ (offsets[:, point] / (away[:, [point]] + 1e-9))
    delay = settings.plan_every
    patience = 1 / (
        1
        + math.exp(
            min(
                (
                    1.3 * (meals.time[main] + delay)
                    + 20 * max(min((~meals.ends).sum(), 4), 1)
                    - wants.steps_left
                )
                / 15,
                50,
            )
        )
    )
    later = settings.discount**delay
    outcomes, time, risk, information = best.terms
    gained = settings.information_weight * wants.light**2 * patience * stakes.sum()
    terms = np.array([outcomes * later, time + wants.time_cost * delay, risk, information * later - gained])
    if terms.sum() >= best.terms.sum():
        return None
    path = survey.path_to(looks.node[point])
    return best._replace(
        path=path if settings.planning and len(path) > 1 else path[[0, -1]],
        gaze=math.atan2(*way),
        terms=terms,
        shove=False,
    )


def choose(survey: Survey, wants: Wants, settings: MindSettings, begun: Jump | None) -> Jump:
    meals, looks = survey.meals, survey.looks
    eating, looking = expected_free_energy(survey, wants, settings)
    meal_g, look_g = eating.sum(1), looking.sum(2)
    if begun and math.isnan(begun.gaze):  # a prior over policies: it keeps to what it has begun
        meal_g -= (0.03 + 0.02 * np.abs(meal_g)) * (
            np.hypot(*(meals.place[:, :2] - begun.path[-1, :2]).T) < 3
        )
    elif begun:
        same_place = np.hypot(*(looks.place - begun.path[-1, :2]).T) < CELL
        look_g -= 0.1 * np.outer(same_place, np.abs(between(DIRECTIONS, begun.gaze)) < 0.6)

    shove = False
    if meal_g.min(initial=np.inf) <= look_g.min():
        meal = meal_g.argmin()
        shove = bool(meals.shoved[meal])
        path, gaze, terms = survey.path_to(meals.node[meal]), math.nan, eating[meal]
        path = np.vstack([path[: max(len(path) - meals.within_reach[meal], 1)], meals.place[meal]])
    else:
        point, bearing = divmod(int(look_g.argmin()), BEARINGS)
        path, gaze, terms = survey.path_to(looks.node[point]), DIRECTIONS[bearing], looking[point, bearing]
        if terms[-1] > -1e-3:  # with nothing to gain, it turns on the spot
            path, gaze = path[:1], survey.eye.yaw + 2
    best = Jump(
        path if settings.planning and len(path) > 1 else path[[0, -1]],
        float(gaze),
        terms,
        survey.on_ramp,
        survey.terrain,
        shove,
    )
    return watch(survey, wants, settings, best) or best
