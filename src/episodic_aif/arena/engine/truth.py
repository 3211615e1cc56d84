"""What each pixel really shows, for training perception.

The camera draws it, so it agrees with the frame pixel for pixel. It draws in a false look, in which red is
the kind of surface, and the light makes green the upward part of its normal.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.engine.camera import draw_body
from episodic_aif.arena.engine.catalogue import NAMES
from episodic_aif.arena.engine.scenery import DEPTH, Canvas, F, draw_scenery
from episodic_aif.arena.engine.vectors import ZERO, compiled
from episodic_aif.arena.rule_sets import CURRENT

SURFACES = ("Nothing", "Sky", "Fence", "Floor", *NAMES)
NOTHING, SKY, FENCE, FLOOR, FIRST_OBJECT = range(5)
UPRIGHT = 127.5  # the green of a normal that is level

FALSE_LOOK = replace(
    CURRENT.look,
    sky=((SKY, 127, 0),),
    sun_glow=0.0,
    ground=(SKY, 127, 0),
    fence=(FENCE, UPRIGHT, 0),
    fence_by_x=ZERO,
    fence_by_z=ZERO,
    fence_lines=0.0,
    tile=(FLOOR, 255, 0),
    joint=(FLOOR, 255, 0),
    tile_tones=0,
    side_light=(1, 1, 1),
    light_by_x=ZERO,
    light_by_z=ZERO,
    light_from_above=(0, 1.001, 0),
    light_from_below=(0, -1, 0),
    sheen=(0, UPRIGHT, 0),
)


class Surfaces(NamedTuple):
    depth: np.ndarray  # float32 [N, H, W], along the optical axis; infinite for the sky, and for nothing
    kind: np.ndarray  # uint8 [N, H, W], into SURFACES
    up: np.ndarray  # float32 [N, H, W]: the upward part of the normal, to within 0.01


class Truth(NamedTuple):
    solid: Surfaces  # the first opaque thing
    clear: Surfaces  # the nearest translucent thing in front of that


@compiled
def label(
    canvas: Canvas,
    recipes: np.ndarray,
    bodies: np.ndarray,
    parts: np.ndarray,
    kinds: np.ndarray,  # uint8 [2 * H * W]: solid, clear
    measures: np.ndarray,  # float32 [2 * 2 * H * W]: the solid's depth and up, then the clear one's
) -> None:
    pixels, nearness, columns, size = canvas.pixels, canvas.nearness, canvas.columns, len(canvas.rays)
    draw_scenery(canvas, bodies[0])
    for layer in range(2):
        for index in range(1, len(bodies)):
            body = bodies[index]
            if body.present and body.opacity > 0 and layer == (body.opacity < 1):
                colour = (FIRST_OBJECT + 0.5 + recipes[body.recipe].kind, UPRIGHT, 0.0)
                draw_body(canvas, bodies[0], body, parts, colour, 1.0, 1.0)
        for row in range(size):
            kind_of, depth_of = (
                kinds[(layer * size + row) * size :],
                measures[(2 * layer * size + row) * size :],
            )
            up_of = depth_of[size * size :]
            for column in range(size):
                kind, fence = pixels[row, column] & 255, columns[DEPTH, column]
                depth = F(1) / nearness[row, column]
                kind_of[column] = kind
                depth_of[column] = F(np.inf) if kind <= SKY else fence if kind == FENCE else depth
            for column in range(size):
                up_of[column] = F(np.int32((pixels[row, column] >> 8 & 255) - 127)) * F(1 / 128)
                pixels[row, column] = NOTHING | 127 << 8
