"""Write one picture of each pillar, and new layouts that are passed by coming within 5 units of it."""

import math
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.distance import pdist

from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.files import dump_arena, load_arena_file
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Operation

PILLARS = load_arena_file(Path(__file__).with_name("pillars.yaml")).arenas[0].items[0]
NAMES = ("blue", "orange", "purple")
LAYOUTS, TIME_LIMIT = 100, 90  # which lasts 150 steps
SEEN_FROM, REACH, AGENT_RADIUS, LEAST_APART = 3.5, 5.0, 0.5, 7.0  # between centres


def pillar(index: int, x: float, z: float, rotation: float) -> Item:
    return Item("Wall", ((x, 0, z),), (rotation,), (PILLARS.sizes[index],), (PILLARS.colors[index],))


def picture(index: int) -> np.ndarray:
    arena = Arena((Item("Agent", ((20, 0, 20 - SEEN_FROM),), (0,)), pillar(index, 20, 20, 0)))
    return EmbeddedArenas([ArenaConfig((arena,))], seed=0, resolution=32).reset().frames[0]


def layout(sought: int, rng: np.random.Generator) -> Arena:
    """Unseen squares, turned about the pillar, fill nearly all of the circle and reach no further."""
    while pdist(places := rng.uniform(5, 35, (4, 2)).round(2)).min() < LEAST_APART:
        pass
    (*pillars, (x, z)), rotations = places.tolist(), rng.integers(360, size=4).tolist()
    side, (goal_x, goal_z) = round(math.sqrt(2) * (REACH - AGENT_RADIUS), 2), pillars[sought]
    options = {"zoneVisibility": False, "operations": (Operation("endEpisode", {"reward": 1}),)}
    items = [
        Item("Agent", ((x, 0, z),), (rotations[-1],)),
        *(pillar(index, *place, rotations[index]) for index, place in enumerate(pillars)),
        *(
            Item("DataZone", ((goal_x, 0, goal_z),), (turn,), ((side, 1, side),), options=options)
            for turn in (0, 30, 60)
        ),
    ]
    return Arena(tuple(items), time_limit=TIME_LIMIT, pass_mark=0)


def write(folder: Path, seed: int) -> None:
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(seed)
    for index, name in enumerate(NAMES):
        Image.fromarray(picture(index)).save(folder / f"{name}.png")
        config = ArenaConfig(tuple(layout(index, rng) for _ in range(LAYOUTS)))
        (folder / f"{name}.yaml").write_text(dump_arena(config))


if __name__ == "__main__":
    write(Path(sys.argv[1]), seed=0)
