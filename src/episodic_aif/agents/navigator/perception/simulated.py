"""The simulator's sight, with errors like the network's. It is far quicker, so the choice trains on it.

Each column of a frame is read upwards, as runs that show one surface. A run's log depth is off by its spread
times a noise that varies smoothly with depth, across the frame and over time.
"""

import math

import numpy as np

from episodic_aif.agents.navigator.perception import sight
from episodic_aif.agents.navigator.perception.pixels import EYE, LAST
from episodic_aif.agents.navigator.perception.sight import FOOD_OF, RESOLUTION, SURFACE_OF, Sight, Surface
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.engine.compiling import cached
from episodic_aif.arena.engine.vectors import compiled, inlined

SKY, FENCE, FLOOR, TOP, FACE, SLOPE, GLASS, PUSHABLE, DEATH, HEAT, SPHERE = map(int, Surface)
RED, PIXELS, SMALLEST_SPREAD = int(sight.Food.RED), RESOLUTION**2, 0.01
CHUNK = 8  # frames at a time, so that the truth stays in the processor's cache

# For each Surface, rounded from the released network's errors along walks in the competition's design tasks.
# Spreads: where it is close and its foot shows; where it is far; and where its foot is hidden.
# Then the share of the time for which it is taken for another surface, and which.
CLOSE, DISTANT, HIDDEN, MISTAKEN, TAKEN_FOR = range(5)
ERRORS = np.array(
    [
        (0.01, 0.01, 0.01, 0.00, SKY),
        (0.07, 0.09, 0.14, 0.00, FENCE),
        (0.01, 0.02, 0.01, 0.00, FLOOR),
        (0.02, 0.22, 0.40, 0.00, TOP),
        (0.06, 0.22, 0.44, 0.00, FACE),
        (0.30, 0.40, 0.46, 0.25, FACE),  # a slope
        (0.45, 0.45, 0.50, 0.00, GLASS),
        (0.05, 0.16, 0.28, 0.15, FACE),  # a block or stick
        (0.01, 0.15, 0.18, 0.30, SPHERE),  # a death zone, for a red sphere, and only when far
        (0.01, 0.08, 0.10, 0.00, HEAT),
        (0.12, 0.24, 0.30, 0.00, SPHERE),
    ]
)
FAR = 0.25  # depth over focal length from which a thing is far: its foot is two pixels below the horizon
FOOT_GAP = 1.3  # a foot shows if the ground beneath is within this ratio of depths, or more when far
TOO_NEAR, PULL = 1.0, 0.8  # what is nearer fills the frame, and its log depth is drawn this far towards 0
HEIGHT_SPREAD_ON_FLOOR, HEIGHT_SPREAD_RAISED, HEIGHT_SPREAD_BLIND = 0.01, 0.16, 0.5
USUAL_HEIGHT = 0.8  # with no ground in view it is blind to the eye's height, and its guess is drawn to this
FAR_FOOD_OVERLOOKED, COVERED_FOOD_OVERLOOKED = 0.02, 0.2  # covered by glass or a zone
SEVERITY = (0.2, 1.3)  # each episode multiplies all errors by a number in this range
PERSISTENCE = 0.9  # the correlation of the noise from one glance to the next

# The noise of each surface: knots by log depth, knots across the frame, and one that decides on mistakes.
DEPTH_KNOTS, COLUMN_KNOTS = 6, 8
DOUBT = DEPTH_KNOTS + COLUMN_KNOTS
BY_DEPTH, BY_COLUMN, BY_PIXEL = 1.0, 0.5, 0.15
# A greater ratio of neighbouring depths starts a new run.
STEP_IN_FACE, STEP_IN_GROUND = np.float32(1.2), np.float32(4)
UPWARD = np.float32(0.01)  # a normal that points up by less is an upright face's


@inlined
def _heavy_tailed(normal: float) -> float:
    """Still of unit variance, but mostly small and now and then large, as the network's errors are."""
    return normal * (1 + abs(normal)) / 2.68


@inlined
def _noise_at(noise: np.ndarray, surface: int, log_depth: float, column: int, jitter: float) -> float:
    deep = min(max(log_depth + 1, 0.0), DEPTH_KNOTS - 1.001)
    across = DEPTH_KNOTS + column * (COLUMN_KNOTS - 1) / RESOLUTION
    total = BY_PIXEL * jitter
    for place, weight in ((deep, BY_DEPTH), (across, BY_COLUMN)):
        knot = int(place)
        before, after = noise[surface, knot], noise[surface, knot + 1]
        total += weight * (before + (place - knot) * (after - before))
    return _heavy_tailed(total)


@inlined
def _is_level(surface: int) -> bool:
    return surface in (FLOOR, TOP, DEATH, HEAT)


@inlined
def _doubted(noise: np.ndarray, surface: int, share: float) -> bool:
    """True for about that share of the time, in spells. The logistic curve stands in for the normal's."""
    return share > 0 and share * (1 + math.exp(1.7 * noise[surface, DOUBT])) > 1


@compiled
def _find_starts(truth: tuple, nearest: np.ndarray, starts: np.ndarray) -> None:
    """For each of H * W pixels: the depth of the first thing, and whether a run starts there."""
    solid_depth, solid_kind, up, clear_depth, clear_kind, clear_up = truth
    for at in range(PIXELS):
        nearest[at] = min(min(solid_depth[at], clear_depth[at]), np.float32(sight.FARTHEST))
    for at in range(PIXELS - RESOLUTION):
        below = at + RESOLUTION
        step = STEP_IN_GROUND if max(up[at], clear_up[at]) > UPWARD else STEP_IN_FACE
        starts[at] = (
            (solid_kind[at] != solid_kind[below])
            | (clear_kind[at] != clear_kind[below])
            | ((up[at] > UPWARD) != (up[below] > UPWARD))
            | (max(nearest[at], nearest[below]) > step * min(nearest[at], nearest[below]))
        )
    for at in range(PIXELS - RESOLUTION, PIXELS):
        starts[at] = True


@inlined
def _misjudge(surface: int, depth: float, footed: bool, column: int, frame: tuple) -> tuple[float, float]:
    """The ratio of a run's believed depth to its true one, and its spread."""
    far, severity, height_error, height_spread, noise, jitter = frame
    log_depth = math.log(max(np.float32(depth), np.float32(0.01)))
    close, distant = ERRORS[surface, CLOSE], ERRORS[surface, DISTANT]
    usual = close + min(depth / far, 1.0) * (distant - close) if footed else ERRORS[surface, HIDDEN]
    spread = severity * usual
    error = spread * _noise_at(noise, surface, log_depth, column, jitter[column])
    if surface != FENCE and footed:  # its depth comes from the ground, and so from the eye's height
        error, spread = error + height_error, math.sqrt(spread**2 + height_spread**2)
    elif surface != FENCE and depth < TOO_NEAR:
        error -= severity * PULL * log_depth
    return math.exp(np.float32(error)), max(spread, SMALLEST_SPREAD)


@compiled
def _start_runs(row: int, columns: np.ndarray, truth: tuple, frame: tuple, room: tuple, into: tuple) -> None:
    """Answer for the pixels of a row at which runs start. For now, a depth is a ratio to the true one."""
    solid_depth, solid_kind, up, clear_depth, clear_kind, _ = truth
    far, severity, _, _, noise, _ = frame
    nearest, _, _, shown, of_food = room
    surfaces, depths, spreads, foods, _, _ = into
    for column in columns:
        at = row * RESOLUTION + column
        kind, depth, covered = solid_kind[at], nearest[at], clear_depth[at] < solid_depth[at]
        surface = int(SURFACE_OF[kind] if up[at] > UPWARD else sight.UPRIGHT_SURFACE_OF[kind])
        surface = int(SURFACE_OF[clear_kind[at]]) if covered else surface
        footed = _is_level(surface if row == LAST else shown[column])
        if row < LAST:
            footed &= depth < nearest[at + RESOLUTION] * (FOOT_GAP + 2 * depth / far)
        shown[column] = surfaces[at] = surface
        depths[at], spreads[at], foods[at] = 1, SMALLEST_SPREAD, 0
        if surface == SKY:
            continue
        depths[at], spreads[at] = _misjudge(surface, depth, footed, column, frame)
        of_food[0, column], of_food[1, column] = depths[at], spreads[at]
        mistakable = surface != DEATH or depth > far
        if mistakable and _doubted(noise, surface, severity * ERRORS[surface, MISTAKEN]):
            surfaces[at], foods[at] = ERRORS[surface, TAKEN_FOR], RED * (surface == DEATH)
        overlooked = COVERED_FOOD_OVERLOOKED if covered else FAR_FOOD_OVERLOOKED * (depth > far)
        if FOOD_OF[kind] and not _doubted(noise, SPHERE, severity * overlooked):
            foods[at] = FOOD_OF[kind]
            if covered:
                ratio, spread = _misjudge(SPHERE, solid_depth[at], footed, column, frame)
                of_food[0, column], of_food[1, column] = ratio, spread


@compiled
def _see(truth: tuple, frame: tuple, room: tuple, into: tuple) -> None:
    """One frame, with its images flattened. Where no run starts, a pixel takes after the one beneath it."""
    solid_depth, solid_kind = truth[:2]
    nearest, starts, columns, _, of_food = room
    surfaces, depths, spreads, foods, food_depths, food_spreads = into
    _find_starts(truth, nearest, starts)
    for row in range(LAST, -1, -1):
        line = row * RESOLUTION
        if row < LAST:
            _copy_up(depths, line)
            _copy_up(spreads, line)
            _copy_up(surfaces, line)
            _copy_up(foods, line)
        count = _marked(starts, line, columns)
        if count:
            _start_runs(row, columns[:count], truth, frame, room, into)
        for column in columns[: _marked(foods, line, columns)]:
            at = line + column
            depth = solid_depth[at] if FOOD_OF[solid_kind[at]] else nearest[at]
            food_depths[at], food_spreads[at] = depth * of_food[0, column], of_food[1, column]
    for at in range(PIXELS):
        depths[at] *= nearest[at]


@compiled
def _copy_up(image: np.ndarray, line: int) -> None:
    pair = image[line:]
    for column in range(RESOLUTION):
        pair[column] = pair[column + RESOLUTION]


@compiled
def _marked(image: np.ndarray, line: int, columns: np.ndarray) -> int:
    """How many pixels of a row are not zero. It writes down their columns."""
    row, marks, count = image[line:], np.uint8(0), 0
    for column in range(RESOLUTION):
        marks |= row[column]
    for column in range(RESOLUTION if marks else 0):
        columns[count] = column
        count += row[column] > 0
    return count


@cached(error_model="numpy", nogil=True)
def _see_all(
    truth: tuple,  # each [N, H * W]: the depth, kind and upward normal of the solid, then of the clear thing
    far: float,
    severity: np.ndarray,  # [N]
    noise: np.ndarray,  # [N, surfaces, DOUBT + 1]
    jitter: np.ndarray,  # [N, W]
    height: np.ndarray,  # [2, N]: the true heights, which become the believed ones; and their spreads
    into: tuple,  # each [N, H * W]: surface, depth, spread, food, food depth, food spread
) -> None:
    whole = np.ascontiguousarray  # copies nothing here, but lets the loops be vectorised
    nearest, starts = np.empty(PIXELS, np.float32), np.empty(PIXELS, np.uint8)
    columns, shown = np.empty(RESOLUTION, np.int64), np.empty(RESOLUTION, np.uint8)
    room = nearest, starts, columns, shown, np.empty((2, RESOLUTION))
    for n in range(len(severity)):
        solid = whole(truth[0][n]), whole(truth[1][n]), whole(truth[2][n])
        clear = whole(truth[3][n]), whole(truth[4][n]), whole(truth[5][n])
        ground_in_view = solid[2][-RESOLUTION:].max() > UPWARD
        spread = HEIGHT_SPREAD_RAISED if height[0, n] > 1.1 * EYE else HEIGHT_SPREAD_ON_FLOOR
        spread = severity[n] * (spread if ground_in_view else HEIGHT_SPREAD_BLIND)
        error = spread * _heavy_tailed(noise[n, SKY, DOUBT])
        if not ground_in_view:
            error += severity[n] * PULL * math.log(USUAL_HEIGHT / height[0, n])
        height[0, n], height[1, n] = height[0, n] * math.exp(error), max(spread, SMALLEST_SPREAD)
        images = into[0][n], into[1][n], into[2][n], into[3][n], into[4][n], into[5][n]
        _see(solid + clear, (far, severity[n], error, spread, noise[n], jitter[n]), room, images)


class SimulatedSight:
    """For N arenas, which it expects to be shown at each glance."""

    def __init__(self, count: int, seed: int, severity: tuple[float, float] = SEVERITY) -> None:
        self._seed, self._range, self._glances = seed, severity, 0
        self._severity = np.zeros(count)
        self._noise = np.zeros((count, len(Surface), DOUBT + 1))
        shape = (count, RESOLUTION, RESOLUTION)
        surface, food = np.zeros((2, *shape), np.uint8)
        depth, spread, food_depth, food_spread = np.ones((4, *shape), np.float32)
        self._images: tuple[np.ndarray, ...] = surface, depth, spread, food, food_depth, food_spread

    def see(self, arenas: EmbeddedArenas, position: np.ndarray, first: np.ndarray) -> Sight:
        """`first` [N] marks new episodes. The next call overwrites the images, and confidence is always 1."""
        rng = np.random.default_rng([self._seed, self._glances])
        first = first | (self._glances == 0)
        self._glances += 1
        kept = np.where(first, 0, PERSISTENCE)[:, None, None]
        self._noise = kept * self._noise + np.sqrt(1 - kept**2) * rng.standard_normal(self._noise.shape)
        self._severity = np.where(first, rng.uniform(*self._range, len(first)), self._severity)
        jitter = rng.standard_normal((len(first), RESOLUTION))

        height = np.tile(position[:, 1] + np.float32(0.01), (2, 1))  # the floor is at -0.01
        far = FAR * float(sight.focal_length(arenas.rules.field_of_view))
        for rows in (slice(start, start + CHUNK) for start in range(0, len(first), CHUNK)):
            truth = tuple(each.reshape(-1, PIXELS) for layer in arenas.truth(rows) for each in layer)
            images = tuple(each[rows].reshape(-1, PIXELS) for each in self._images)
            errors = self._severity[rows], self._noise[rows], jitter[rows]
            _see_all(truth, far, *errors, height[:, rows], images)
        surface, *others = self._images
        return Sight(surface, np.broadcast_to(np.float32(1), surface.shape), *others, *height)
