"""The plan as a picture to read: with a title, axes, heights and a legend."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from episodic_aif.arena.embedded import PlacedObject
from episodic_aif.arena.engine.catalogue import KINDS
from episodic_aif.arena.engine.records import STICKS, Motion, Shape
from episodic_aif.arena.plan import INK, WIDTH, Pen, draw_plan, top_of

SMALLEST_WITH_TEXT = 320
_COLUMNS = 3
_KEY = "x runs right and z up.  Numbers: height of the top.  ↑: height of a raised sphere or agent."


def lettering(size: float) -> ImageFont.FreeTypeFont:
    """Matplotlib's font, since Pillow's own lacks accents and arrows."""
    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", size)


def draw_sheet(objects: Sequence[PlacedObject], size: int, title: str) -> np.ndarray:
    """uint8 [size, size, 3]. At a size too small for text, the plan alone."""
    if size < SMALLEST_WITH_TEXT:
        return draw_plan(objects, size)
    row = size / 32
    counts = Counter(thing.name for thing in objects)
    side = round(size - row * (math.ceil(len(counts) / _COLUMNS) + 4))
    left, top = (size - side) // 2, round(1.4 * row)

    sheet = Image.new("RGB", (size, size), "white")
    sheet.paste(_with_heights(Image.fromarray(draw_plan(objects, side)), objects), (left, top))
    draw, font = ImageDraw.Draw(sheet), lettering(0.55 * row)
    draw.text((size / 2, top / 2), " ".join(title.split()), INK, lettering(0.62 * row), "mm")
    for at in range(0, int(WIDTH) + 1, 10):
        along = side * at / WIDTH
        draw.text((left + along, top + side + 0.2 * row), str(at), INK, font, "mt")
        draw.text((left - 0.25 * row, top + side - along), str(at), INK, font, "rm")
    for index, (name, count) in enumerate(counts.items()):
        x = round(row + index % _COLUMNS * (size - row) / _COLUMNS)
        y = round(top + side + row * (1.1 + index // _COLUMNS))
        example = next(thing for thing in objects if thing.name == name)
        sheet.paste(symbol(example, round(row)), (x, y))
        label = name if count == 1 else f"{name} \N{MULTIPLICATION SIGN}{count}"
        draw.text((x + 1.2 * row, y + row / 2), label, INK, font, "lm")
    draw.text((size / 2, size - 0.7 * row), _KEY, (100, 100, 105), font, "mm")
    return np.array(sheet)


def symbol(example: PlacedObject, size: int) -> Image.Image:
    kind = KINDS[example.name]
    has_arrow = example.name == "Agent" or kind.launch_speed > 0
    extent = 1.0 if has_arrow else 1.9 if kind.shape in STICKS else 2.3
    picture = Image.new("RGB", (3 * size, 3 * size), "white")
    miniature = example._replace(centre=(1.6, 0, 0.9 if has_arrow else 1.6), size=(extent,) * 3, yaw=0.0)
    Pen(picture, scale=3 * size / 3.2, stroke=max(2, size // 10)).thing(miniature)
    return picture.reduce(3)


def _height_label(thing: PlacedObject) -> str:
    kind = KINDS[thing.name]
    if kind.shape == Shape.BALL:
        underside = round(top_of(thing) - thing.size[1], 1)
        return f"↑{underside:g}" if underside > 0 else ""
    if kind.motion == Motion.ZONE or kind.smallest == kind.largest:  # or it is of one size
        return ""
    return f"{round(top_of(thing), 1):g}"


def _with_heights(plan: Image.Image, objects: Sequence[PlacedObject]) -> Image.Image:
    """Each label takes the first free place near its object, and is left out if there is none."""
    draw, scale = ImageDraw.Draw(plan, "RGBA"), plan.width / WIDTH
    font = lettering(0.85 * scale)
    balls = [thing for thing in objects if KINDS[thing.name].shape == Shape.BALL]
    solids = sorted((thing for thing in objects if thing not in balls), key=top_of, reverse=True)
    centres = {thing: np.array([thing.centre[0], WIDTH - thing.centre[2]]) * scale for thing in objects}
    taken = np.array([(centres[ball], np.full(2, scale * ball.size[0] / 2)) for ball in balls])
    for thing in balls + solids:
        if not (label := _height_label(thing)):
            continue
        half = np.array([draw.textlength(label, font) / 2 + 0.15 * scale, 0.5 * scale])
        if thing in balls:
            offsets = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) * (half + scale * thing.size[0] / 2 + 1)
        else:
            sine, cosine = np.sin(np.radians(thing.yaw)), np.cos(np.radians(thing.yaw))
            across, along = np.array([(cosine, sine), (sine, -cosine)]) * scale / 3
            across, along = across * thing.size[0], along * thing.size[2]
            offsets = np.array([(0, 0), along, -along, across, -across])
        for place in np.clip(centres[thing] + offsets, half, plan.width - half):
            free = (np.abs(place - taken[:, 0]) >= half + taken[:, 1]).any(1).all()
            x, z = place[0] / scale, WIDTH - place[1] / scale
            if free and (thing in balls or not any(_hides(other, thing, x, z) for other in solids)):
                taken = np.append(taken, [(place, half)], axis=0)
                draw.rounded_rectangle((*(place - half), *(place + half)), scale / 4, (255, 255, 255, 225))
                draw.text(tuple(place), label, INK, font, "mm")
                break
    return plan


def _hides(cover: PlacedObject, thing: PlacedObject, x: float, z: float) -> bool:
    """Whether a label for `thing` at (x, z) would seem to belong to `cover`."""
    if top_of(cover) <= top_of(thing) or cover.name not in ("Wall", "Ramp", "LightBlock", "HeavyBlock"):
        return False
    sine, cosine = math.sin(math.radians(cover.yaw)), math.cos(math.radians(cover.yaw))
    x, z = x - cover.centre[0], z - cover.centre[2]
    return abs(cosine * x - sine * z) < cover.size[0] / 2 and abs(sine * x + cosine * z) < cover.size[2] / 2
