"""Sky, fence and floor, drawn from measurements of the Unity player's frames.

Pixel (row, column) looks along (rays[column], -rays[row], 1) in the agent's right, up and forward. A colour
is packed as 0xBBGGRR. The loops over columns are in float32 and free of branches, so that they vectorise.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.records import ARENA_SIZE, FLOOR, Record
from episodic_aif.arena.vectors import compiled, to_local

F = np.float32
FIELD_OF_VIEW = 100.0

SUN = (0.3214, 0.7660, -0.5567)  # towards a light of pitch 50 and yaw -30
# The sky at right angles to the sun, by degrees of elevation. Measured from 10 to 50; extended beyond.
SKY_ELEVATIONS = (0, 5, 10, 14, 19, 25, 32, 40, 50, 90)
SKY_COLOURS = (
    *((180, 205, 214), (172, 200, 218), (154, 185, 213), (141, 171, 205), (125, 155, 193)),
    *((113, 142, 181), (105, 132, 171), (95, 120, 159), (88, 112, 150), (78, 100, 137)),
)
GROUND = (107, 99, 94)  # below the horizon, outside the fence

FENCE_COLOURS = np.array([(168, 189, 208), (166, 186, 203), (164, 183, 197), (171, 194, 214)])  # x 0, 40; z 0, 40
PLANK_HEIGHT, PLANK_SETBACK, PLANK_PITCH, PLANK_GAP, GAP_SHADE = 5.9, 0.4, 1.03, 0.14, 0.13
POST_HEIGHT, POST_FROM, POST_TO, CORNER_POST = 7.1, 5.8, 8.0, 19.3  # measured from the middle of a side
RAIL_HEIGHTS, RAIL_WIDTH, RAIL_SHADE = (1.05, 4.6), 0.12, 0.07

TILE_COLOUR, JOINT_COLOUR = (131, 125, 98), (97, 83, 48)
TILE_LENGTH, TILE_WIDTH, JOINT_WIDTH = 1.07, 0.7, 0.022
TILE_TONES = (12.0, 13.0, 19.0)  # from the darkest tile to the lightest


class Canvas(NamedTuple):
    """What one thread draws with."""

    rays: np.ndarray  # float32 [W]
    sky: np.ndarray  # float32 [H, 4, W]: the sky's colour at right angles to the sun, and 1 / ray length^2
    pixels: np.ndarray  # int32 [H, W]
    nearness: np.ndarray  # float32 [H, W]: 1 / depth
    columns: np.ndarray  # float32 [9, W]: what each column sees of the fence and the floor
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
        np.stack([*sky, 1 / (1 + right**2 + up**2)], axis=1).astype(F),
        np.zeros((resolution, resolution), np.int32),
        np.zeros((resolution, resolution), F),
        np.zeros((9, resolution), F),
        np.zeros((6, 3)),
    )


@compiled
def pack(red: F, green: F, blue: F) -> np.int32:
    top = F(255)
    return np.int32(
        np.int32(min(red + F(0.5), top))
        | np.int32(min(green + F(0.5), top)) << 8
        | np.int32(min(blue + F(0.5), top)) << 16
    )


@compiled
def _is_post(offset: float) -> bool:
    return POST_FROM < abs(offset) < POST_TO or abs(offset) > CORNER_POST


@compiled
def _survey_fence(agent: Record, rays: np.ndarray, columns: np.ndarray) -> None:
    """For each column: its ray in x and z, the depth and height of the fence, its colour, and its rails."""
    x, z, pixel = agent.position[0], agent.position[2], rays[1] - rays[0]
    for column in range(len(rays)):
        dx = agent.axes[2, 0] + rays[column] * agent.axes[0, 0]
        dz = agent.axes[2, 2] + rays[column] * agent.axes[0, 2]
        to_x = (ARENA_SIZE - x if dx > 0 else x) / (abs(dx) + 1e-12)
        to_z = (ARENA_SIZE - z if dz > 0 else z) / (abs(dz) + 1e-12)
        if to_x < to_z:
            side, depth, start, sideways, inwards = int(dx > 0), to_x, z, dz, abs(dx)
        else:
            side, depth, start, sideways, inwards = 2 + int(dz > 0), to_z, x, dx, abs(dz)
        start -= ARENA_SIZE / 2
        post, shade = _is_post(start + depth * sideways), 1.0
        if not post:
            depth += min(PLANK_SETBACK / inwards, abs(to_x - to_z) + PLANK_SETBACK)
            post = _is_post(start + depth * sideways)
        if not post:
            # A gap narrower than the pixel is spread over it, as a texture filter would.
            width = min(max(PLANK_GAP, depth * pixel / inwards), PLANK_PITCH)
            planks = (start + depth * sideways) / PLANK_PITCH
            if (planks - math.floor(planks)) * PLANK_PITCH <= width:
                shade -= GAP_SHADE * PLANK_GAP / width
        columns[0, column], columns[1, column], columns[2, column] = dx, dz, depth
        columns[3, column] = POST_HEIGHT if post else PLANK_HEIGHT
        for channel in range(3):
            columns[4 + channel, column] = FENCE_COLOURS[side, channel] * shade
        width = max(RAIL_WIDTH, depth * pixel)
        columns[7, column], columns[8, column] = width / 2, 0.0 if post else RAIL_SHADE * RAIL_WIDTH / width


@compiled
def _draw_sky(canvas: Canvas, row: int, sun_right: F, sun_rest: F) -> None:
    """Rayleigh scattering brightens the sky towards the sun and away from it."""
    rays, sky, pixels = canvas.rays, canvas.sky, canvas.pixels
    for column in range(len(rays)):
        towards = sun_right * rays[column] + sun_rest
        squared = towards * towards * sky[row, 3, column]
        glow = F(1) + squared * (F(0.45) - F(0.08) * squared)
        red, green, blue = sky[row, 0, column], sky[row, 1, column], sky[row, 2, column]
        pixels[row, column] = pack(red * glow, green * glow, blue * glow)


@compiled
def _draw_floor(canvas: Canvas, row: int, x: F, z: F, depth: F, blur: F) -> None:
    """Staggered tiles of random tone, whose detail fades as one pixel covers more of them."""
    columns, pixels = canvas.columns, canvas.pixels
    contrast = F(1) / (F(1) + blur * blur * F(0.1))
    half_joint = F(0.5) * max(F(JOINT_WIDTH), min(blur, F(TILE_WIDTH)))
    darkness = F(0.5 * JOINT_WIDTH) / half_joint * contrast
    for column in range(pixels.shape[1]):
        across = (z + depth * columns[1, column] - F(ARENA_SIZE / 2)) * F(1 / TILE_WIDTH)
        course = np.floor(across)
        lengthwise = (x + depth * columns[0, column]) * F(1 / TILE_LENGTH) + course * F(0.5) + F(0.48)
        tile = np.floor(lengthwise)
        noise = tile * F(0.7549) + course * F(0.5698) + tile * course * F(0.1031)
        noise = (noise - np.floor(noise)) * F(17.31)
        tone = (noise - np.floor(noise) - F(0.5)) * contrast
        to_joint = min(
            (F(0.5) - abs(across - course - F(0.5))) * F(TILE_WIDTH),
            (F(0.5) - abs(lengthwise - tile - F(0.5))) * F(TILE_LENGTH),
        )
        joint = darkness if to_joint < half_joint else F(0)
        colour = pack(
            F(TILE_COLOUR[0]) + tone * F(TILE_TONES[0]) + joint * F(JOINT_COLOUR[0] - TILE_COLOUR[0]),
            F(TILE_COLOUR[1]) + tone * F(TILE_TONES[1]) + joint * F(JOINT_COLOUR[1] - TILE_COLOUR[1]),
            F(TILE_COLOUR[2]) + tone * F(TILE_TONES[2]) + joint * F(JOINT_COLOUR[2] - TILE_COLOUR[2]),
        )
        pixels[row, column] = colour if depth <= columns[2, column] else pixels[row, column]


@compiled
def _draw_fence(canvas: Canvas, row: int, eye: F, up: F) -> None:
    columns, pixels = canvas.columns, canvas.pixels
    for column in range(pixels.shape[1]):
        height = eye + up * columns[2, column]
        to_rail = min(abs(height - F(RAIL_HEIGHTS[0])), abs(height - F(RAIL_HEIGHTS[1])))
        rail = columns[8, column]
        shade = F(1) - (rail if to_rail < columns[7, column] else F(0))
        colour = pack(columns[4, column] * shade, columns[5, column] * shade, columns[6, column] * shade)
        pixels[row, column] = colour if height < columns[3, column] else pixels[row, column]


@compiled
def draw_scenery(canvas: Canvas, agent: Record) -> None:
    rays, columns, nearness = canvas.rays, canvas.columns, canvas.nearness
    _survey_fence(agent, rays, columns)
    x, eye, z = F(agent.position[0]), F(agent.position[1]), F(agent.position[2])
    sun = to_local(agent, SUN)
    # The slopes between which some column sees the fence. Most rows lie outside, and skip a layer or two.
    lowest_top, highest_top, lowest_foot = F(np.inf), F(-np.inf), F(0)
    for column in range(len(rays)):
        top = (columns[3, column] - eye) / columns[2, column]
        lowest_top, highest_top = min(lowest_top, top), max(highest_top, top)
        lowest_foot = min(lowest_foot, (F(FLOOR) - eye) / columns[2, column])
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
