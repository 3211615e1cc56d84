"""Eq. N7: the expected free energy of every jump, in units of reward. The least is taken.

A jump goes to a sphere, or to a standpoint and then turns to look. It lasts until something surprises.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator import routes as routing
from episodic_aif.agents.navigator import spheres
from episodic_aif.agents.navigator.body import RADIUS, TURN
from episodic_aif.agents.navigator.evidence import CELL, SIDE, cell_of
from episodic_aif.agents.navigator.memory import BEARINGS, SPOT, Impression, Memory
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Food
from episodic_aif.agents.navigator.place import ARENA, revise
from episodic_aif.agents.navigator.routes import DOUBT, PROSPECT, RISK, TIME
from episodic_aif.agents.navigator.settings import MindSettings
from episodic_aif.agents.navigator.spheres import SIZE, X, Y, Z

TERMS = ("outcomes", "time", "risk", "information")
LATER = 0.9  # what food is still worth if it is left for a later jump
DIRECTIONS = np.arange(BEARINGS) * 2 * np.pi / BEARINGS


class Wants(NamedTuple):
    preference: np.ndarray  # for each unit of diameter, by Food [4]
    time_cost: float  # of a step
    steps_left: float
    pace: float  # steps that a cell takes


class Jump(NamedTuple):
    path: np.ndarray  # x, z and level [W, 3]
    gaze: float  # the yaw at which it ends; NaN if it ends in a meal
    terms: np.ndarray  # of G [4]
    corner: tuple[int, int]  # of the window on the map
    cells: np.ndarray  # [I, J, 5]: the belief that it was planned in
    near: np.ndarray  # [I, J, 5]


def between(a: np.ndarray | float, b: np.ndarray | float) -> np.ndarray:
    """The turn from yaw a to yaw b, the shorter way."""
    return (np.asarray(b) - a + np.pi) % (2 * np.pi) - np.pi


def _attainable(above: np.ndarray, lasting: np.ndarray, final: np.ndarray) -> np.ndarray:
    """The most that can be had from each region on: all its `lasting` food, then one `final` meal or drop."""
    ending = final.copy()
    for region in np.flatnonzero(lasting + final)[::-1].tolist():
        while region:
            region, ending[above[region]] = above[region], max(ending[above[region]], lasting[region] + ending[region])
    return lasting + ending


def choose(
    memory: Memory, present: Impression, wants: Wants, settings: MindSettings, last: Jump | None, kept: bool
) -> Jump:
    eye, believed, discount = present.moment.eye, present.spheres, settings.discount
    corner, inside = memory.fence.window(eye)
    cells = memory.cells[corner[0] :, corner[1] :][: len(inside), : inside.shape[1]].copy()
    if not kept:
        revise(cells, present.claims, corner, eye, True)
    origin, columns = (np.array(corner) - SIDE // 2) * CELL, inside.shape[1]

    # Each sphere is met where it will be by then. What of its belief lies elsewhere is a reason to look there.
    believed = spheres.forecast(believed, memory.cells, eye, wants.pace / CELL)
    guesses, exists = spheres.likeliest(believed), believed.odds / (1 + believed.odds)
    places, scattered = guesses[:, [X, Z]], believed.guesses.reshape(len(exists), 3 * spheres.GUESSES, 9)
    away = np.hypot(*(places - (eye.x, eye.z)).T)
    astray = 2 + 0.3 * away[:, None] < np.hypot(*(scattered[..., [X, Z]] - places[:, None]).T).T  # [K, 3 P]
    astray = astray * scattered[..., spheres.SHARE]
    worth = wants.preference[believed.colour] * 2 * guesses[:, SIZE] * exists * (1 - astray.sum(1))
    grid = (places - origin) / CELL

    danger = np.zeros(inside.shape, np.float32)
    for (i, j), guess, loss in zip(grid[worth < 0], guesses[worth < 0], -worth[worth < 0], strict=True):
        danger[np.hypot(np.arange(len(inside))[:, None] - i, np.arange(columns) - j) * CELL < guess[SIZE] + 0.5] = loss / 2
    near = routing.surroundings(cells, danger, wants.time_cost, wants.pace)
    start = (cell_of(eye.x) - corner[0]) * columns + cell_of(eye.z) - corner[1]
    routes = routing.search(cells, near, inside, start, eye.y - RADIUS, (wants.pace, wants.time_cost, worth.max(initial=1.0)))
    nodes, regions = routes.nodes, len(routes.above)

    wanted = worth > 0
    moving = believed.guesses[:, spheres.STILL, :, spheres.SHARE].sum(1) < 0.3  # so it may yet come down
    balls = np.column_stack([grid[:, 0], guesses[:, Y], grid[:, 1], guesses[:, SIZE], moving])[wanted]
    meals, gaps = np.full(len(balls), routes.order[0], int), np.full(len(balls), 99.0)
    routing.nearest_touch(routes, cells, balls, meals, gaps)
    worth, ends = worth[wanted] * np.exp(-nodes[meals, DOUBT] - gaps), believed.colour[wanted] != Food.YELLOW
    gain = np.maximum(worth - nodes[meals, RISK], 0)
    final = np.zeros(regions)
    np.maximum.at(final, routes.region[meals], gain * ends)
    food = _attainable(routes.above, np.bincount(routes.region[meals], gain * ~ends, regions), final)

    # An episode goes on only while there is food. So if none is known, the unseen space holds some.
    lost = np.rint((scattered[wanted][..., [X, Z]] - origin) / CELL).astype(int).clip(0, np.array(inside.shape) - 1)
    np.add.at(nodes[:, PROSPECT], 2 * (lost[..., 0] * columns + lost[..., 1]), 300 * (astray * exists[:, None])[wanted])
    unseen = np.bincount(routes.region[routes.order], nodes[routes.order, PROSPECT], regions)
    for region in range(regions - 1, 0, -1):
        unseen[routes.above[region]] += unseen[region]
    prospect = settings.perhaps_hidden * max(food[0], 1) * min(unseen[0] * (CELL / ARENA) ** 2, 1)
    known = (worth * np.exp(-nodes[meals, RISK] / 2)).sum()
    prospect += settings.surely_hidden * max(0.0, 1 - known / 0.3) * unseen[0] / (unseen[0] + 40 * len(meals) + 1e-9)

    points, revealed = routing.views(routes, cells, near)  # [V], [V, B]
    i, j = np.divmod(points // 2, columns)
    revealed = revealed * 0.1 ** memory.faced[(i + corner[0]) // SPOT, (j + corner[1]) // SPOT]
    ways = np.full((len(meals) + len(points), 2), eye.yaw)
    routing.headings(routes, np.r_[meals, points], columns, ways)
    leaving, arriving = ways.T
    time = nodes[np.r_[meals, points], TIME] + np.maximum(np.abs(between(eye.yaw, leaving)) - 0.3, 0) / TURN
    meal_time, arriving = time[: len(meals)], arriving[len(meals) :]

    # A look sweeps from the way it came to the way it ends, and sees half a view beyond both.
    half = math.atan(RESOLUTION / 2 / eye.focal) - np.pi / BEARINGS
    turn = between(arriving[:, None], DIRECTIONS)  # [V, B]
    swept = (turn[:, None] > np.minimum(turn, 0)[..., None] - half) & (turn[:, None] < np.maximum(turn, 0)[..., None] + half)
    share = np.minimum(np.einsum("vab,vb->va", swept, revealed) / (unseen[0] + 1e-9), 1)
    look_time = time[len(meals) :, None] + np.abs(turn) / TURN + 4
    # A search goes on at this rate until it has seen everything: n = 1 + d (1 - p) n such jumps.
    delay = discount**look_time
    repeats = 1 / (1 - delay * (1 - share))
    left = unseen[routes.region] / (unseen[0] + 1e-9)
    found = settings.information_weight * prospect * delay * share * repeats
    found *= left[points, None]
    one_look, look_time = look_time, look_time * repeats

    def in_time(steps: np.ndarray) -> np.ndarray:
        return discount**steps / (1 + np.exp(np.minimum((1.3 * steps - wants.steps_left) / 15, 50)))

    after = np.zeros_like(look_time)  # the way on from a look to the best meal
    meal_terms = np.zeros((len(meals), len(TERMS)))
    if len(meals):
        rest = np.maximum(food[routes.region[meals]] - gain, 0) * ~ends
        meal_terms[:, 0] = -in_time(meal_time) * (worth + LATER * rest)
        meal_terms[:, 1], meal_terms[:, 2] = wants.time_cost * (meal_time + np.maximum(1 - worth / 0.3, 0) / (1 - discount)), nodes[meals, RISK]
        best = meal_terms.sum(1).argmin()
        meal_terms[:, 3] = -max((found - wants.time_cost * look_time).max(), 0) * discount**meal_time * left[meals] * ~ends
        to_i, to_j = balls[best, 0] - i, balls[best, 2] - j
        straight = np.hypot(to_i, to_j)[:, None] * wants.pace + np.abs(between(DIRECTIONS, np.arctan2(to_i, to_j)[:, None])) / TURN
        after = np.maximum(straight, meal_time[best] - one_look + 8)
    look_terms = np.stack(
        [
            -in_time(look_time + after) * food[routes.region[points], None] * (1 if ends.all() else LATER),
            wants.time_cost * (look_time + after),
            nodes[points, RISK, None] + 0 * turn,
            -found,
        ],
        -1,
    )
    terms = np.vstack([meal_terms, look_terms.reshape(-1, len(TERMS))])
    targets = np.r_[meals, points.repeat(BEARINGS)]
    total = terms.sum(1)
    if last is not None:  # a prior over policies: it keeps to what it has begun
        i, j = np.divmod(targets // 2, columns)
        same = np.hypot(origin[0] + i * CELL - last.path[-1, 0], origin[1] + j * CELL - last.path[-1, 1]) < 3
        total -= 0.04 * np.abs(total) * same
    choice = int(total.argmin())
    path = routing.waypoints(routes, cells, near, targets[choice])
    path[:, :2] = path[:, :2] * CELL + origin
    path[0, :2] = eye.x, eye.z
    if choice < len(meals):
        path = np.vstack([path[: max(len(path) - (gaps[choice] == 0), 1)], [*places[wanted][choice], path[-1, 2]]])
    gaze = math.nan if choice < len(meals) else DIRECTIONS[(choice - len(meals)) % BEARINGS]
    return Jump(path, gaze, terms[choice], corner, cells, near)
