"""The spheres in one frame: each patch of food colour, as measures with their errors."""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, real, record
from episodic_aif.agents.navigator.belief.surfaces import FENCE
from episodic_aif.agents.navigator.perception.sight import RESOLUTION

BEARING, ELEVATION, GIRTH, DEPTH = range(4)  # the last two are logarithms
MEASURES = 4
MOST_SIGHTINGS = 48
LAST = RESOLUTION - 1

SAME_PATCH = 1.8  # the ratio of depths between neighbouring pixels
ROUND_PIXELS, ROUND_SHARE = 1.1, 0.15  # how far a round patch's width and height may differ
SQUARE_FILL, SQUARE_PIXELS = 0.92, 6  # a patch this wide and tall that fills its box is a wall of that colour
FLAT_FOOT = 0.6  # of its width: such a patch is half hidden
EDGE_ERROR, OUTLINE_ERROR = 0.45, 0.025  # pixels, and a share of its width
LEAST_EDGE_ERROR = 0.12  # for a round one, whose pixels average out
SIZE_ERROR = 0.02  # of a girth and of a depth, at best
PART_DEPTH_ERROR = 0.1  # more, for one that is partly hidden
DEPTH_SPREADS = 1.5  # perception's spread is widened, since neighbouring frames err alike
SMALLEST_RADIUS = 0.12
SUREST_ODDS, CLIPPED_ODDS, GLIMPSE_ODDS, SQUARE_ODDS = 30.0, 6.0, 1.5, 0.2  # that it is no mirage

SIGHTING = record(
    measure=(float, MEASURES),
    error=(float, MEASURES),
    colour=int,  # a Food
    whole=bool,  # its outline is round, and all in view
    aloft=bool,  # nothing holds it up
    odds=float,
    explained=bool,  # by a sphere that is believed in
)
PATCH = record(
    taken=(np.uint8, RESOLUTION**2),
    stack=(np.int16, RESOLUTION**2),
    top=int,
    bottom=int,
    first=int,
    last=int,
    foot=int,  # pixels in its lowest row
    area=int,
    row=int,  # summed over its pixels, as are the rest
    column=int,
    depth=float,
    spread=float,
)


@inlined
def _flood(patch: Record, start: int, food: np.ndarray, depth: np.ndarray, spread: np.ndarray) -> None:
    """Gather the pixels [H, W] that join this one."""
    colour = food[start // RESOLUTION, start % RESOLUTION]
    patch.top = patch.first = RESOLUTION
    patch.bottom = patch.last = -1
    patch.area = patch.foot = patch.row = patch.column = 0
    patch.depth = patch.spread = 0
    patch.stack[0], patch.taken[start] = start, True
    waiting = 1
    while waiting:
        waiting -= 1
        row, column = divmod(patch.stack[waiting], RESOLUTION)
        here = depth[row, column]
        patch.foot = 1 if row > patch.bottom else patch.foot + (row == patch.bottom)
        patch.top, patch.bottom = min(patch.top, row), max(patch.bottom, row)
        patch.first, patch.last = min(patch.first, column), max(patch.last, column)
        patch.area += 1
        patch.row += row
        patch.column += column
        patch.depth += here
        patch.spread += spread[row, column]
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            pixel = r * RESOLUTION + c
            alike = 0 <= r <= LAST and 0 <= c <= LAST and food[r, c] == colour and not patch.taken[pixel]
            if alike and here < depth[r, c] * SAME_PATCH and depth[r, c] < here * SAME_PATCH:
                patch.stack[waiting], patch.taken[pixel] = pixel, True
                waiting += 1


@inlined
def _measure(sighting: Record, patch: Record, surface: np.ndarray, focal: float) -> None:
    left = math.atan((patch.first - RESOLUTION / 2) / focal)
    right = math.atan((patch.last + 1 - RESOLUTION / 2) / focal)
    bearing = (left + right) / 2
    wide = (right - left) * focal / math.cos(bearing)
    tall = real(patch.bottom + 1 - patch.top)
    cut_aside = patch.first == 0 or patch.last == LAST
    cut_above = patch.top == 0 or patch.bottom == LAST
    width = patch.last + 1 - patch.first
    square = min(width, tall) >= SQUARE_PIXELS and patch.area > SQUARE_FILL * width * tall and not cut_above
    whole = not (cut_aside or cut_above or square) and abs(wide - tall) < ROUND_PIXELS + ROUND_SHARE * wide
    if whole:
        across = 2 * math.sqrt(patch.area / math.pi * math.cos(bearing))
    else:  # with a flat foot it is half hidden, and without one it is several in a row
        across = max(wide, tall) if patch.foot > FLAT_FOOT * wide or cut_above or tall > wide else tall
    slip = 0 if whole else abs(wide - tall) / 2 + across * (cut_aside or cut_above) / 4  # pixels
    if cut_aside and wide < tall:  # the rest of it lies outside the frame
        bearing += math.copysign((tall - wide) / 2 / focal, bearing)
    middle = patch.top + (tall if whole else across) / 2
    if patch.top == 0 and patch.bottom < LAST:
        middle = patch.bottom + 1 - across / 2
    if whole:  # its pixels' mean places it to a fraction of one
        middle = patch.row / patch.area + 1 / 2
        offset = patch.column / patch.area + 1 / 2 - RESOLUTION / 2
        bearing = math.atan(offset / focal / (1 + (across / 2 / focal) ** 2))

    below = patch.bottom + 2
    sighting.whole = whole
    sighting.aloft = whole and below <= LAST and surface[below, (patch.first + patch.last) // 2] <= FENCE
    edge = EDGE_ERROR / math.sqrt(max(across, 1)) + LEAST_EDGE_ERROR if whole else EDGE_ERROR
    blur = edge + OUTLINE_ERROR * across
    sighting.measure[BEARING] = bearing
    sighting.error[BEARING] = (blur + slip) / focal
    sighting.measure[ELEVATION] = math.atan((RESOLUTION / 2 - middle) / focal * math.cos(bearing))
    sighting.error[ELEVATION] = (blur + slip / 2) / focal
    sighting.measure[GIRTH] = math.log(math.atan(across / 2 / focal * math.cos(bearing)))
    sighting.error[GIRTH] = SIZE_ERROR + (edge + slip) / across
    sighting.measure[DEPTH] = math.log(patch.depth / patch.area)
    sighting.error[DEPTH] = SIZE_ERROR + DEPTH_SPREADS * patch.spread / patch.area
    sighting.error[DEPTH] += PART_DEPTH_ERROR * (not whole)
    clipped = cut_aside and not cut_above and tall > wide - 1  # as a round one is by the frame's edge
    if whole:
        sighting.odds = min(2 + patch.area, SUREST_ODDS)
    elif square:
        sighting.odds = SQUARE_ODDS
    else:
        sighting.odds = min((2 + patch.area) / 4, CLIPPED_ODDS if clipped else GLIMPSE_ODDS)


@compiled
def find_sightings(sightings: np.ndarray, patch: Record, pixels: tuple, focal: float) -> int:
    """Pixels [H, W] -> how many of `sightings` were filled in."""
    food, depth, spread, surface = pixels
    patch.taken[:] = False
    count = 0
    for row in range(RESOLUTION):
        shown = 0
        for column in range(RESOLUTION):
            shown |= food[row, column]
        for column in range(RESOLUTION if shown else 0):
            pixel = row * RESOLUTION + column
            if food[row, column] and not patch.taken[pixel] and count < len(sightings):
                sighting = sightings[count]
                _flood(patch, pixel, food, depth, spread)
                _measure(sighting, patch, surface, focal)
                sighting.colour, sighting.explained = food[row, column], False
                count += math.exp(sighting.measure[GIRTH] + sighting.measure[DEPTH]) > SMALLEST_RADIUS
    return count
