"""The arenas that a name or a path stands for when an agent learns in them, and where an episode is cut."""

import math
from dataclasses import replace
from pathlib import Path

from episodic_aif import suite_names
from episodic_aif.arena import suites
from episodic_aif.arena.files import load_arenas
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.tasks import built_in


def to_learn_in(arenas: str, seed: int, *, recursive: bool, lenient: bool) -> tuple[ArenaConfig, int]:
    """A cut of 0 is none. `seed` draws the tasks of a generated suite."""
    found = suite_names.resolve(arenas)
    if isinstance(found, Path):
        config = load_arenas(found, recursive=recursive, lenient=lenient)
        return config, _cut(config)
    if suite_names.is_generated(found):
        return built_in.for_training(found, seed), 0
    configs, cut = suites.fixed(found)
    if len(configs) == 1:
        return configs[0], cut
    every = tuple(replace(arena, source=config.source) for config in configs for arena in config.arenas)
    return ArenaConfig(every, randomize=True, source=found), cut


def _cut(config: ArenaConfig) -> int:
    """No cut where every arena ends by itself. Otherwise, later than any time limit."""
    limits = [arena.time_limit for arena in config.arenas]
    return 0 if all(limits) else max(suites.EPISODE_STEPS, 2 * math.ceil(max(limits)))
