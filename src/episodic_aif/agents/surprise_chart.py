"""An episode's surprise and memories so far, as the panels of `eaif watch` draw them."""

from collections.abc import Sequence

import numpy as np
from PIL import ImageDraw

MEMORY, FAINT = (213, 94, 0), (190, 190, 190)
SHOWN_DECISIONS = 60
MARGIN = 10


def draw_surprise(
    draw: ImageDraw.ImageDraw,
    moments: Sequence[tuple[float, bool]],
    latest: int,
    box: tuple[int, int, int, int],
) -> None:
    """`moments` are the whole episode's: each decision's surprise, and whether it became a memory."""
    left, top, right, bottom = box
    tallest = np.sqrt(max(1.0, *(surprise for surprise, _ in moments)))
    pitch = (right - left) / min(SHOWN_DECISIONS, len(moments))
    draw.line((left, bottom, right, bottom), FAINT)
    for index, (surprise, remembered) in enumerate(moments[: latest + 1][-SHOWN_DECISIONS:]):
        x, y = left + (index + 0.5) * pitch, bottom - (bottom - top) * np.sqrt(max(surprise, 0)) / tallest
        draw.line((x, bottom, x, y), MEMORY if remembered else FAINT, 2)
        if remembered:
            draw.ellipse((x - 3, y - 3, x + 3, y + 3), MEMORY)
