"""Copying the embedded arena's tables out and back in."""

import hashlib
from collections.abc import Mapping
from functools import cache, partial

import numpy as np

from episodic_aif.arena.engine.blueprints import Tables
from episodic_aif.arena.engine.records import REMEMBERED_CONTACTS
from episodic_aif.arena.engine.shapes import PART_COUNT
from episodic_aif.arena.rule_sets import CURRENT, Rules
from episodic_aif.errors import UserError

_CHANGING = ("worlds", "bodies", "parts", "played", "tallies")
_FIXED_FIELDS = (
    "first_layout",
    "layouts",
    "shuffle",
    "first_played",
    "first_body",
    "first_part",
    "max_steps",
)


def save(tables: Tables, rules: Rules) -> dict[str, np.ndarray]:
    held = [name for name in _CHANGING if name != "tallies" or tables.tallies.size]
    state = {name: getattr(tables, name).view(np.uint8).copy() for name in held}
    return state | {"arenas": _fingerprint(tables, rules)}


def restore(tables: Tables, rules: Rules, state: Mapping[str, np.ndarray]) -> None:
    """Overwrite `tables`, or raise a UserError and leave them as they were."""
    own = save(tables, rules)
    if "tallies" in own:  # the first release kept none, and had nothing to tally
        state = {"tallies": np.zeros_like(own["tallies"]), **state}
    fits = all(name in state and np.shape(state[name]) == array.shape for name, array in own.items())
    if not fits or not np.array_equal(state["arenas"], own["arenas"]):
        raise UserError(
            "this saved state belongs to other arenas or rules, or to another version of episodic-aif"
        )
    saved = {
        name: np.array(state[name], np.uint8).view(getattr(tables, name).dtype)
        for name in _CHANGING
        if name in own
    }
    for field in _FIXED_FIELDS:
        saved["worlds"][field] = tables.worlds[field]
    if not _indices_are_sound(tables._replace(**saved)):
        raise UserError("this saved state of the arenas is damaged")
    for name, array in saved.items():
        getattr(tables, name)[:] = array


def _fingerprint(tables: Tables, rules: Rules) -> np.ndarray:
    """Of what the arenas hold, whatever their files are called and however these are laid out."""
    digest = hashlib.sha256(b"" if rules.name == CURRENT.name else rules.name.encode())
    contents = cache(partial(_contents, tables))  # worlds may share their layouts
    for first, count in tables.worlds[["first_layout", "layouts"]].tolist():
        digest.update(contents(first, count))
    for field in ("act", "amount", "weight"):
        digest.update(tables.operations[field].tobytes())
    return np.frombuffer(digest.digest(), np.uint8).copy()


def _contents(tables: Tables, first: int, count: int) -> bytes:
    fields = [tables.recipes[field] for field in ("kind", "position", "yaw", "smallest", "largest")]
    parts = []
    for layout in tables.layouts[first:][:count]:
        start, recipes = layout["first_recipe"], layout["starts"] + layout["objects"]
        parts.append(tables.blackouts[layout["first_blackout"] :][: layout["blackouts"]].tobytes())
        parts += [field[start : start + recipes].tobytes() for field in fields]
        parts.append(layout["tick_cost"].tobytes() + layout["pass_mark"].tobytes())
    return b"".join(parts)


def _within(values: np.ndarray, stop: np.ndarray | int) -> bool:
    return bool(((values >= 0) & (values < stop)).all())


def _indices_are_sound(tables: Tables) -> bool:
    """The kernel checks no bounds, so whatever it uses as an index is checked here."""
    worlds, bodies = tables.worlds, tables.bodies
    body_room = np.diff(worlds["first_body"], append=len(bodies))
    part_room = np.repeat(np.diff(worlds["first_part"], append=len(tables.parts)), body_room)
    return (
        _within(worlds["layout"] + (worlds["bodies"] == 0), worlds["layouts"])
        and _within(worlds["bodies"], body_room + 1)
        and _within(bodies["recipe"], len(tables.recipes))
        and _recipes_are_their_own(tables, body_room)
        and _within(bodies["shape"], len(PART_COUNT))
        and np.array_equal(bodies["parts"], PART_COUNT[bodies["shape"]])
        and _within(bodies["first_part"], part_room - bodies["parts"] + 1)
        and _within(bodies["remembered"], REMEMBERED_CONTACTS * (bodies["parts"] > 0) + 1)
    )


def _recipes_are_their_own(tables: Tables, body_room: np.ndarray) -> bool:
    """Recipes and operations refer to bodies by their places in the layout."""
    worlds = tables.worlds
    layouts = tables.layouts[worlds["first_layout"] + worlds["layout"].clip(0)]
    places = np.arange(len(tables.bodies)) - np.repeat(worlds["first_body"], body_room)
    objects = (places > 0) & (places < np.repeat(worlds["bodies"], body_room))
    own = np.repeat(layouts["first_recipe"] + layouts["starts"] - 1, body_room) + places
    whole = (worlds["bodies"] == 0) | (worlds["bodies"] == 1 + layouts["objects"])
    return bool(whole.all()) and np.array_equal(tables.bodies["recipe"][objects], own[objects])
