"""The spheres in one frame: each patch of food colour, as measures with their errors."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import kernel
from episodic_aif.agents.navigator.evidence import (
    FENCE,
)
from episodic_aif.agents.navigator.perception.sight import Sight

BEARING, ELEVATION, GIRTH, DEPTH = range(4)  # of a sighting; the last two are logarithms
# Its marks. It is whole if its outline is round and all in view; its odds are those that it is no mirage.
COLOUR, WHOLE, ALOFT, ODDS = range(4)
MOST_SPHERES = 64


def sightings(sight: Sight, focal: float) -> np.ndarray:
    """Pixels [H, W] -> for each patch of one colour: its measures, their errors, and its marks, [B, 3, 4]."""
    found = np.zeros((MOST_SPHERES, 3, 4))
    pixels = sight.food.copy(), sight.surface, sight.food_depth, sight.food_spread
    return found[: _sightings(*pixels, focal, found, np.empty(sight.food.size, int))]


@kernel
def _sightings(
    left: np.ndarray,
    surface: np.ndarray,
    depth: np.ndarray,
    spread: np.ndarray,
    focal: float,
    found: np.ndarray,
    stack: np.ndarray,
) -> int:
    side, count = len(left), 0
    for start in range(side * side):
        colour = left[start // side, start % side]
        if colour == 0 or count == len(found):
            continue
        stack[0], size, area, left[start // side, start % side] = start, 1, 0, 0
        top, bottom, first, last, base, distance, error = side, -1, side, -1, 0, 0.0, 0.0
        while size:
            size -= 1
            row, column = stack[size] // side, stack[size] % side
            base = 1 if row > bottom else base + (row == bottom)
            top, bottom, first, last = min(top, row), max(bottom, row), min(first, column), max(last, column)
            area, error = area + 1, error + spread[row, column]
            distance += math.log(depth[row, column])
            for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                alike = 0 <= r < side and 0 <= c < side and left[r, c] == colour
                if alike and 0.55 < depth[r, c] / depth[row, column] < 1.8:
                    stack[size], size, left[r, c] = r * side + c, size + 1, 0
        low, high = math.atan((first - side / 2) / focal), math.atan((last + 1 - side / 2) / focal)
        bearing = (low + high) / 2
        wide, tall = (high - low) * focal / math.cos(bearing), bottom + 1.0 - top
        cut_aside, cut_above = first == 0 or last == side - 1, top == 0 or bottom == side - 1
        whole = not (cut_aside or cut_above) and abs(wide - tall) < 1.1 + 0.15 * wide
        if whole:
            across = 2 * math.sqrt(area / math.pi * math.cos(bearing))
        else:  # with a flat foot it is half hidden, and without one it is several in a row
            across = max(wide, tall) if base > 0.6 * wide or cut_above or tall > wide else tall
        slip = 0.0 if whole else 0.5 * abs(wide - tall) + 0.25 * across * (cut_aside or cut_above)
        if cut_aside and wide < tall:  # the rest of it lies outside the frame
            bearing += math.copysign((tall - wide) / 2 / focal, bearing)
        middle = top + (tall if whole else across) / 2
        if top == 0 and bottom < side - 1:
            middle = bottom + 1 - across / 2
        measures, errors = found[count, 0], found[count, 1]
        measures[BEARING], errors[BEARING] = bearing, (0.5 + 0.03 * across + slip) / focal
        measures[ELEVATION] = math.atan((side / 2 - middle) / focal * math.cos(bearing))
        errors[ELEVATION] = (0.45 + 0.03 * across + slip / 2) / focal
        measures[GIRTH] = math.log(math.atan(across / 2 / focal * math.cos(bearing)))
        errors[GIRTH] = 0.03 + (0.4 + slip) / across
        measures[DEPTH], errors[DEPTH] = distance / area, 0.03 + 1.5 * error / area + 0.1 * (not whole)
        found[count, 2, COLOUR], found[count, 2, WHOLE] = colour, whole
        clipped = cut_aside and not cut_above and tall > wide - 1  # as a round one is by the frame's edge
        found[count, 2, ODDS] = min(2.0 + area, 30) if whole else min(0.5 + area / 4, 6 if clipped else 1.5)
        beneath = surface[min(bottom + 2, side - 1), (first + last) // 2]
        found[count, 2, ALOFT] = beneath <= FENCE and bottom + 2 < side and whole  # nothing holds it up
        errors[DEPTH] *= 1 + found[count, 2, ALOFT]
        radius = math.exp(measures[GIRTH] + measures[DEPTH])
        count += radius > (0.1 if whole else 0.15)  # no sphere is smaller
    return count
