"""Eq. N2: the claims that a frame and the body make about the cells of the map. Each gets one at most."""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.body import LEVEL, RADIUS, TINY
from episodic_aif.agents.navigator.belief.columns import FACE_WEIGHT, FARTHEST, PASSING_WEIGHTS, bin_of
from episodic_aif.agents.navigator.belief.grid import CELL, CELLS, cell_at, cell_of, index_of
from episodic_aif.agents.navigator.belief.kernels import (
    Record,
    compiled,
    inlined,
    real,
    record,
    unsigned,
    whole,
)
from episodic_aif.agents.navigator.belief.place import (
    FELT,
    HIGH,
    PERHAPS_HIDDEN,
    RETRACTION,
    SAME_HEIGHT,
    SEARCHED_BELOW,
    Claim,
    closeness,
    note_change,
    revise,
)
from episodic_aif.agents.navigator.belief.square import HALF, RAYS, outside
from episodic_aif.agents.navigator.belief.surfaces import (
    FACE,
    FENCE,
    FLOOR,
    GLASS,
    HEAT,
    PUSHABLE,
    SLOPE,
    TOP,
    is_face,
)
from episodic_aif.agents.navigator.perception.sight import RESOLUTION

STRIDE = 2  # pixels from one column that is read to the next
COLUMNS = RESOLUTION // STRIDE
MARGIN = 2.5  # units beyond the fence that are still mapped
NEAR_FENCE = 7.0  # units within which the fence enters the map: further off, the square serves better
SAME_WALL, SAME_EVEN_WALL = 0.15, 0.7  # of a face's depth: how far off the next column's may be
EVEN = 2.5  # along one wall, 1 / depth changes from column to column by at most this factor
INTO_THE_FACE = 0.05  # units
UNDERFOOT = 8.0  # the weight of what it stands on
UNYIELDING = 0.5  # a thing that has stopped it in this share of the last few steps is not going to move
JOINED_ERROR = 4.0  # a wall drawn across this gap in depth may be one unit out
SURE_FACE = 3.0  # the least weight of a face whose cell counts as searched
SURE_DEPTH = 0.5  # units of error in a wall's depth, below which the ground before it is plainly in view
BETTER = 1.5  # times the weight of a face in the map
MISPLACED = 45.0  # the most squared distance, times its weight, by which such a face may have been out
STANDS_OUT = 0.06  # radians of height, for a landmark
TALL = 0.8  # units: a lower wall does not show against the horizon
BEHIND_GLASS = 2  # an index into OVERLOOKED: food shows through glass, unless more stands behind it

# In each column: the first tall wall or the fence, and a landmark that rises behind that wall.
FIRST, LANDMARK = range(2)
OUTLINE = record(
    depth=(np.float32, (2, COLUMNS)),  # 0 if there is none
    error=(np.float32, (2, COLUMNS)),
    middle=(np.float32, (2, COLUMNS)),  # the height of what shows of it
    at_fence=(np.uint8, (2, COLUMNS)),
)
CLAIMED = record(frame=np.uint8, by=(np.uint8, CELLS))  # the frame that last claimed each cell


@inlined
def column_offset(column: float) -> float:
    """Pixels to the right of the middle."""
    return column * STRIDE + 1 / 2 - RESOLUTION / 2


@inlined
def _beside(columns: np.ndarray, k: int, surface: int, depth: float) -> float:
    """The depth of the face in column k that is most like this one."""
    nearest = 1 / TINY
    for face in range(columns[k].faces if 0 <= k < COLUMNS else 0):
        other = columns[k].face_depth[face]
        if columns[k].face_surface[face] == surface and abs(other - depth) < abs(nearest - depth):
            nearest = other
    return nearest


@compiled
def claim_faces(
    place: Record, changes: np.ndarray, claimed: Record, body: Record, square: Record, columns: np.ndarray
) -> float:
    """Returns their surprise. Faces go first, since they outrank the ground at their feet."""
    claimed.frame += 1
    if claimed.frame == 0:
        claimed.frame = 1
        claimed.by[:] = 0
    sine, cosine = math.sin(body.yaw), math.cos(body.yaw)
    surprise = real(0)
    for k in range(COLUMNS):
        column = columns[k]
        for face in range(column.faces):
            surface, near = column.face_surface[face], column.face_depth[face]
            if near > (NEAR_FENCE if surface == FENCE else FARTHEST):
                continue
            # A wall seen edge-on must have no gaps, so it is drawn back to the column before.
            before, after = _beside(columns, k - 1, surface, near), _beside(columns, k + 1, surface, near)
            even = 1 / EVEN < (1 / before - 1 / near) / (1 / near - 1 / after + TINY) < EVEN
            joined = abs(before - near) < RADIUS + (SAME_EVEN_WALL if even else SAME_WALL) * near
            far = before if joined else near
            weight = 1 / (1 / column.face_weight[face] + ((far - near) / JOINED_ERROR) ** 2 / FACE_WEIGHT)
            looked = closeness(near) * (weight > SURE_FACE)
            claim = Claim(surface, column.face_top[face], weight, column.face_foot[face], looked)
            points = 2 + int((abs(far - near) + STRIDE * near / body.focal) / (CELL / 2))
            for point in range(points):
                share = point / points
                ahead = 1 / ((1 - share) / near + share / far) + INTO_THE_FACE
                aside = column_offset(k - share * (1 if joined else 1 / STRIDE)) / body.focal * ahead
                x, z = body.x + ahead * sine + aside * cosine, body.z + ahead * cosine - aside * sine
                cell = cell_of(x, z)
                if claimed.by[cell] != claimed.frame and outside(square, x, z) < MARGIN:
                    claimed.by[cell] = claimed.frame
                    surprise += revise(place, changes, cell, claim, ahead)
    return surprise


@inlined
def _clip(low: float, high: float, along_z: float, room: float) -> tuple[float, float]:
    """The part of a span of z in which `along_z` z <= `room`."""
    limit = room / (along_z + math.copysign(TINY, along_z))
    return (low, min(high, limit)) if math.copysign(1, along_z) > 0 else (max(low, limit), high)


@inlined
def _how_closely(column: Record, depth: float) -> int:
    """As an index into OVERLOOKED. Ground just before a distant wall may really be behind it."""
    for face in range(column.faces):
        error = column.face_depth[face] * column.face_error[face]
        hides = column.face_surface[face] != FENCE and column.face_top[face] > TALL
        if hides and error > SURE_DEPTH and 0 < column.face_depth[face] - depth < error * len(PERHAPS_HIDDEN):
            return 1 + int((column.face_depth[face] - depth) / error)
    return closeness(depth)


@inlined
def _explains_away(column: Record, depth: float, place: Record, cell: int) -> bool:
    """Whether a face in the map is likely to be one that is now seen better, and nearer."""
    weight = place.weight[cell]
    for face in range(column.faces):
        behind = depth - column.face_depth[face]
        better = column.face_weight[face] > BETTER * weight and column.face_surface[face] != GLASS
        alike = abs(column.face_top[face] - place.height[cell]) < SAME_HEIGHT + place.height[cell] / 2
        if better and alike and behind > CELL and behind * behind * weight < MISPLACED:
            return True
    return False


@compiled
def claim_ground(
    place: Record, changes: np.ndarray, claimed: Record, body: Record, square: Record, columns: np.ndarray
) -> float:
    """Each cell in view takes the claim of its column and depth. Returns their surprise."""
    sine, cosine = math.sin(body.yaw), math.cos(body.yaw)
    spread = RESOLUTION / 2 / body.focal
    surprise = real(0)
    for i in range(index_of(body.x - FARTHEST), index_of(body.x + FARTHEST)):
        x = i * CELL - body.x
        low, high = _clip(-FARTHEST, FARTHEST, -sine - spread * cosine, x * (spread * sine - cosine))
        low, high = _clip(low, high, sine - spread * cosine, x * (spread * sine + cosine))
        for axis in range(2):
            by_x, by_z = (square.cosine, -square.sine) if axis else (square.sine, square.cosine)
            offset = i * CELL * by_x + body.z * by_z - square.centre[axis]
            room = HALF + square.slack[axis] + MARGIN
            low, high = _clip(low, high, by_z, room - offset)
            low, high = _clip(low, high, -by_z, room + offset)
        if low > high:
            continue
        for j in range(index_of(body.z + low), index_of(body.z + high) + 1):
            z = j * CELL - body.z
            ahead, aside = x * sine + z * cosine, x * cosine - z * sine
            cell = cell_at(i, j)
            if ahead >= FARTHEST or abs(aside) >= ahead * spread or claimed.by[cell] == claimed.frame:
                continue
            k = int((aside / ahead * body.focal + RESOLUTION / 2 + 1 / 2) / STRIDE)
            column, at = columns[unsigned(min(k, COLUMNS - 1))], unsigned(bin_of(ahead))
            surface = place.surface[cell]
            if is_face(surface) and _explains_away(column, ahead, place, cell):
                revise(place, changes, cell, RETRACTION, ahead)
                continue
            through_glass = column.faces and column.face_surface[0] == GLASS and column.face_depth[0] < ahead
            if through_glass and place.looked[cell] < BEHIND_GLASS and place.changes < len(changes):
                note_change(place, changes, cell)
                place.looked[cell] = BEHIND_GLASS
            # Most of a view is hidden, or is open floor that has been seen as well before.
            shown, clear = whole(column.surface[at]), real(column.clear[at])
            plain = (surface | shown | FLOOR == FLOOR) & (shown <= surface)
            stale = plain & (clear > place.clear[cell] - SAME_HEIGHT)
            if (column.weight[at] == 0) | (stale & (clear > SEARCHED_BELOW)):
                continue
            looked = _how_closely(column, ahead)
            if not (stale and place.looked[cell] + (looked > 2 * len(PERHAPS_HIDDEN)) >= looked):
                # However vague the ground, a face would have shown.
                would_show = is_face(surface) and clear < place.height[cell] - SAME_HEIGHT
                weight = max(column.weight[at], PASSING_WEIGHTS[at] * would_show)
                claim = Claim(shown, real(column.height[at]), weight, clear, looked)
                surprise += revise(place, changes, cell, claim, ahead)
    return surprise


@compiled
def claim_by_touch(place: Record, changes: np.ndarray, body: Record) -> float:
    """What it stands on, and what it ran into. Returns their surprise."""
    level, cell = body.y - RADIUS, cell_of(body.x, body.z)
    surprise = real(0)
    if body.steps > 1 and abs(body.vy) < LEVEL and place.surface[cell] != SLOPE:
        surface = HEAT if body.burnt else FLOOR if level < SAME_HEIGHT / 4 else TOP
        claim = Claim(surface, level, UNDERFOOT, HIGH, closeness(RADIUS))
        surprise += revise(place, changes, cell, claim, RADIUS)
    for aside in range(-1, 2 if body.bumped else -1):  # a wall is likely to run on to either side
        cell = cell_of(body.bump_x + aside * body.bump_along_x, body.bump_z + aside * body.bump_along_z)
        movable = place.surface[cell] == PUSHABLE and body.mean_bump[0] < UNYIELDING
        height, weight = max(body.y + RADIUS, place.height[cell]), UNDERFOOT if aside else FELT
        claim = Claim(PUSHABLE if movable else FACE, height, weight, level, closeness(RADIUS))
        surprise += revise(place, changes, cell, claim, RADIUS)
        if not movable and (not aside or body.mean_bump[0] >= UNYIELDING):
            place.surface[cell] = place.surface[cell] if place.surface[cell] in (FENCE, GLASS) else FACE
            place.height[cell], place.weight[cell] = max(height, place.height[cell]), FELT
    for i in range(index_of(body.x) - 2, index_of(body.x) + 3):
        for j in range(index_of(body.z) - 2, index_of(body.z) + 3):
            place.visited[cell_at(i, j)] = min(place.visited[cell_at(i, j)] + 1, 255)
    return surprise


@compiled
def note_sightlines(lines: np.ndarray, body: Record, columns: np.ndarray) -> None:
    """How far a few rays of the frame ran, for placing the square if it becomes a memory."""
    for ray in range(RAYS):
        k = (2 * ray + 1) * COLUMNS // (2 * RAYS)
        line, column, bearing = lines[ray], columns[k], math.atan(column_offset(k) / body.focal)
        line.sine, line.cosine = math.sin(body.yaw + bearing), math.cos(body.yaw + bearing)
        line.reach = 0
        for face in range(column.faces):
            reach = column.face_depth[face] / math.cos(bearing)
            at_fence = column.face_surface[face] == FENCE
            if at_fence or reach > line.reach:
                line.reach, line.error, line.at_fence = reach, reach * column.face_error[face], at_fence


@compiled
def note_outline(outline: Record, columns: np.ndarray) -> None:
    for k in range(COLUMNS):
        column = columns[k]
        outline.depth[FIRST, k] = outline.depth[LANDMARK, k] = most = real(0)
        for face in range(column.faces):
            surface, top, foot = column.face_surface[face], column.face_top[face], column.face_foot[face]
            depth, layer = column.face_depth[face], LANDMARK if outline.depth[FIRST, k] else FIRST
            stands_out = surface == FACE and (top - foot) / depth > most
            if top > TALL and surface != PUSHABLE and (layer == FIRST or stands_out):
                outline.depth[layer, k], outline.error[layer, k] = depth, column.face_error[face]
                outline.middle[layer, k], outline.at_fence[layer, k] = (top + foot) / 2, surface == FENCE
                most = STANDS_OUT if layer == FIRST else (top - foot) / depth
