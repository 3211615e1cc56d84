"""Many small pictures on one page, each under its name."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from episodic_aif.arena.plan import INK
from episodic_aif.arena.plan_sheet import lettering


def columns_for(count: int) -> int:
    return math.ceil(math.sqrt(count))


def draw_contact_sheet(names: Sequence[str], pictures: Iterable[np.ndarray], size: int) -> Image.Image:
    """Each picture is uint8 [size, size, 3]. They run from left to right, and then down."""
    font = lettering(max(9, size // 20))
    gap, heading = max(4, size // 24), round(2 * font.size)
    columns = columns_for(len(names))
    rows = math.ceil(len(names) / columns)
    sheet = Image.new("RGB", (gap + columns * (size + gap), gap + rows * (size + heading)), "white")
    draw = ImageDraw.Draw(sheet)
    for index, (name, picture) in enumerate(zip(names, pictures, strict=True)):
        left, top = gap + index % columns * (size + gap), heading + index // columns * (size + heading)
        sheet.paste(Image.fromarray(picture), (left, top))
        draw.text((left, top - font.size / 4), _shortened(name, font, size), INK, font, "ld")
    return sheet


def _shortened(name: str, font: ImageFont.FreeTypeFont, width: int) -> str:
    """Cut from the front, since the files of a battery differ at the end of their names."""
    name = " ".join(name.split())
    cuts = (name, *(f"\N{HORIZONTAL ELLIPSIS}{name[start:]}" for start in range(1, len(name))))
    return next((cut for cut in cuts if font.getlength(cut) <= width), "")
