"""Perception on frames of the Unity player, from which it never learns."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from episodic_aif.agents.navigator.perception.network import Perception
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Food, Sight, Surface, true_sight
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.files import load_arena_file


class Reading(NamedTuple):
    """What most of an object's pixels show, and the median of their depths."""

    name: str
    depth: float


def read_recording(perception: Perception, image: Path) -> tuple[Reading, Reading]:
    """The belief and the truth about the one object in the first frame of the arena file of the same name."""
    with Image.open(image) as file:  # the player does not smooth, so a small frame is a sample of a large one
        frame = np.array(file.convert("RGB").resize((RESOLUTION, RESOLUTION), Image.Resampling.NEAREST))
    config = load_arena_file(image.with_suffix(".yaml"))
    with closing(EmbeddedArenas([config], seed=0, resolution=RESOLUTION)) as arenas:
        arenas.reset()
        truth, seen = true_sight(arenas), perception.see(frame[None], arenas.rules.field_of_view)
    shown = truth.surface > Surface.FLOOR

    def read(sight: Sight) -> Reading:
        food, surface = (np.bincount(labels[shown]).argmax() for labels in (sight.food, sight.surface))
        depth = sight.food_depth if food else sight.depth
        return Reading((Food(food) if food else Surface(surface)).name, float(np.median(depth[shown])))  # type: ignore[arg-type]

    return read(seen), read(truth)
