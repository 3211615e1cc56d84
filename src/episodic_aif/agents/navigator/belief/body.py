"""Eq. N1: where the agent is, and how much time it has, from its own velocity, actions and rewards.

The axes are those of the episode's start: z ahead, x to the right, and yaw clockwise from z, in radians.
Heights are above the floor.
"""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, kernel, norm, record
from episodic_aif.agents.navigator.perception.sight import Surface, focal_length
from episodic_aif.arena.engine.records import GRAVITY, TICK, TICKS_PER_STEP
from episodic_aif.arena.interface import DEGREES_PER_STEP
from episodic_aif.arena.rule_sets import Rules

RADIUS = 0.5
STEP = TICK * TICKS_PER_STEP  # seconds
TURN = math.radians(DEGREES_PER_STEP)
FRICTION = 0.6
FARTHEST = 56.0  # from the start: the arena's diagonal
TINY = 1e-9
SIGNS = (0, 1, -1)  # of a move (none, forward, back), and of a turn (none, right, left)
FORWARD = 3

JOLT = 1.2  # units a second: a velocity this far from the predicted one means that it hit something
STOPPED = 0.3  # units a second, still left in the direction of a blow
LEVEL = 0.15  # units a second up or down; beyond it, thrust works otherwise
SET_MOVING = 0.4  # units a second gained in a step
SMALLEST_MEAL = 0.1
DEAREST_STEP = 0.1  # a loss above this is not the cost of time
HEIGHT_DRIFT = 0.2  # of each climb
HEIGHT_SPREADS = 3.0  # perception's spread is widened, since neighbouring frames err alike
LEAST_HEIGHT_VARIANCE = 1e-4
ON_THE_FLOOR = 0.65  # an eye seen to be lower than this, over floor, stands on it
TRACE_RATES = np.array([1 / 6, 1 / 40])  # for each step, of the running means of its past
TRACES = len(TRACE_RATES)

BODY = record(
    # What the rules fix.
    focal=float,  # pixels
    thrust=float,
    drag=float,
    brake=float,
    food_restores=bool,  # a meal buys time
    # Its pose and motion.
    x=float,
    y=float,  # of the eye
    z=float,
    yaw=float,
    vx=float,
    vy=float,
    vz=float,
    y_variance=float,
    free=bool,  # an arena may hold the agent at first, and then its turns would not count
    # Its clock.
    steps=int,
    step_cost=float,  # 0 until a reward has shown it
    time_left=float,  # from 1 to 0
    eaten=float,
    # What it has felt since its last glance.
    glanced_at=int,
    meal=float,
    burnt=bool,
    bumped=bool,
    bump_x=float,
    bump_z=float,
    bump_along_x=float,  # one cell along the wall
    bump_along_z=float,
    dark_for=int,  # glances
    # Its recent past.
    action=int,
    side=int,  # 1 if its last turn was to the right, and -1 if to the left
    mean_x=(float, TRACES),
    mean_z=(float, TRACES),
    mean_move=(float, TRACES),
    mean_turn=(float, TRACES),
    mean_bump=(float, TRACES),
)


def follow_rules(bodies: np.ndarray, rules: Rules) -> None:
    bodies["focal"] = focal_length(rules.field_of_view)
    bodies["thrust"] = rules.thrust
    bodies["drag"] = rules.drag
    bodies["brake"] = rules.brake
    bodies["food_restores"] = rules.health


def newborn(rules: Rules) -> np.ndarray:
    """BODY [1], at the start of an episode."""
    body = np.zeros(1, BODY)
    follow_rules(body, rules)
    body["y"] = RADIUS
    body["y_variance"] = np.inf
    body["time_left"] = 1
    body["side"] = 1
    return body


@inlined
def between(a: float, b: float) -> float:
    """The turn from yaw a to yaw b, the shorter way."""
    return b - a - math.tau * math.floor((b - a + math.pi) / math.tau)


@kernel
def glide(
    vx: float, vz: float, yaw: float, action: int, thrust: float, drag: float, brake: float
) -> tuple[float, float]:
    """The velocity after one step on open, level ground."""
    push = thrust * SIGNS[action // 3]
    heading = yaw + SIGNS[action % 3] * TURN / TICKS_PER_STEP
    kept = drag if push else drag * brake
    for _ in range(TICKS_PER_STEP):
        vx = (vx + push * math.sin(heading)) * kept
        vz = (vz + push * math.cos(heading)) * kept
        sliding = max(0, 1 - FRICTION * GRAVITY * TICK * drag / (norm(vx, vz) + TINY))
        vx, vz = vx * sliding, vz * sliding
    return vx, vz


@compiled
def feel(body: Record, action: int, velocity: np.ndarray, reward: float) -> None:
    """`velocity` [3] is right, up and forward, at the end of the step that `action` made."""
    expected_x, expected_z = glide(body.vx, body.vz, body.yaw, action, body.thrust, body.drag, body.brake)
    body.yaw += SIGNS[action % 3] * TURN
    right, vy, forward = velocity[0], velocity[1], velocity[2]
    sine, cosine = math.sin(body.yaw), math.cos(body.yaw)
    vx = forward * sine + right * cosine
    vz = forward * cosine - right * sine

    # The speed is taken to change evenly over the three ticks (eq. N1).
    body.x = min(max(body.x + TICK * (body.vx + 2 * vx), -FARTHEST), FARTHEST)
    body.z = min(max(body.z + TICK * (body.vz + 2 * vz), -FARTHEST), FARTHEST)
    climb = TICK * (body.vy + 2 * vy)
    body.y = max(body.y + climb, RADIUS)
    body.y_variance += (HEIGHT_DRIFT * climb) ** 2

    jolt_x, jolt_z = expected_x - vx, expected_z - vz
    jolt = norm(jolt_x, jolt_z)
    on_the_level = body.free and max(abs(vy), abs(body.vy)) < LEVEL
    bumped = on_the_level and jolt > JOLT and vx * jolt_x + vz * jolt_z < STOPPED * jolt
    if bumped:
        body.bumped = True
        body.bump_x = body.x + 3 / 2 * RADIUS * jolt_x / jolt
        body.bump_z = body.z + 3 / 2 * RADIUS * jolt_z / jolt
        body.bump_along_x = RADIUS * jolt_z / jolt
        body.bump_along_z = -RADIUS * jolt_x / jolt
    _count_time(body, reward)
    body.free |= reward != 0 or norm(vx - body.vx, vz - body.vz) > SET_MOVING
    body.vx, body.vy, body.vz = vx, vy, vz
    _trace(body, action, bumped)


@inlined
def _count_time(body: Record, reward: float) -> None:
    """The smallest loss in a whole step is the cost of time, and an episode lasts until that adds up to 1."""
    body.steps += 1
    if body.free and -DEAREST_STEP < reward < 0 and (body.step_cost == 0 or -reward < body.step_cost):
        body.step_cost = -reward
    if reward > SMALLEST_MEAL:
        body.meal += reward
        body.eaten += reward
    body.burnt |= body.step_cost > 0 and reward < -2 * body.step_cost
    body.time_left = min(body.time_left + (reward if body.food_restores else -body.step_cost), 1)


@inlined
def _trace(body: Record, action: int, bumped: bool) -> None:
    turn = SIGNS[action % 3]
    body.action = action
    body.side = turn if turn else body.side
    for k in range(TRACES):
        rate = TRACE_RATES[k]
        body.mean_x[k] += rate * (body.x - body.mean_x[k])
        body.mean_z[k] += rate * (body.z - body.mean_z[k])
        body.mean_move[k] += rate * (SIGNS[action // 3] - body.mean_move[k])
        body.mean_turn[k] += rate * (turn - body.mean_turn[k])
        body.mean_bump[k] += rate * (bumped - body.mean_bump[k])


@compiled
def judge_height(body: Record, seen: float, spread: float, lowest_row: np.ndarray) -> None:
    """A Kalman filter, since no sense says how high it began. `lowest_row` [W] holds surfaces."""
    floor = 0
    for surface in lowest_row:
        floor += surface == Surface.FLOOR
    if seen < ON_THE_FLOOR and 10 * floor > 9 * len(lowest_row) and abs(body.vy) < LEVEL:
        body.y = RADIUS
        body.y_variance = 0
        return
    noise = (HEIGHT_SPREADS * seen * spread) ** 2 + LEAST_HEIGHT_VARIANCE
    body.y_variance = 1 / (1 / (body.y_variance + TINY) + 1 / noise)
    body.y = max(body.y + body.y_variance / noise * (seen - body.y), RADIUS)
