"""A batch of arenas in one kernel, any of which can be given another config between two steps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from episodic_aif.arena.embedded import EmbeddedArenas, first_random
from episodic_aif.arena.engine import kernel
from episodic_aif.arena.engine.blueprints import build_tables
from episodic_aif.arena.engine.recipes import Gallery
from episodic_aif.arena.interface import Observation
from episodic_aif.arena.spec import Arena, ArenaConfig

_SLOTTED = ("bodies", "parts", "played", "layouts", "recipes", "operations", "cells", "blackouts")
_POINTERS = {  # a table and its field -> the table that this holds a place in
    ("worlds", "first_layout"): "layouts",
    ("worlds", "first_played"): "played",
    ("worlds", "first_body"): "bodies",
    ("worlds", "first_part"): "parts",
    ("layouts", "first_recipe"): "recipes",
    ("layouts", "first_operation"): "operations",
    ("layouts", "first_blackout"): "blackouts",
    ("recipes", "first_cell"): "cells",
    ("bodies", "recipe"): "recipes",
}


class ReplaceableArenas(EmbeddedArenas):
    """Every arena has a slot of one size in each table, and the slots grow when a config needs more.

    They are empty until `begin` fills them, and their state cannot be saved.
    """

    def __init__(self, count: int, **options: Any) -> None:
        super().__init__([ArenaConfig((Arena(),)) for _ in range(count)], seed=0, **options)
        self._room = {name: len(getattr(self._tables, name)) // count for name in _SLOTTED}
        self.reset()

    def begin(self, index: int, config: ArenaConfig, seed: int, max_steps: int) -> Observation:
        """Its first episode, as in `EmbeddedArenas([config], seed=seed)`. It returns that one start."""
        own = build_tables([config], self.rules, Gallery())._asdict()
        own["worlds"]["max_steps"], own["worlds"]["random"] = max_steps, first_random(seed, 0)
        self._make_room({name: len(own[name]) for name in _SLOTTED}, own["tallies"].shape[1])
        _shift(own, {name: index * room for name, room in self._room.items()})
        for name, room in (*self._room.items(), ("worlds", 1)):
            _bytes(getattr(self._tables, name)[index * room :][: len(own[name])])[:] = _bytes(own[name])
        self._configs[index] = config

        sights = self._blank_sights()
        share = self._shares[0]._replace(first=index, stop=index + 1)
        kernel.run(kernel.RESTART, 0, self._orders, sights, self._tables, *share)
        self._report_crowding(index)
        senses = self._observation(sights)
        return Observation._make(None if sense is None else sense[index : index + 1] for sense in senses)

    def _report_crowding(self, only: int | None = None) -> None:
        if only is not None:  # the kernel's own restarts are never played
            super()._report_crowding(only)

    def _make_room(self, needed: Mapping[str, int], tallies: int) -> None:
        old, count = self._tables._asdict(), len(self)
        if tallies <= old["tallies"].shape[1] and all(needed[name] <= self._room[name] for name in needed):
            return
        room = {name: now if needed[name] <= now else 2 * needed[name] for name, now in self._room.items()}
        slots = {name: _widened(old[name].reshape(count, self._room[name]), room[name]) for name in room}
        moves = {name: np.arange(count)[:, None] * (room[name] - self._room[name]) for name in room}
        _shift(slots | {"worlds": old["worlds"][:, None]}, moves)
        self._tables = self._tables._replace(
            tallies=_widened(old["tallies"], max(tallies, old["tallies"].shape[1])),
            **{name: rows.reshape(-1) for name, rows in slots.items()},
        )
        self._room = room
        self._shares = [share._replace(scratch=kernel.new_scratch(room["bodies"])) for share in self._shares]
        vars(self).pop("_single", None)  # it holds the old tables


def _bytes(records: np.ndarray) -> np.ndarray:
    """NumPy copies records a field at a time, which takes tens of times longer."""
    return records.view(np.uint8)


def _widened(rows: np.ndarray, width: int) -> np.ndarray:
    if width == rows.shape[1]:
        return rows
    wider = np.zeros((len(rows), width), rows.dtype)
    _bytes(wider)[:, : rows.shape[1] * rows.itemsize] = _bytes(rows)
    return wider


def _shift(tables: Mapping[str, np.ndarray], moves: Mapping[str, Any]) -> None:
    for (table, field), target in _POINTERS.items():
        places = tables[table][field]
        places += moves[target]
