"""What is built in: runs of like colour, the depths that the camera's geometry suggests, and interpolation.

A run is a stretch of one column, or of one row, in which no pixel differs sharply from the one before.
"""

import math

import numpy as np

from episodic_aif.agents.navigator.perception.sight import RESOLUTION
from episodic_aif.arena.engine.compiling import cached

compiled = cached(fastmath=True, error_model="numpy")

EDGE = 12  # of 255: neighbours that differ by more in some channel are in different runs
EYE, FENCE_ABOVE_EYE = 0.5, 5.4
HORIZON, LAST = RESOLUTION // 2, RESOLUTION - 1
TOP, FOOT, LEFT, RIGHT, HIGHEST, LOWEST, STEP_DOWN, STEP_RIGHT = range(8)
GUESSES, CUES = 6, 28
PATCH, PATCHES = 6, RESOLUTION // 6
PATCH_INPUTS = 10 * PATCH + CUES

# Tables by half pixels, since logarithms would cost more than all else here.
_HALVES = np.arange(2 * RESOLUTION + 1) / 2
_LOG = np.log(np.maximum(_HALVES, 0.4)).astype(np.float32)
_BELOW_HORIZON = (np.arcsinh(_HALVES - HORIZON) / 2).astype(np.float32)
_SHARPNESS = (np.log1p(np.arange(256) / 2) / 2).astype(np.float32)
_KEY_ROW, _KEY_COLUMN = (np.isin(np.arange(RESOLUTION), [*range(0, LAST, step), LAST]) for step in (4, PATCH))


@compiled
def _steps(before: np.ndarray, after: np.ndarray, steps: np.ndarray) -> None:
    """The largest difference in any channel: uint8 [3 K] twice -> [K]."""
    for k in range(len(steps)):
        largest = 0
        for at in (3 * k, 3 * k + 1, 3 * k + 2):
            largest = max(largest, max(before[at], after[at]) - min(before[at], after[at]))
        steps[k] = largest


@compiled
def find_runs(frames: np.ndarray) -> np.ndarray:
    """uint8 [N, H, W, 3] -> uint8 [N, 8, H, W].

    For each pixel: the ends of its two runs; the highest top and the lowest foot along its row's run, which
    roughly bound its patch of colour; and how sharply it differs from the pixels above and to the left.
    """
    found = np.zeros((len(frames), 8, RESOLUTION, RESOLUTION), np.uint8)
    for n in range(len(frames)):
        colours, runs = frames[n].ravel(), found[n]
        top, foot, down, right = runs[TOP], runs[FOOT], runs[STEP_DOWN], runs[STEP_RIGHT]
        _steps(colours, colours[3 * RESOLUTION :], down.ravel()[RESOLUTION:])
        _steps(colours, colours[3:], right.ravel()[1:])
        right[:, 0], foot[LAST] = 0, LAST
        for row in range(1, RESOLUTION):
            for column in range(RESOLUTION):
                top[row, column] = max(top[row - 1, column], row * (down[row, column] > EDGE))
        for row in range(LAST, 0, -1):
            for column in range(RESOLUTION):
                foot[row - 1, column] = min(foot[row, column], row - 1 + LAST * (down[row, column] <= EDGE))
        for row in range(RESOLUTION):
            start, highest, lowest = 0, LAST, 0
            for column in range(RESOLUTION):
                highest, lowest = min(highest, top[row, column]), max(lowest, foot[row, column])
                if column == LAST or right[row, column + 1] > EDGE:
                    ends = (LEFT, start), (RIGHT, column), (HIGHEST, highest), (LOWEST, lowest)
                    for field, value in ends:
                        runs[field, row, start : column + 1] = value
                    start, highest, lowest = column + 1, LAST, 0
    return found


@compiled
def cues_at(frames: np.ndarray, runs: np.ndarray, focal: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """float32 [P, CUES] for int [P, 3] of frame, row and column. First come the guesses (eq. 1)."""
    cues = np.empty((len(pixels), CUES), np.float32)
    log_focal = np.log(focal)
    for p in range(len(pixels)):
        n, row, column = pixels[p, 0], pixels[p, 1], pixels[p, 2]
        ends = runs[n, :, row, column]
        top, left, highest = np.int64(ends[TOP]), np.int64(ends[LEFT]), np.int64(ends[HIGHEST])
        foot, right, lowest = ends[FOOT] + 1, ends[RIGHT] + 1, ends[LOWEST] + 1
        next_foot = runs[n, FOOT, min(foot, LAST), column] + 1
        for k, half_rows in enumerate((2 * row + 1, 2 * foot, 2 * lowest, 2 * next_foot)):
            cues[p, k] = log_focal[n] + math.log(EYE) - _LOG[max(half_rows - RESOLUTION, 0)]
        cues[p, 4] = log_focal[n] + math.log(FENCE_ABOVE_EYE) - _LOG[2 * max(HORIZON - top, 4)]  # type: ignore[operator]
        cues[p, 5] = log_focal[n] - _LOG[2 * (lowest - highest)]
        for k, half_rows in enumerate((2 * row + 1, 2 * top, 2 * foot, 2 * highest, 2 * lowest)):
            cues[p, 6 + k] = _BELOW_HORIZON[half_rows]
        cues[p, 11], cues[p, 12] = _LOG[2 * (foot - top)] - 2, _LOG[2 * (right - left)] - 2
        cues[p, 13] = (2 * row + 1 - top - foot) / (foot - top)
        cues[p, 14] = abs(2 * column + 1 - left - right) / (right - left)
        cues[p, 15], cues[p, 16] = (HORIZON - row) / focal[n], abs(column - HORIZON) / focal[n]
        cues[p, 17], cues[p, 18] = 3 * (log_focal[n] - 4), foot == RESOLUTION
        for k, line in enumerate((row, min(foot, LAST), max(top - 1, 0))):
            for channel in range(3):
                cues[p, 19 + 3 * k + channel] = frames[n, line, column, channel] / 48 - 2.5  # type: ignore[index]
    return cues


@compiled
def cut_patches(frames: np.ndarray, runs: np.ndarray, focal: np.ndarray) -> np.ndarray:
    """float32 [N * columns * rows, PATCH_INPUTS]: colours and edges of two columns, and cues."""
    patches = np.empty((len(frames) * PATCHES**2, PATCH_INPUTS), np.float32)
    middles = np.empty((len(patches), 3), np.int64)
    for p in range(len(patches)):
        n, top, left = p // PATCHES**2, PATCH * (p % PATCHES), PATCH * (p // PATCHES % PATCHES)
        middles[p, 0], middles[p, 1], middles[p, 2] = n, top + PATCH // 2, left + PATCH // 2
        for k in range(2 * PATCH):
            row, column = top + k // 2, left + 1 + 3 * (k % 2)
            for channel in range(3):
                patches[p, 5 * k + channel] = frames[n, row, column, channel] / np.float32(96) - 1.25
            sideways = runs[n, STEP_RIGHT, row]
            sharpest = max(sideways[column - 1], sideways[column], sideways[column + 1])
            patches[p, 5 * k + 3] = _SHARPNESS[sharpest]
            patches[p, 5 * k + 4] = _SHARPNESS[runs[n, STEP_DOWN, row, column]]
    cues = cues_at(frames, runs, focal, middles)
    for p in range(len(patches)):
        for k in range(CUES):
            patches[p, 10 * PATCH + k] = cues[p, k]
    return patches


@compiled
def key_pixels(runs: np.ndarray) -> np.ndarray:
    """int [P, 3]: a lattice and the ends of runs. Any other pixel lies between two keys of its own colour."""
    keys, count = np.empty((runs.size // 8, 3), np.int64), 0
    for n in range(len(runs)):
        for row in range(RESOLUTION):
            for column in range(RESOLUTION):
                if _KEY_COLUMN[column]:
                    ends = (runs[n, TOP, row, column] == row) | (runs[n, FOOT, row, column] == row)
                    wanted = _KEY_ROW[row] | ends
                else:
                    wanted = (runs[n, LEFT, row, column] == column) | (runs[n, RIGHT, row, column] == column)
                if wanted:
                    keys[count, 0], keys[count, 1], keys[count, 2] = n, row, column
                    count += 1
    return keys[:count]


@compiled
def _fill_line(source: np.ndarray, nearness: np.ndarray, surface: np.ndarray) -> None:
    before = 0
    for after in range(1, RESOLUTION):
        if source[after] < 0:
            continue
        gap, alike = after - before, surface[source[before]] == surface[source[after]]
        slope = (nearness[after] - nearness[before]) / np.float32(gap) if alike else np.float32(0)
        for at in range(before + 1, after):
            nearer = after if 2 * (at - before) > gap else before
            source[at], nearness[at] = source[nearer], nearness[nearer] + slope * np.float32(at - nearer)
        before = after


@compiled
def interpolate(keys: np.ndarray, surface: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From [P] at the keys to [N, H, W]: the key that speaks for each pixel, and the pixel's depth.

    Inverse depth is linear between keys on one kind of surface, which is exact for a plane.
    """
    source = np.full((keys[-1, 0] + 1, RESOLUTION, RESOLUTION), -1)
    nearness = np.empty(source.shape, np.float32)
    for p in range(len(keys)):
        at = keys[p, 0], keys[p, 1], keys[p, 2]
        source[at], nearness[at] = p, 1 / depth[p]
    for n in range(len(source)):
        for column in range(RESOLUTION):
            if _KEY_COLUMN[column]:
                _fill_line(source[n, :, column], nearness[n, :, column], surface)
        for row in range(RESOLUTION):
            _fill_line(source[n, row], nearness[n, row], surface)
    return source, np.float32(1) / nearness


@compiled
def without_fragments(food: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """A run shows one thing. So food [N, H, W] that fills less than half of either of its runs is none."""
    kept = np.zeros_like(food)
    for n in range(len(food)):
        for row in range(RESOLUTION):
            for column in range(RESOLUTION):
                colour = food[n, row, column]
                if colour:
                    down = food[n, runs[n, TOP, row, column] : runs[n, FOOT, row, column] + 1, column]
                    across = food[n, row, runs[n, LEFT, row, column] : runs[n, RIGHT, row, column] + 1]
                    if _mostly(down, colour) and _mostly(across, colour):
                        kept[n, row, column] = colour
    return kept


@compiled
def _mostly(run: np.ndarray, colour: int) -> bool:
    count = 0
    for each in run:
        count += each == colour
    return 2 * count >= len(run)
