"""Structures that several kinds of task are built from."""

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from episodic_aif.arena.spec import Triple
from episodic_aif.arena.tasks.scene import DEATH, GREEN, GREY, HALF, RED, SIDE, NoRoom, Point, Scene, Span

KERB = 0.5  # the agent cannot climb a step as high as its radius


class Material(NamedTuple):
    style: str  # opaque, glass, low, bars, rails or deadly
    height: float
    thickness: float
    colour: Triple = GREY


class Row(NamedTuple):
    xs: Span
    zs: Span


def bearing(start: Point, end: Point) -> float:
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1]))


def material(scene: Scene, styles: Sequence[str] = ("opaque", "opaque", "glass", "low")) -> Material:
    style = scene.pick(styles)
    height = scene.pick((0.5, 0.5, 0.7, 1)) if style == "low" else scene.pick((2, 3, 3, 5, 5, 10))
    return Material(style, height, 1 if style == "deadly" else scene.pick((0.1, 0.3, 0.5, 0.8)))


def barrier(scene: Scene, start: Point, end: Point, made_of: Material, trim: float = 0) -> None:
    """Something straight that the agent cannot cross. Each end stops short by `trim`."""
    style, height, thickness, colour = made_of
    length = math.dist(start, end) - 2 * trim
    # Bars need a length to be spaced along, and a wall's negative one means "at random". No zone is trimmed.
    if length <= 0 and style != "deadly":
        raise NoRoom
    with scene.at((start[0] + end[0]) / 2, (start[1] + end[1]) / 2, bearing(start, end)):
        if style == "deadly":
            scene.zone(DEATH, (-0.5, 0.5), (-length / 2 - trim, length / 2 + trim))
        elif style == "bars":
            bar, count = min(thickness, 0.3), math.ceil(length / scene.between(0.5, 0.9))
            for index in range(count + 1):
                scene.wall(0, (index / count - 0.5) * (length - bar), bar, bar, height)
        elif style == "rails":
            for level in (0, 0.4, 0.8):
                for end_of in (-1, 1):
                    scene.wall(0, end_of * (length - 0.3) / 2, thickness, 0.3, 0.3, level)
                scene.wall(0, 0, thickness, length, 0.1, level + 0.3)
        else:
            scene.wall(0, 0, thickness, length, height, glass=style == "glass", colour=colour)


def fence(scene: Scene, corners: Sequence[Point], made_of: Material) -> None:
    """Barriers from each corner to the next. No corner may be sharper than a right angle."""
    for start, end in itertools.pairwise(corners):
        barrier(scene, start, end, made_of, made_of.thickness / 2)


def hide(scene: Scene, side: float, made_of: Material) -> None:
    """Three sides of a square about the origin, open ahead."""
    half = side / 2
    fence(scene, ((-half, half), (-half, -half), (half, -half), (half, half)), made_of)


def hump(scene: Scene, z: float, width: float, height: float, up: float, down: float) -> None:
    """Two ramps that meet at z: a screen that can be walked over."""
    scene.ramp(0, z - up / 2, width, up, height)
    scene.ramp(0, z + down / 2, width, down, height, up=180)


def divide(scene: Scene, end: float = SIDE, lookout: float = 0, astray: float = 20) -> float:
    """Starts the agent above the floor, between two halves. Stepping down into one is for good.

    Returns how far from the middle each half begins.
    """
    height = max(scene.pick((0.5, 1, 1, 1, 2)), lookout)
    half = scene.pick((0.5, 0.5, 1, 1, 1.5))
    if lookout or scene.chance(0.6):
        scene.platform((-half, half), (0, end), height)
    else:
        stage, depth = scene.pick((2.5, 5, 10, HALF)), scene.between(4, 8)
        scene.platform((-stage, stage), (0, depth), height)
        half = 0.5
        scene.slab((-half, half), (depth, end), height + scene.pick((0.6, 2, 4)))
    scene.start(0, scene.between(1, 2.5), y=height, astray=astray)
    return half


def lure(scene: Scene, prize: float) -> tuple[str, float] | None:
    """What a wrong choice holds: nothing, poison, or a food that falls short of `prize` by 1 or more."""
    if prize >= 1.5 and scene.twist(0.75):
        sizes = [size for size in (0.5, 1, 1, 2, 3, 4) if size <= prize - 1]
        return GREEN, sizes[-1] if scene.twist(0.4) else scene.pick(sizes)
    return (RED, scene.pick((prize, prize, 1, 2))) if scene.twist(0.55) else None


def winding_way(scene: Scene, zs: Span, width: float, bends: int) -> list[Row]:
    """A way from south to north, as rectangles: one leg, and then a crossing and a leg for each bend."""
    x, z = scene.around(HALF - 2 - width), zs[0]
    bends = min(bends, int((zs[1] - zs[0] - 2) / (width + 2)))
    leg = (zs[1] - zs[0] - bends * width) / (bends + 1)
    rows = [Row((x - width / 2, x + width / 2), (z, z + leg))]
    for _ in range(bends):
        z += leg
        shift = scene.side() * scene.between(2, scene.graded(4, 20))
        next_x = x + shift if abs(x + shift) < HALF - width else x - shift
        rows.append(Row((min(x, next_x) - width / 2, max(x, next_x) + width / 2), (z, z + width)))
        x, z = next_x, z + width
        rows.append(Row((x - width / 2, x + width / 2), (z, z + leg)))
    return rows


def length_of(rows: Sequence[Row]) -> float:
    return sum(max(xs[1] - xs[0], zs[1] - zs[0]) for xs, zs in rows)


def litter(scene: Scene, count: int, gap: float = 2) -> None:
    """Obstacles with a gap all round, so that they close no way. One that finds no room is left out."""
    for _ in range(count):
        what = scene.pick(("wall", "wall", "wall", "glass", "box", "ramp", "tunnel", "block"))
        width, length = scene.between(1, 5), scene.between(1, 5)
        if what in ("wall", "glass"):
            width, length = scene.between(3, 16), scene.pick((0.1, 0.5, 1, 1))
        elif what == "tunnel":
            width, length = scene.between(3, 7), scene.between(3, 8)
        yaw = scene.any_yaw()
        with suppress(NoRoom), scene.at(*scene.spot(width, length, yaw, gap), yaw):
            if what == "ramp":
                scene.ramp(0, 0, width, length, scene.between(0.3, 0.6) * length)
            elif what == "tunnel":
                scene.tunnel(0, 0, width, length, glass=scene.chance(0.4))
            elif what == "block":
                scene.block(0, 0, width, length, scene.between(0.5, 3), heavy=scene.chance(0.5))
            else:
                scene.wall(0, 0, width, length, scene.pick((0.5, 1, 2, 3, 5, 8)), glass=what == "glass")


def poor_hide(scene: Scene, width: float, height: float) -> None:
    """At the origin, something that could not conceal food, or nothing."""
    what = scene.pick(("nothing", "flat", "glass", "narrow", "low", "glass tunnel"))
    if what == "flat":
        scene.wall(0, 0, width, scene.between(2, 7), 0.1)
    elif what == "glass":
        scene.wall(0, 0, width, 0.5, height, glass=True)
    elif what == "narrow":
        scene.wall(0, 0, 0.4, 0.4, height)
    elif what == "low":
        scene.wall(0, 0, width, 0.5, 0.3)
    elif what == "glass tunnel":
        scene.tunnel(0, 0, 6, min(width, 10), 90, glass=True)


def ledge(scene: Scene, half: float, depth: float, height: float, screen: float) -> None:
    """A shelf along the far fence. What rolls off an end stays behind a screen, with a door by the fence."""
    front = SIDE - depth
    scene.slab((-half, half), (front, SIDE), height)
    door = scene.graded(5, 2.2)
    for side in (-1, 1):
        scene.slab((side * half, side * (HALF - door)), (front - 0.5, front), screen)
