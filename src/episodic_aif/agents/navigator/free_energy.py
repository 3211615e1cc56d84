"""Eq. N7: the expected free energy G of every jump, in units of reward. The least is taken.

Axes: K meals, V standpoints, B bearings, R regions, and the four TERMS.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import TURN, between
from episodic_aif.agents.navigator.evidence import CELL
from episodic_aif.agents.navigator.jumps import Meals, Survey, Wants
from episodic_aif.agents.navigator.memory import BEARINGS, DIRECTIONS
from episodic_aif.agents.navigator.place import ARENA
from episodic_aif.agents.navigator.settings import MindSettings
from episodic_aif.agents.navigator.terrain import Terrain
from episodic_aif.agents.navigator.watching import Watch, best_watch

TERMS = ("outcomes", "time", "risk", "information")
LATER = 0.9  # what food is still worth if it is left for a later jump
PLENTY = 1.2  # where there is yellow food, the unseen is taken to hold this many times as much
SLIM = 0.22  # a meal with less chance than this will probably come to nothing


class Jump(NamedTuple):
    path: np.ndarray  # x, z and level, [W, 3]
    gaze: float  # the yaw at which it ends; NaN if it ends in a meal
    terms: np.ndarray  # of G, [4]
    on_ramp: bool
    terrain: Terrain  # that it was planned in
    shove: bool  # its last leg is one


def chance_of_time_for(steps: np.ndarray | float, wants: Wants) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum((1.3 * steps - wants.steps_left) / 15, 50)))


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
        return discount**steps * chance_of_time_for(steps, wants)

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


def after_watching(terms: np.ndarray, watch: Watch, wants: Wants, settings: MindSettings) -> np.ndarray:
    """The terms of G [4] for a watch, and then a jump that has these `terms`."""
    delay, (outcomes, time, risk, information) = settings.plan_every, terms
    learned = watch.suspense * (wants.light * chance_of_time_for(delay + watch.needs, wants)) ** 2
    later = settings.discount**delay
    information = later * information - settings.information_weight * learned
    return np.array([later * outcomes, time + wants.time_cost * delay, risk, information])


def choose(survey: Survey, wants: Wants, settings: MindSettings, begun: Jump | None) -> Jump:
    meals, looks, shove = survey.meals, survey.looks, False
    eating, looking = expected_free_energy(survey, wants, settings)
    meal_g, look_g = eating.sum(1), looking.sum(2)
    if begun and math.isnan(begun.gaze):  # a prior over policies: it keeps to what it has begun
        meal_g -= (0.03 + 0.02 * np.abs(meal_g)) * (
            np.hypot(*(meals.place[:, :2] - begun.path[-1, :2]).T) < 3
        )
    elif begun:
        meal_g -= 0.05 * meals.shoved
        same_place = np.hypot(*(looks.place - begun.path[-1, :2]).T) < CELL
        look_g -= 0.15 * np.outer(same_place, np.abs(between(DIRECTIONS, begun.gaze)) < 0.6)

    if meal_g.min(initial=np.inf) <= look_g.min():
        meal = meal_g.argmin()
        path, gaze, terms = survey.path_to(meals.node[meal]), math.nan, eating[meal]
        path = np.vstack([path[: max(len(path) - meals.within_reach[meal], 1)], meals.place[meal]])
        if meals.shoved[meal]:  # it first goes and faces the thing, and may think better of it then
            way, eye = math.atan2(*(path[-1, :2] - path[-2, :2])), survey.eye
            shove = math.dist(path[-2, :2], (eye.x, eye.z)) < 2.5 and abs(between(eye.yaw, way)) < 0.7
            path, gaze = (path, gaze) if shove else (path[:-1], way)
    else:
        point, bearing = divmod(int(look_g.argmin()), BEARINGS)
        path, gaze, terms = survey.path_to(looks.node[point]), DIRECTIONS[bearing], looking[point, bearing]
        if terms[-1] > -1e-3:  # with nothing to gain, it turns on the spot
            path, gaze = path[:1], survey.eye.yaw + 2
    if watch := best_watch(survey, wants):
        waiting = after_watching(terms, watch, wants, settings)
        if waiting.sum() < terms.sum():
            path, gaze, terms, shove = survey.path_to(watch.node), watch.gaze, waiting, False
    path = path if settings.planning and len(path) > 1 else path[[0, -1]]
    return Jump(path, float(gaze), terms, survey.on_ramp, survey.terrain, shove)
