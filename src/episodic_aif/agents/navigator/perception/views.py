"""Frames of generated arenas in varied looks, with the simulator's answers for them."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.agents.navigator.perception.pixels import compiled
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Sight, as_sight
from episodic_aif.agents.navigator.perception.viewpoints import viewpoints
from episodic_aif.arena.embedded import SURFACES, EmbeddedArenas, Surfaces, quietly
from episodic_aif.arena.interface import Observation
from episodic_aif.arena.rule_sets import Rules, rule_set
from episodic_aif.arena.tasks.clutter import Layout

RULES_IN_TURN = ("2019", "current", "2019", "current", "2019", "2020", "2019", "current")
ARENAS_PER_LOOK = 8
VARIED_LOOKS = 0.45  # the share with another floor and light
FLOOR = SURFACES.index("Floor")
LARGEST_SHIFT = 22  # of 255, in each channel of each kind of surface
LARGEST_GRAIN = 4.0  # the real player's surfaces are faintly textured


class Views(NamedTuple):
    frames: np.ndarray  # uint8 [N, H, W, 3]
    field_of_view: np.ndarray  # [N], in degrees
    truth: Sight


def varied(rules: Rules, rng: np.random.Generator) -> Rules:
    """The same rules with another floor and fence, in slightly other light."""

    def near(values: Any, by: float) -> Any:
        return tuple((np.array(values) + rng.uniform(-by, by, len(values))).tolist())

    look = rules.look
    tile = np.clip(near(look.tile, rng.choice((10, 25, 70))) + rng.uniform(-30, 30, 1), 50, 205)
    look = replace(
        look,
        tile=tuple(tile.tolist()),
        joint=tuple(np.clip(near(tile * rng.uniform(0.4, 1.2), 20), 50, 205).tolist()),
        tile_size=tuple(np.exp(rng.uniform(-0.8, 0.45) + rng.uniform(-0.24, 0.24, 2)).tolist()),
        tile_tones=int(95 * rng.random()),
        joint_width=look.joint_width * rng.uniform(0.1, 3),
        fence_lines=look.fence_lines * rng.uniform(0.3, 1.5),
        side_light=near(look.side_light, 0.04),
    )
    return replace(rules, look=look)


@compiled
def _paint(
    frame: np.ndarray,
    kinds: np.ndarray,  # [H, W], into SURFACES
    depth: np.ndarray,  # [H, W]
    shifts: np.ndarray,  # [kinds, 3]
    grain: np.ndarray,  # [kinds], times
    noise: np.ndarray,  # [H, W]
    stripes: np.ndarray,  # [K, 3]: on the floor, each with its contrast and its frequency sideways and ahead
) -> None:
    for row in range(RESOLUTION):
        for column in range(RESOLUTION):
            kind = kinds[row, column]
            tone = grain[kind] * noise[row, column] + 0.5
            for k in range(len(stripes) if kind == FLOOR else 0):
                phase = depth[row, column] * (stripes[k, 1] * (2 * column / RESOLUTION - 1) + stripes[k, 2])
                tone += stripes[k, 0] * ((math.floor(phase) & 1) - 0.5)
            for k in range(3):
                frame[row, column, k] = min(max(frame[row, column, k] + shifts[kind, k] + tone, 0.0), 255.0)


def _repaint(frames: np.ndarray, solid: Surfaces, rng: np.random.Generator) -> None:
    """Give some frames shifted colours, some a grain, and some a striped floor."""
    noise = rng.uniform(-1, 1, frames.shape[1:3])
    for frame, kinds, depth in zip(frames, solid.kind, solid.depth, strict=True):
        shifted, grainy, striped = rng.random(3) < (0.4, 0.2, 0.1)
        if shifted or grainy or striped:
            shifts = shifted * rng.uniform(-LARGEST_SHIFT, LARGEST_SHIFT, (len(SURFACES), 3))
            grain = grainy * rng.uniform(0, LARGEST_GRAIN, len(SURFACES))
            stripes = rng.normal(0, (40, 0.7, 0.7), (2 * striped, 3))
            _paint(frame, kinds, depth, shifts, grain, noise, stripes)


def generate(rng: np.random.Generator, frames: int, per_arena: int, vary: bool) -> Iterator[Views]:
    """At least that many frames, a few at a time: as the players show them, or with their looks varied."""
    looks = math.ceil(frames / (per_arena * ARENAS_PER_LOOK))
    for rules in itertools.islice(rules_in_turn(RULES_IN_TURN, rng), looks):
        yield from _look_around(rng, perhaps_varied(rules, rng) if vary else rules, per_arena, vary)


def rules_in_turn(names: Sequence[str], rng: np.random.Generator) -> Iterator[Rules]:
    """Round and round, from any of them."""
    return itertools.islice(itertools.cycle(map(rule_set, names)), int(rng.integers(len(names))), None)


def perhaps_varied(rules: Rules, rng: np.random.Generator) -> Rules:
    return varied(rules, rng) if rng.random() < VARIED_LOOKS else rules


def views_of(
    arenas: EmbeddedArenas, observation: Observation, rng: np.random.Generator, repaint: bool
) -> Views:
    frames, truth = observation.frames, arenas.truth()
    if repaint:
        _repaint(frames, truth.solid, rng)
    field_of_view = np.full(len(frames), arenas.rules.field_of_view)
    return Views(frames, field_of_view, as_sight(truth, observation.position))


def joined(parts: Iterable[Views]) -> Views:
    frames, fields_of_view, truths = zip(*parts, strict=True)
    truth = Sight(*map(np.concatenate, zip(*truths, strict=True)))
    return Views(np.concatenate(frames), np.concatenate(fields_of_view), truth)


def _look_around(rng: np.random.Generator, rules: Rules, views: int, repaint: bool) -> Iterator[Views]:
    layouts = [Layout(rng) for _ in range(ARENAS_PER_LOOK)]
    configs, seed = [layout.config() for layout in layouts], int(rng.integers(2**62))
    with closing(EmbeddedArenas(configs, seed=seed, resolution=RESOLUTION, rules=rules)) as arenas:
        with quietly():
            arenas.reset()
        for poses in np.stack([viewpoints(layout, views) for layout in layouts], 1):
            yield views_of(arenas, arenas.place(poses[:, :3], poses[:, 3]), rng, repaint)
