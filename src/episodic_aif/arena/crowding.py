"""Finding, before any episode, the objects of a file that have no place to stand."""

import warnings
from dataclasses import replace

from episodic_aif.arena.embedded import CrowdedArenaWarning, EmbeddedArenas
from episodic_aif.arena.rule_sets import RulesLike
from episodic_aif.arena.spec import ArenaConfig

LAYOUTS = 20


def never_placed(config: ArenaConfig, rules: RulesLike) -> list[str]:
    """A message for each item that was crowded out of every one of LAYOUTS layouts of its arena."""
    messages: list[str] = []
    for arena in config.arenas:
        alone = replace(config, arenas=(replace(arena, merge_next=False),))
        always = _crowded_out(alone, rules, seed=0)
        for seed in range(1, LAYOUTS):
            if always:
                again = _crowded_out(alone, rules, seed)
                always = [message for message in always if message in again]
        messages += (f"{message}: it never finds a place, in {LAYOUTS} layouts tried" for message in always)
    return list(dict.fromkeys(messages))


def _crowded_out(config: ArenaConfig, rules: RulesLike, seed: int) -> list[str]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        EmbeddedArenas([config], seed=seed, rules=rules, camera=False).reset()
    return [str(warning.message) for warning in caught if warning.category is CrowdedArenaWarning]
