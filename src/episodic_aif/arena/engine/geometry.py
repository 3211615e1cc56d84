"""Where bodies are, and how far apart."""

import math

import numpy as np

from episodic_aif.arena.engine.records import Record
from episodic_aif.arena.engine.shapes import CORNERS, EDGE_DIRECTIONS, EDGES, FACES, FIRST_PART
from episodic_aif.arena.engine.vectors import (
    UP,
    ZERO,
    Vector,
    add,
    along,
    compiled,
    cross,
    dot,
    get,
    inlined,
    least,
    length,
    most,
    put,
    put_row,
    row,
    scale,
    sub,
    times,
    to_world,
)

FAR = 1e9
EVERYWHERE: Vector = (FAR, FAR, FAR)
NOWHERE: Vector = (-FAR, -FAR, -FAR)


@compiled
def face_towards(body: Record, yaw: float) -> None:
    """Stand a body upright. Yaw 0 faces +z and yaw 90 faces +x."""
    sine, cosine = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    body.yaw = yaw
    body.axes[0, 0], body.axes[0, 1], body.axes[0, 2] = cosine, 0.0, -sine
    body.axes[1, 0], body.axes[1, 1], body.axes[1, 2] = UP
    body.axes[2, 0], body.axes[2, 1], body.axes[2, 2] = sine, 0.0, cosine


@compiled
def pose_part(part: Record, template: int, body: Record, centre: Vector, size: Vector) -> None:
    """Make `part` a copy of one in CORNERS, turned as `body` is."""
    low, high = EVERYWHERE, NOWHERE
    for k in range(8):
        unit = (CORNERS[template, k, 0], CORNERS[template, k, 1], CORNERS[template, k, 2])
        corner = add(centre, to_world(body, times(unit, size)))
        put_row(part.corners, k, corner)
        low, high = least(low, corner), most(high, corner)
    put(part.low, low)
    put(part.high, high)
    for face in range(6):
        first = row(part.corners, FACES[face, 0])
        diagonal = sub(row(part.corners, FACES[face, 3]), row(part.corners, FACES[face, 1]))
        normal = cross(sub(row(part.corners, FACES[face, 2]), first), diagonal)
        area = length(normal)
        # A wedge's sixth face has no area. It becomes a plane that everything is inside.
        normal = scale(normal, 1 / area) if area > 1e-9 else ZERO
        put_row(part.planes, face, normal)
        part.planes[face, 3] = dot(normal, first) if area > 1e-9 else FAR


@inlined
def bound_ball(ball: Record) -> None:
    reach = (ball.radius, ball.radius, ball.radius)
    put(ball.low, sub(get(ball.position), reach))
    put(ball.high, add(get(ball.position), reach))


@compiled
def pose(body: Record, parts: np.ndarray) -> None:
    """Bring a body's parts and bounds up to date with its position and axes."""
    if body.parts == 0:
        bound_ball(body)
        return
    low, high = EVERYWHERE, NOWHERE
    for k in range(body.parts):
        part = parts[body.first_part + k]
        pose_part(part, FIRST_PART[body.shape] + k, body, get(body.position), get(body.size))
        low, high = least(low, get(part.low)), most(high, get(part.high))
    put(body.low, low)
    put(body.high, high)


@inlined
def near(a: Record, b: Record, margin: float) -> bool:
    """Whether the bounds of two bodies or parts come within `margin`."""
    return (
        (a.low[0] - margin < b.high[0])
        & (b.low[0] - margin < a.high[0])
        & (a.low[2] - margin < b.high[2])
        & (b.low[2] - margin < a.high[2])
        & (a.low[1] - margin < b.high[1])
        & (b.low[1] - margin < a.high[1])
    )


@compiled
def distance_to_part(point: Vector, part: Record, enough: float) -> tuple[float, Vector]:
    """The signed distance, and the direction away from the part. Beyond `enough`, only a lower bound."""
    height, normal = -FAR, UP
    for face in range(6):
        above = dot(row(part.planes, face), point) - part.planes[face, 3]
        if above > height:
            height, normal = above, row(part.planes, face)
    if height <= 0 or height > enough:
        return height, normal
    foot, overhang = along(point, normal, -height), 0.0
    for face in range(6):
        overhang = max(overhang, dot(row(part.planes, face), foot) - part.planes[face, 3])
    if overhang < 1e-9:
        return height, normal
    shortest, away = FAR, UP
    for edge in range(12):
        start = row(part.corners, EDGES[edge, 0])
        run, offset = sub(row(part.corners, EDGES[edge, 1]), start), sub(point, start)
        offset = along(offset, run, -min(max(dot(offset, run) / (dot(run, run) + 1e-18), 0.0), 1.0))
        if dot(offset, offset) < shortest:
            shortest, away = dot(offset, offset), offset
    distance = math.sqrt(shortest)
    return distance, scale(away, 1 / distance)


@compiled
def sweep(
    centre: Vector, direction: Vector, radius: float, part: Record, limit: float
) -> tuple[float, Vector]:
    """After how many times `direction` a ball first touches a part, and the normal there.

    The answer is 0 if it touches already, and FAR if it does not within `limit`. The gap is convex along a
    line, so Newton's steps close it without overshooting.
    """
    travelled, normal = 0.0, UP
    for _ in range(16):
        distance, normal = distance_to_part(along(centre, direction, travelled), part, radius + 0.01)
        if distance - radius < 1e-5:
            break
        closing = -dot(normal, direction)
        if closing * (limit - travelled) < distance - radius:
            return FAR, normal
        travelled += (distance - radius) / closing
    return travelled, normal


@compiled
def separation(a: Record, b: Record, enough: float, step_height: float) -> tuple[float, Vector]:
    """The gap between two parts along their best separating axis, and that axis, from b to a.

    A face within `step_height` of lying on top of the other part is preferred, so that a block slides over
    the seam between two platforms. Beyond `enough`, the gap is only a lower bound.
    """
    best, gap, normal = -FAR, -FAR, UP
    for k in range(28):
        if k < 12:
            axis = row(a.planes, k) if k < 6 else row(b.planes, k - 6)
        else:
            i, j = (k - 12) >> 2, k & 3
            edge_a = sub(row(a.corners, EDGE_DIRECTIONS[i, 1]), row(a.corners, EDGE_DIRECTIONS[i, 0]))
            edge_b = sub(row(b.corners, EDGE_DIRECTIONS[j, 1]), row(b.corners, EDGE_DIRECTIONS[j, 0]))
            axis = cross(edge_a, edge_b)
        size = length(axis)
        if size < 1e-6:
            continue
        axis = scale(axis, 1 / size)
        low_a, high_a, low_b, high_b = FAR, -FAR, FAR, -FAR
        for corner in range(8):
            on_a, on_b = dot(row(a.corners, corner), axis), dot(row(b.corners, corner), axis)
            low_a, high_a = min(low_a, on_a), max(high_a, on_a)
            low_b, high_b = min(low_b, on_b), max(high_b, on_b)
        apart = max(low_a - high_b, low_b - high_a)
        if low_b - high_a > low_a - high_b:
            axis = scale(axis, -1.0)
        if apart > enough:
            return apart, axis
        score = apart if k < 12 else apart - 0.005  # faces give steadier contacts than edges
        if k < 12 and abs(axis[1]) > 0.99 and abs(apart) < step_height:
            score += FAR / 1e6
        if score > best:
            best, gap, normal = score, apart, axis
    return gap, normal


@compiled
def way_out(part: Record, origin: Vector, direction: Vector) -> float:
    """How far along `direction` the part's far side lies. Faces that the line only grazes do not count."""
    distance = FAR
    for face in range(6):
        normal = row(part.planes, face)
        if dot(normal, direction) > 0.3:
            distance = min(distance, (part.planes[face, 3] - dot(normal, origin)) / dot(normal, direction))
    return distance


@compiled
def crossing(part: Record, origin: Vector, direction: Vector) -> tuple[float, float]:
    """Where a line enters and leaves a part, in multiples of `direction`. It misses if it leaves first."""
    enters, leaves = -FAR, FAR
    for face in range(6):
        normal = row(part.planes, face)
        room, rate = part.planes[face, 3] - dot(normal, origin) + 1e-7, dot(normal, direction)
        if rate > 1e-9:
            leaves = min(leaves, room / rate)
        elif rate < -1e-9:
            enters = max(enters, room / rate)
        elif room < 0:
            return FAR, -FAR
    return enters, leaves
