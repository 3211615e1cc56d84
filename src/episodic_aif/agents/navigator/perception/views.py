"""Frames of generated arenas in varied looks, with the simulator's answers for them."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.agents.navigator.perception.generator import Layout
from episodic_aif.agents.navigator.perception.pixels import compiled
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Sight, as_sight
from episodic_aif.arena.embedded import SURFACES, CrowdedArenaWarning, EmbeddedArenas
from episodic_aif.arena.rule_sets import Rules, rule_set

RULE_SHARES = {"2019": 0.5, "2020": 0.12, "current": 0.38}
ARENAS_PER_LOOK = 8
LARGEST_SHIFT = 26  # of 255, in each channel of each kind of surface
LARGEST_GRAIN = 4.0  # the real player's surfaces are faintly textured


class Views(NamedTuple):
    frames: np.ndarray  # uint8 [N, H, W, 3]
    field_of_view: np.ndarray  # [N], in degrees
    truth: Sight


def varied_rules(rng: np.random.Generator) -> Rules:
    """One of the sets of rules. Half the time it has another floor, and other light."""
    rules = rule_set(str(rng.choice(list(RULE_SHARES), p=list(RULE_SHARES.values()))))
    if rng.random() < 0.5:
        return rules

    def near(values: Any, by: float) -> Any:
        return tuple((np.array(values) + rng.uniform(-by, by, len(values))).tolist())

    look = rules.look
    tile = np.clip(near(look.tile, rng.choice((20, 50, 90))) + rng.uniform(-30, 30, 1), 50, 205)
    look = replace(
        look,
        tile=tuple(tile.tolist()),
        joint=tuple(np.clip(near(tile * rng.uniform(0.4, 1.2), 20), 50, 205).tolist()),
        tile_size=tuple(np.exp(rng.uniform(-1, 1) + rng.uniform(-0.4, 0.4, 2)).tolist()),
        tile_tones=int(95 * rng.random() ** 1.5),
        joint_width=look.joint_width * rng.uniform(0.3, 3),
        fence_lines=look.fence_lines * rng.uniform(0.3, 1.5),
        side_light=near(look.side_light, 0.04),
    )
    return replace(rules, look=look)


@compiled
def _repaint(
    frames: np.ndarray, kinds: np.ndarray, shifts: np.ndarray, grain: np.ndarray, noise: np.ndarray
) -> None:
    """Add shifts [N, kinds, 3], and noise [H, W] times grain [N, kinds]."""
    for n in range(len(frames)):
        for row in range(RESOLUTION):
            for column in range(RESOLUTION):
                kind = kinds[n, row, column]
                speck = grain[n, kind] * noise[row, column] + 0.5
                for k in range(3):
                    value = frames[n, row, column, k] + shifts[n, kind, k] + speck
                    frames[n, row, column, k] = min(max(value, 0.0), 255.0)


def look_around(rng: np.random.Generator, rules: Rules, views: int, repaint: bool = True) -> Iterator[Views]:
    """That many views of each of ARENAS_PER_LOOK new arenas."""
    layouts = [Layout(rng) for _ in range(ARENAS_PER_LOOK)]
    configs, seed = [layout.config() for layout in layouts], int(rng.integers(2**62))
    with closing(EmbeddedArenas(configs, seed=seed, resolution=RESOLUTION, rules=rules)) as arenas:
        with warnings.catch_warnings(action="ignore", category=CrowdedArenaWarning):
            arenas.reset()
        for poses in np.stack([layout.viewpoints(views) for layout in layouts], 1):
            observation = arenas.place(poses[:, :3], poses[:, 3])
            frames, truth = observation.frames, arenas.truth()
            if repaint:
                shifted, grainy = rng.random((2, len(frames), 1)) < np.reshape((0.5, 0.25), (2, 1, 1))
                shifts = (
                    shifted[..., None] * rng.uniform(-1, 1, (len(frames), len(SURFACES), 3)) * LARGEST_SHIFT
                )
                grain = grainy * rng.uniform(0, LARGEST_GRAIN, (len(frames), len(SURFACES)))
                _repaint(frames, truth.solid.kind, shifts, grain, rng.uniform(-1, 1, frames.shape[1:3]))
            yield Views(
                frames, np.full(len(frames), rules.field_of_view), as_sight(truth, observation.position)
            )
