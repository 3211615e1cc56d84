"""Arena files as the tables that the kernels read, and the refusal of what they cannot run."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.engine.assembly import Assembly
from episodic_aif.arena.engine.catalogue import KINDS, kinds_under
from episodic_aif.arena.engine.recipes import LONGEST, Gallery, check, starts
from episodic_aif.arena.engine.records import (
    BODY,
    LAYOUT,
    OPERATION,
    PART,
    RECIPE,
    RULES,
    TALLY,
    WORLD,
    filled,
)
from episodic_aif.arena.engine.shapes import PART_COUNT
from episodic_aif.arena.rule_sets import CURRENT, Rules
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError

FULL_HEALTH = 100.0
SMALLEST_RESOLUTION, LARGEST_RESOLUTION = 4, 2048
MOST_BODIES_IN_FILE = 600_000


class Tables(NamedTuple):
    worlds: np.ndarray  # WORLD [N]
    bodies: np.ndarray  # BODY
    parts: np.ndarray  # PART
    played: np.ndarray  # bool, one for each layout of each world
    tallies: np.ndarray  # TALLY [N, T]; T is the most that a layout needs
    layouts: np.ndarray  # LAYOUT; this and the rest never change
    recipes: np.ndarray  # RECIPE
    operations: np.ndarray  # OPERATION
    cells: np.ndarray  # uint8: the Cells of every picture
    blackouts: np.ndarray  # int64, in ticks
    rules: np.ndarray  # RULES [1]


def check_resolution(resolution: int) -> None:
    if not isinstance(resolution, Integral) or not SMALLEST_RESOLUTION <= resolution <= LARGEST_RESOLUTION:
        raise UserError(
            f"the resolution must be a whole number from {SMALLEST_RESOLUTION} to {LARGEST_RESOLUTION}, "
            f"not {resolution!r}"
        )


def check_supported(config: ArenaConfig) -> None:
    """Raise a UserError that names the first thing which cannot be played."""
    _assemble(config, CURRENT, Gallery(), checking=True)


def _assemble(config: ArenaConfig, rules: Rules, gallery: Gallery, checking: bool = False) -> list[Assembly]:
    if not config.arenas:
        raise UserError(f"{config.source} holds no arena")
    kinds = KINDS if checking else kinds_under(rules)
    assemblies, bodies = [], 0
    for arena in config.arenas:
        assemblies.append(assembly := Assembly(kinds, rules, gallery))
        source = arena.source or config.source
        for item in arena.items:
            try:
                check(item)
                if not checking or item.options or kinds[item.name].pieces:  # nothing else can be wrong
                    assembly.add(item)
            except UserError as error:
                where = f"{source}, line {item.line}" if item.line else source
                raise UserError(f"{where}: {error}") from None
        if (bodies := bodies + len(assembly.objects)) > MOST_BODIES_IN_FILE:
            raise UserError(
                f"{source}: its arenas are over the limit of {MOST_BODIES_IN_FILE:,} bodies in all"
            )
    return assemblies


def build_tables(configs: Sequence[ArenaConfig], rules: Rules, gallery: Gallery) -> Tables:
    """Worlds that share a config share its layouts, and each has room for its own largest one."""
    layouts: list[np.ndarray] = []
    recipes: list[np.ndarray] = []
    operations: list[np.ndarray] = []
    blackouts: list[int] = []
    known: dict[int, tuple[int, int, int]] = {}  # config -> its first layout, most bodies, most parts
    for config in configs:
        if id(config) in known:
            continue
        first_layout, most_bodies, most_parts = len(layouts), 0, 0
        opener = 0
        for number, assembly in enumerate(_assemble(config, rules, gallery)):
            arena, objects = config.arenas[number], assembly.objects
            assembly.starts = assembly.starts[:1] if rules.early_placement else assembly.starts
            firsts = {"recipe": len(recipes), "operation": len(operations), "blackout": len(blackouts)}
            layouts.append(_layout(arena, assembly, rules, opener, firsts))
            recipes += (
                assembly.starts or starts(Item("Agent"), kinds_under(rules)["Agent"], rules)
            ) + objects
            operations += assembly.operations
            blackouts += [rules.ticks_per_time_unit * max(-LONGEST, min(t, LONGEST)) for t in arena.blackouts]
            opener = opener if arena.merge_next else number + 1
            most_bodies = max(most_bodies, 1 + len(objects))
            most_parts = max(most_parts, sum(PART_COUNT[each["shape"].item()] for each in objects))
        known[id(config)] = first_layout, most_bodies, most_parts

    worlds = np.zeros(len(configs), WORLD)
    worlds["first_layout"], bodies, parts = np.array([known[id(config)] for config in configs]).T
    worlds["layouts"] = [len(config.arenas) for config in configs]
    worlds["shuffle"] = [config.randomize for config in configs]
    worlds["layout"] = -1
    for field, counts in (("first_body", bodies), ("first_part", parts), ("first_played", worlds["layouts"])):
        worlds[field] = np.cumsum(counts) - counts
    return Tables(
        worlds,
        np.zeros(bodies.sum(), BODY),
        np.zeros(parts.sum(), PART),
        np.zeros(worlds["layouts"].sum(), bool),
        np.zeros((len(configs), max(layout["tallies"] for layout in layouts)), TALLY),
        _table(layouts, LAYOUT),
        _table(recipes, RECIPE),
        _table(operations, OPERATION),
        gallery.cells(),
        np.array(blackouts, np.int64),
        _rules(rules).reshape(1),
    )


def _table(records: Sequence[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """`np.array` would compare and copy each record a field at a time."""
    return np.ndarray(len(records), dtype, bytearray().join(record.tobytes() for record in records))


def _rules(rules: Rules) -> np.ndarray:
    health_per_reward = FULL_HEALTH if rules.health else 0.0
    return filled(RULES, **vars(rules), health_per_reward=health_per_reward, bouncy=bool(rules.bounces))


def _layout(
    arena: Arena, assembly: Assembly, rules: Rules, opener: int, firsts: dict[str, int]
) -> np.ndarray:
    ticks = rules.ticks_per_time_unit * max(arena.time_limit, 0)
    lively = arena.show_notification or any(each["role"] or each["pieces"] for each in assembly.objects)
    return filled(
        LAYOUT,
        first_recipe=firsts["recipe"],
        starts=max(len(assembly.starts), 1),
        objects=len(assembly.objects),
        agent_listed=bool(assembly.starts),
        first_operation=firsts["operation"],
        notifies=arena.show_notification,
        tallies=1 + len(assembly.objects) + len(assembly.operations) if lively else 0,
        merge_next=arena.merge_next,
        must_complete=arena.must_complete,
        opener=opener,
        tick_cost=1 / ticks if ticks else 0.0,
        last_tick=0 if rules.health else min(ticks, LONGEST),
        pass_mark=arena.pass_mark,
        first_blackout=firsts["blackout"],
        blackouts=len(arena.blackouts),
        random_seed=arena.random_seed % 2**64,
    )
