"""Eq. N2: what one frame says about each cell of the ground plan.

The camera neither tilts nor rolls, so a column of pixels is an upright slice through the place. Read from the
bottom, it crosses ground, meets faces, and passes over whatever is lower than its rays.
"""

import math

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS, Eye, kernel, whole
from episodic_aif.agents.navigator.perception.sight import Surface
from episodic_aif.arena.engine.vectors import compiled, inlined

CELL = 0.5
SIDE = 232  # cells: the arena's diagonal fits in any direction from the start
UNSEEN, HIGH = 0, 99.0  # a cell's surface before any is seen, and a height above everything
FENCE, FLOOR, TOP, FACE, SLOPE, GLASS, PUSHABLE, DEATH, HEAT, SPHERE = map(int, list(Surface)[1:])

# The columns of a claim, and of a cell of the map. CLEAR is the lowest that a ray has come to it.
HEIGHT, SURFACE, WEIGHT, CLEAR, WHERE = range(5)
FARTHEST = 48.0
SLICE = 0.25  # units of depth in a row of a slice
FACE_WEIGHT = 3.0  # a thin wall fills little of its cell, so rays that miss it must count for less


@kernel
def cell_of(coordinate: float) -> int:
    return min(max(int(coordinate / CELL + SIDE / 2 + 0.5), 0), SIDE - 1)


@inlined
def _precision(error: float) -> float:
    return 1 / (error * error + 0.06)


@inlined
def is_ground(surface: int) -> bool:
    return (1 << int(surface)) & (1 << FLOOR | 1 << TOP | 1 << SLOPE | 1 << DEATH | 1 << HEAT) != 0


@compiled
def _ground(surface: int, depth: float, spread: float, slope: float, eye: float) -> tuple[float, float, bool]:
    """A ground pixel's depth and height. They are exact on the floor, and at the agent's own level."""
    level = eye - RADIUS if surface == TOP else 0.0
    if surface != SLOPE and slope < 0:
        exact = (level - eye) / slope
        if surface == FLOOR or abs(math.log(exact / depth)) < 0.08 + 1.5 * spread:
            return exact, level, True
    return depth, 0.0 if surface in (DEATH, HEAT) else max(eye + slope * depth, 0.0), False


@compiled
def _read_column(
    surface: np.ndarray, depth: np.ndarray, spread: np.ndarray, eye: Eye, rows: np.ndarray, faces: np.ndarray
) -> int:
    """Pixels [H] -> claims by depth, `rows` [R, 4], and `faces` [F, 5] whose last column is their depth."""
    pixel, found, cleared, reach = len(surface) - 1, 0, 0, 0.0
    before, before_height, before_surface, on_plane = 0.0, 0.0, whole(UNSEEN), False
    while pixel >= 0 and surface[pixel] != UNSEEN:
        kind, slope, top = whole(surface[pixel]), (len(surface) / 2 - pixel - 0.5) / eye.focal, pixel
        distance, error = float(depth[pixel]), float(spread[pixel])
        if is_ground(kind):
            distance, height, on_plane = _ground(kind, distance, error, slope, eye.y)
            error *= 0.3 if on_plane else 1.0
            step = 0.9 if kind == SLOPE else 0.2
            joined = is_ground(before_surface) and abs(height - before_height) < step
            footprint = distance / (abs(slope) * eye.focal + 0.5)  # of a pixel, along the ground
            joined = joined and 0 < distance - before < 2 * footprint + 0.5
            start = before if joined else distance - SLICE / 2
            if joined:  # the horizon's pixels are vague
                distance = min(distance, 1.35 * before + 1)
            weight = _precision(distance * error + (distance - start) / 4) * (2 if kind == DEATH else 1)
            for row in range(int(max(start, 0) / SLICE + 0.5), min(int(distance / SLICE) + 1, len(rows))):
                share = min(((row + 0.5) * SLICE - start) / (distance - start), 1.0) if joined else 1.0
                rows[row, HEIGHT] = height + (1 - share) * (before_height - height)
                rows[row, SURFACE], rows[row, WEIGHT] = kind if share > 0.5 else before_surface, weight
            before, before_height = distance, height
        else:
            total, weights = 0.0, 0.0  # one face is as many pixels as lie at one depth
            while top >= 0 and surface[top] == kind and abs(depth[top] / depth[pixel] - 1) < 0.15 + 2 * error:
                weight = 1 / (spread[top] ** 2 + 1e-4)
                total, weights, top = total + weight * depth[top], weights + weight, top - 1
            distance, error, top = total / weights, math.sqrt((pixel - top) / weights), top + 1
            # Where its foot shows, it stands between two rows of the ground.
            if on_plane and is_ground(before_surface) and before < distance * (1.05 + 2 * error):
                beyond = (before_height - eye.y) / slope if slope < 0 else FARTHEST
                if distance < beyond * (1.03 + 1.5 * error) and (kind != FENCE or before_height == 0):
                    distance = min(max(distance, before), beyond)
                    stop = min(int(distance * (1 - 1.5 * error) / SLICE), len(rows))
                    for row in range(int(before / SLICE) + 1, stop):
                        rows[row, HEIGHT], rows[row, SURFACE] = before_height, before_surface
                        rows[row, WEIGHT] = _precision(distance * error + (distance - before) / 2)
            overhead = (
                distance < 0.8 * reach and eye.y + slope * distance > min(eye.y, before_height + 1) + RADIUS
            )
            if kind != SPHERE and not overhead and found < len(faces):
                height = eye.y + (len(surface) / 2 - top) / eye.focal * distance
                faces[found, HEIGHT] = HIGH if kind == FENCE else height if top else max(height, eye.y + 1)
                faces[found, SURFACE], faces[found, WHERE] = kind, distance
                faces[found, CLEAR] = eye.y + (slope - 0.5 / eye.focal) * distance
                enough = min((pixel - top + 1) / 3, 1)  # pixels
                faces[found, WEIGHT] = FACE_WEIGHT * _precision(distance * error) * enough
                found += 1
        surely = distance * (1.2 if kind == FENCE else 1 - 0.5 * error) - (0.0 if is_ground(kind) else 0.3)
        while cleared < len(rows) and (cleared + 0.5) * SLICE < surely:
            rows[cleared, CLEAR] = eye.y + slope * (cleared + 0.5) * SLICE
            if rows[cleared, SURFACE] == UNSEEN:
                rows[cleared, WEIGHT] = _precision(0.06 * cleared * SLICE)
            cleared += 1
        reach, before_surface, pixel = max(reach, distance), kind, top - 1
    return found


@compiled
def _claim(claims: np.ndarray, count: int, places: np.ndarray, cell: int, claim: np.ndarray) -> int:
    """Each cell gets one claim from a frame, and a face outranks the ground at its foot."""
    row = places[cell] - 1
    if row < 0:
        row, count, places[cell] = count, count + 1, count + 1
        claims[row, CLEAR], claims[row, WHERE] = HIGH, cell
    elif claims[row, SURFACE] != UNSEEN and claims[row, HEIGHT] > claim[HEIGHT] - 0.05:
        return count
    for column in range(CLEAR):
        claims[row, column] = claim[column]
    claims[row, CLEAR] = min(claims[row, CLEAR], claim[CLEAR])
    return count


@inlined
def _beside(faces: np.ndarray, counts: np.ndarray, column: int, face: np.ndarray) -> float:
    """The depth of the face in another column that is most like this one."""
    depth = 1e9
    for other in faces[min(column, len(faces) - 1), : counts[column] if 0 <= column < len(faces) else 0]:
        if other[SURFACE] == face[SURFACE] and abs(other[WHERE] - face[WHERE]) < abs(depth - face[WHERE]):
            depth = other[WHERE]
    return depth


def read_frame(surface: np.ndarray, depth: np.ndarray, spread: np.ndarray, eye: Eye) -> np.ndarray:
    """Pixels [H, W] -> claims [M, 5], at most one for a cell."""
    width, claims = surface.shape[1], np.empty((SIDE * SIDE // 2, 5), np.float32)
    slices, faces = (
        np.zeros((width, int(FARTHEST / SLICE), 4), np.float32),
        np.zeros((width, 6, 5), np.float32),
    )
    slices[..., CLEAR] = HIGH
    room = slices, faces, np.zeros(width, int), claims, np.zeros(SIDE * SIDE, np.int16)
    return claims[: _read_frame(surface, depth, spread, eye, room)].copy()


@kernel
def _read_frame(surface: np.ndarray, depth: np.ndarray, spread: np.ndarray, eye: Eye, room: tuple) -> int:
    slices, faces, counts, claims, places = room
    width, sine, cosine, count = len(slices), math.sin(eye.yaw), math.cos(eye.yaw), whole(0)
    for k in range(width):
        counts[k] = _read_column(surface[:, k], depth[:, k], spread[:, k], eye, slices[k], faces[k])

    half = width / 2 / eye.focal
    for i in range(SIDE):
        x = (i - SIDE // 2) * CELL - eye.x
        low, high = -1e3, 1e3  # of z within the view, which three lines a x + b z <= c bound
        for a, b, c in (
            (sine, cosine, FARTHEST),
            (cosine - half * sine, -sine - half * cosine, 0.0),
            (-cosine - half * sine, sine - half * cosine, 0.0),
        ):
            limit = (c - a * x) / (b + math.copysign(1e-9, b))
            low, high = (low, min(high, limit)) if math.copysign(1, b) > 0 else (max(low, limit), high)
        for j in range(cell_of(eye.z + min(low, 1e3)), cell_of(eye.z + max(high, -1e3)) + 1):
            z = (j - SIDE // 2) * CELL - eye.z
            ahead, aside = x * sine + z * cosine, x * cosine - z * sine
            if ahead >= FARTHEST or abs(aside) * eye.focal >= ahead * (width / 2 - 0.01):
                continue
            claim = slices[int(aside / ahead * eye.focal + width / 2), int(ahead / SLICE)]
            if claim[WEIGHT] > 0:
                count = _claim(claims, count, places, i * SIDE + j, claim)

    for k in range(width):
        for face in faces[k, : counts[k]]:
            near = face[WHERE]
            before, after = _beside(faces, counts, k - 1, face), _beside(faces, counts, k + 1, face)
            # A wall seen edge-on must have no gaps. Along one, 1 / depth changes evenly across the frame.
            even = 0.4 < (1 / before - 1 / near) / (1 / near - 1 / after + 1e-9) < 2.5
            far = before if abs(before - near) < 0.3 + (0.6 if even else 0.1) * near else near
            points = 2 + int((abs(far - near) + near / eye.focal) / (CELL / 2))
            for point in range(points):
                ahead = near + (far - near) * point / points + 0.05
                aside = (k + 0.5 - point / points - width / 2) / eye.focal * ahead
                i = cell_of(eye.x + ahead * sine + aside * cosine)
                j = cell_of(eye.z + ahead * cosine - aside * sine)
                if count < len(claims):
                    count = _claim(claims, count, places, i * SIDE + j, face)
    return count


def touch(x: float, z: float, height: float, surface: int, weight: float) -> np.ndarray:
    """The claim that the body makes about one cell, [1, 5]."""
    return np.array([[height, surface, weight, 0, cell_of(x) * SIDE + cell_of(z)]], np.float32)
