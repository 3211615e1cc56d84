"""Sky, fence and floor, drawn from measurements of the Unity player's frames.

Pixel (row, column) looks along (rays[column], -rays[row], 1) in the agent's right, up and forward. A colour
is packed as 0xBBGGRR. The loops over columns are in float32 and free of branches, so that they vectorise.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from episodic_aif.arena.engine.records import ARENA_SIZE, FLOOR, Record
from episodic_aif.arena.engine.vectors import compiled, inlined, to_local

F: TypeAlias = np.float32
I: TypeAlias = np.int32  # noqa: E741
FIELD_OF_VIEW = 100.0

SUN = (0.3214, 0.7660, -0.5567)  # towards a light of pitch 50 and yaw -30
# The sky at right angles to the sun, by degrees of elevation. Measured from 10 to 50; extended beyond.
SKY_ELEVATIONS = (0, 5, 10, 14, 19, 25, 32, 40, 50, 90)
SKY_COLOURS = (
    *((180, 205, 214), (172, 200, 218), (154, 185, 213), (141, 171, 205), (125, 155, 193)),
    *((113, 142, 181), (105, 132, 171), (95, 120, 159), (88, 112, 150), (78, 100, 137)),
)
GROUND = (107, 99, 94)  # below the horizon, outside the fence

FENCE, FENCE_BY_X, FENCE_BY_Z = (168.0, 188.8, 206.0), (0.5, 1.0, 2.5), (-3.5, -5.5, -8.5)  # by its normal
PLANK_HEIGHT, PLANK_SETBACK, PLANK_PITCH, PLANK_GAP, GAP_SHADE = 5.9, 0.4, 1.04, 0.16, 0.135
POST_HEIGHT, POST_FROM, POST_TO, CORNER_POST = 7.1, 5.8, 8.0, 19.3  # measured from the middle of a side
RAILS_MIDDLE, RAILS_APART, RAIL_WIDTH, RAIL_SHADE = 2.825, 3.65, 0.14, 0.11  # the two rails' shadows

TILE, JOINT, TILE_TONES = (131, 125, 98), (97, 83, 48), 16
TILE_LENGTH, TILE_WIDTH, JOINT_WIDTH, TILE_CORNER = 1.07, 0.7, 0.018, (29.45, 20.0)

# The rows of `Canvas.columns`: a column's ray on the floor plan, and the fence that it meets.
DX, DZ, DEPTH, TOP, HALF_RAIL, PLANK_COLOUR, RAIL_COLOUR = range(7)


class Canvas(NamedTuple):
    """What one thread draws with."""

    rays: np.ndarray  # float32 [W]
    sky: np.ndarray  # float32 [H, 4, W]: the sky's colour at right angles to the sun, and 1 / ray length^2
    pixels: np.ndarray  # int32 [H, W]
    nearness: np.ndarray  # float32 [H, W]: 1 / depth
    columns: np.ndarray  # float32 [7, W]
    borders: np.ndarray  # float64 [6, 3]: the lines that bound one face on the screen


def new_canvas(resolution: int) -> Canvas:
    rays = ((np.arange(resolution) + 0.5) * 2 / resolution - 1) * math.tan(math.radians(FIELD_OF_VIEW / 2))
    right, up = np.meshgrid(rays, -rays)
    elevation = np.degrees(np.arctan2(up, np.hypot(right, 1)))
    sky = [
        np.where(up < 0, ground, np.interp(elevation, SKY_ELEVATIONS, channel))
        for ground, channel in zip(GROUND, zip(*SKY_COLOURS, strict=True), strict=True)
    ]
    return Canvas(
        rays.astype(F),
        np.stack([*np.add(sky, 0.5), 1 / (1 + right**2 + up**2)], axis=1).astype(F),
        np.zeros((resolution, resolution), np.int32),
        np.zeros((resolution, resolution), F),
        np.zeros((7, resolution), F),
        np.zeros((6, 3)),
    )


@inlined
def pack(red: F, green: F, blue: F) -> np.int32:
    """Each channel is from 0 to under 256, and is rounded down."""
    return np.int32(np.int32(red) | np.int32(green) << 8 | np.int32(blue) << 16)


@inlined
def choose(wanted: np.bool_, colour: np.int32, otherwise: np.int32) -> np.int32:
    """By bits, because a conditional becomes a masked store, which is slow on AMD processors."""
    return np.int32(otherwise ^ ((otherwise ^ colour) & np.int32(-np.int32(wanted))))


@inlined
def _is_post(offset: F) -> np.bool_:
    return ((F(POST_FROM) < abs(offset)) & (abs(offset) < F(POST_TO))) | (abs(offset) > F(CORNER_POST))


@compiled
def _survey_fence(agent: Record, rays: np.ndarray, columns: np.ndarray) -> None:
    half, pixel = F(ARENA_SIZE / 2), rays[1] - rays[0]
    x, z = F(agent.position[0]) - half, F(agent.position[2]) - half
    sine, cosine = F(agent.axes[2, 0]), F(agent.axes[2, 2])
    for column in range(len(rays)):
        dx, dz = sine + rays[column] * cosine, cosine - rays[column] * sine
        per_x, per_z = F(1) / (abs(dx) + F(1e-9)), F(1) / (abs(dz) + F(1e-9))
        to_x, to_z = (half - (x if dx > 0 else -x)) * per_x, (half - (z if dz > 0 else -z)) * per_z
        if to_x < to_z:
            depth, start, sideways, per_unit, facing_x, facing_z = to_x, z, dz, per_x, -np.sign(dx), F(0)
        else:
            depth, start, sideways, per_unit, facing_x, facing_z = to_z, x, dx, per_z, F(0), -np.sign(dz)
        post = _is_post(start + depth * sideways)  # posts are flush with the edge, and planks behind it
        depth += F(0) if post else min(F(PLANK_SETBACK) * per_unit, abs(to_x - to_z) + F(PLANK_SETBACK))
        post |= _is_post(start + depth * sideways)

        # Darken the pixel by the share of it that the nearest gap covers, as a texture filter would.
        width = min(depth * pixel * per_unit, F(PLANK_PITCH))
        planks = (start + depth * sideways) * F(1 / PLANK_PITCH) + F(0.5)
        to_gap = abs(planks - np.floor(planks) - F(0.5)) * F(PLANK_PITCH)
        covered = min(max((width + F(PLANK_GAP)) * F(0.5) - to_gap, F(0)), width, F(PLANK_GAP))
        shade = F(1) if post else F(1) - F(GAP_SHADE) * covered / width
        red = shade * (F(FENCE[0]) + facing_x * F(FENCE_BY_X[0]) + facing_z * F(FENCE_BY_Z[0]))
        green = shade * (F(FENCE[1]) + facing_x * F(FENCE_BY_X[1]) + facing_z * F(FENCE_BY_Z[1]))
        blue = shade * (F(FENCE[2]) + facing_x * F(FENCE_BY_X[2]) + facing_z * F(FENCE_BY_Z[2]))
        width = max(F(RAIL_WIDTH), depth * pixel)
        shade = F(1) if post else F(1) - F(RAIL_SHADE * RAIL_WIDTH) / width

        columns[DX, column], columns[DZ, column], columns[DEPTH, column] = dx, dz, depth
        columns[TOP, column] = F(POST_HEIGHT) if post else F(PLANK_HEIGHT)
        columns[HALF_RAIL, column] = width * F(0.5)
        columns[PLANK_COLOUR, column] = pack(red, green, blue)  # float32 holds 24 bits exactly
        columns[RAIL_COLOUR, column] = pack(red * shade, green * shade, blue * shade)


@inlined
def _draw_sky(canvas: Canvas, row: int, sun_right: F, sun_rest: F) -> None:
    """Rayleigh scattering brightens the sky towards the sun and away from it."""
    rays, sky, pixels = canvas.rays, canvas.sky, canvas.pixels
    for column in range(len(rays)):
        towards = sun_right * rays[column] + sun_rest
        squared = towards * towards * sky[row, 3, column]
        glow = F(1) + squared * (F(0.45) - F(0.08) * squared)
        red, green, blue = sky[row, 0, column], sky[row, 1, column], sky[row, 2, column]
        pixels[row, column] = pack(red * glow, green * glow, min(blue * glow, F(255)))


@inlined
def _draw_floor(canvas: Canvas, row: int, x: F, z: F, depth: F, blur: F) -> None:
    """Staggered tiles of random tone, whose detail fades as `blur`, a pixel's length on the floor, grows."""
    columns, pixels = canvas.columns, canvas.pixels
    contrast = F(1) / (F(1) + blur * blur * F(0.1))
    joint = max(F(JOINT_WIDTH), min(blur, F(TILE_WIDTH)))
    tones, fade = I(F(TILE_TONES) * contrast), F(JOINT_WIDTH) / joint * contrast
    darkest = F(0.5) - F(0.5) * F(tones)
    red, green, blue = F(TILE[0]) + darkest, F(TILE[1]) + darkest, F(TILE[2]) + darkest
    on_tile = pack(red, green, blue)
    on_joint = pack(
        red + fade * F(JOINT[0] - TILE[0]),
        green + fade * F(JOINT[1] - TILE[1]),
        blue + fade * F(JOINT[2] - TILE[2]),
    )
    # Places are counted in tiles, with 16 bits after the point. Each tile starts with its joint.
    per_x, per_z = F(65536 / TILE_LENGTH), F(65536 / TILE_WIDTH)
    x, z = x + joint * F(0.5) - F(TILE_CORNER[0]), z + joint * F(0.5) - F(TILE_CORNER[1])
    joint_x, joint_z, reach = I(joint * per_x), I(joint * per_z), min(depth, F(100))
    for column in range(pixels.shape[1]):
        across = I((z + reach * columns[DZ, column]) * per_z)
        course = I(across >> 16)
        lengthwise = I(I((x + reach * columns[DX, column]) * per_x) + I(course << 15))
        noise = I(I(lengthwise >> 16) * 0x2C1B3C6D + course * 0x297A2D39)
        tone = I(I(I(noise * noise) >> 24 & 255) * tones) >> 8
        in_joint = (I(across & 65535) < joint_z) | (I(lengthwise & 65535) < joint_x)
        colour = I(choose(in_joint, on_joint, on_tile) + tone * 0x010101)
        pixels[row, column] = choose(depth <= columns[DEPTH, column], colour, pixels[row, column])


@inlined
def _draw_fence(canvas: Canvas, row: int, eye: F, up: F) -> None:
    columns, pixels = canvas.columns, canvas.pixels
    for column in range(pixels.shape[1]):
        height = eye + up * columns[DEPTH, column]
        on_rail = abs(abs(height - F(RAILS_MIDDLE)) - F(RAILS_APART / 2)) < columns[HALF_RAIL, column]
        colour = choose(on_rail, I(columns[RAIL_COLOUR, column]), I(columns[PLANK_COLOUR, column]))
        pixels[row, column] = choose(height < columns[TOP, column], colour, pixels[row, column])


@compiled
def draw_scenery(canvas: Canvas, agent: Record) -> None:
    rays, columns, nearness = canvas.rays, canvas.columns, canvas.nearness
    _survey_fence(agent, rays, columns)
    x, eye, z = F(agent.position[0]), F(agent.position[1]), F(agent.position[2])
    sun = to_local(agent, SUN)
    # The slopes between which some column sees the fence. Most rows lie outside, and skip a layer or two.
    lowest_top, highest_top, lowest_foot = F(np.inf), F(-np.inf), F(0)
    for column in range(len(rays)):
        top = (columns[TOP, column] - eye) / columns[DEPTH, column]
        lowest_top, highest_top = min(lowest_top, top), max(highest_top, top)
        lowest_foot = min(lowest_foot, (F(FLOOR) - eye) / columns[DEPTH, column])
    margin = F(1e-4)
    for row in range(len(rays)):
        up = -rays[row]
        if up > lowest_top - margin:
            _draw_sky(canvas, row, F(sun[0]), F(sun[1] * up + sun[2]))
        if lowest_foot - margin < up < highest_top + margin:
            _draw_fence(canvas, row, eye, up)
        floor = max(up / (F(FLOOR) - eye), F(0))
        if up < 0:
            _draw_floor(canvas, row, x, z, F(1) / floor, (rays[1] - rays[0]) / (floor * min(-up, F(1))))
        for column in range(len(rays)):
            nearness[row, column] = floor
