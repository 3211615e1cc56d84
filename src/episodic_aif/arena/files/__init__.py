"""Animal-AI's arena files, read in the old or the current spelling and written in the current one."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from episodic_aif.arena.files import values as read
from episodic_aif.arena.files.values import Mistake, Reader, list_of
from episodic_aif.arena.names import current_name, nearest
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError
from episodic_aif.yaml_source import Node, excerpt, mistake, read_nodes

MAX_OBJECTS = 2000  # in one arena, counting every copy

OPERATIONS = (
    *("endEpisode", "grantReward", "grantContinuousReward", "freezeAgent", "toggleObject", "spawnObject"),
    *("operationFromList", "limitedInvocationsOperation", "noneOperation"),
)


@dataclass(frozen=True)
class Operation:
    """What a button or data zone sets off. Its fields are the Unity player's to interpret."""

    kind: str
    fields: Mapping[str, Any]


def arena_files(path: Path) -> list[Path]:
    """The file itself, or the arena files directly inside a folder, sorted by name."""
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        named = [file for file in path.iterdir() if file.suffix.lower() in (".yaml", ".yml")]
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from error
    # Hidden files are editors' locks and the `._name` companions that macOS leaves in archives.
    files = sorted(file for file in named if not file.name.startswith(".") and not file.is_dir())
    if not files:
        raise UserError(f"the folder {path} holds no .yaml or .yml file")
    return files


def load_arena_file(path: Path | str) -> ArenaConfig:
    root = read_nodes(Path(path))
    try:
        given = read.record(root, "an arena file", "!ArenaConfig", _CONFIG_FIELDS)
        if not given.get("arenas"):
            raise Mistake(root, "there is no arena under `arenas:`")
    except Mistake as error:
        raise mistake(path, error.line, error.cause) from None
    return ArenaConfig(given["arenas"], given.get("randomizeArenas", False), str(path))


def copies(item: Item) -> int:
    """How many objects an item makes."""
    if item.name == "Agent":
        return 1
    return max(1, len(item.positions), len(item.rotations), len(item.sizes), len(item.colors))


def _arenas(node: Node, field: str) -> tuple[Arena, ...]:
    """In the order of their keys; as in the player, a negative key takes the next free number."""
    numbered: dict[int, Node] = {}
    for key, child in ({} if read.is_blank(node) else read.fields(node, field, None)).items():
        number = read.whole_number(Node(key, child.line), "an arena's key")
        if number in numbered:
            raise Mistake(child, f"arena {number} is repeated; it is also on line {numbered[number].line}")
        numbered[number] = child
    free = (number for number in itertools.count() if number not in numbered)
    places = {number if number >= 0 else next(free): child for number, child in numbered.items()}
    arenas = tuple(_arena(places[number]) for number in sorted(places))
    if arenas and arenas[-1].merge_next:
        raise Mistake(places[max(places)], "the last arena has mergeNextArena, but no arena follows it")
    return arenas


def _arena(node: Node) -> Arena:
    given = read.record(node, "an arena", "!Arena", _ARENA_FIELDS)
    items = given.get("items", ())
    if (objects := sum(map(copies, items))) > MAX_OBJECTS:
        raise Mistake(node, f"this arena has {objects:,} objects, and the limit is {MAX_OBJECTS:,}")
    return Arena(
        items,
        time_limit=given.get("timeLimit", given.get("t", 0)),
        pass_mark=given.get("passMark", given.get("pass_mark", 0.0)),
        blackouts=given.get("blackouts", ()),
        merge_next=given.get("mergeNextArena", False),
        random_seed=given.get("randomSeed", given.get("random_seed", 0)),
    )


def _time_limit(node: Node, field: str) -> int:
    if (limit := read.whole_number(node, field)) < 0:
        raise read.expected(node, field, "a positive number, or 0 for no limit")
    return limit


def _blackouts(node: Node, field: str) -> tuple[int, ...]:
    times = list_of(read.whole_number)(node, field)
    if len(times) > 1 and (times[0] < 0 or any(a >= b for a, b in itertools.pairwise(times))):
        raise Mistake(node, f"{field} needs times in increasing order, or one negative number for a period")
    return times


def _object_name(node: Node, field: str) -> str:
    written = read.text(node, field, "an object's name")
    if not written:
        raise read.expected(node, field, "an object's name")
    if name := current_name(written):
        return name
    raise Mistake(node, f"unknown object {excerpt(written)}; the nearest is {nearest(written)}")


def _item(node: Node, field: str) -> Item:
    given = read.record(node, field, "!Item", _ITEM_FIELDS)
    if "name" not in given:
        raise Mistake(node, "this item has no name")
    placement = {key: given.pop(key, ()) for key in ("positions", "rotations", "sizes", "colors")}
    _check_decimal_comma(node, placement)
    name = given.pop("name")
    options = {key: value for key, value in given.items() if value != ()}
    return Item(name, **placement, options=options, line=node.line)


def _check_decimal_comma(item: Node, placement: Mapping[str, tuple[Any, ...]]) -> None:
    """`rotations: [22,5]` is valid YAML, and beside one position would add a copy at a random place."""
    others = max(len(values) for key, values in placement.items() if key != "rotations")
    if not 0 < others < len(placement["rotations"]):
        return
    rotations = next(
        child for key, child in read.fields(item, "", "!Item").items() if key.lower() == "rotations"
    )
    for entry in rotations.value:
        if isinstance(entry, Node) and entry.after_bare_comma and str(entry.value).isdigit():
            cause = "rotations has more entries than the other lists; write a decimal comma as a point"
            raise Mistake(entry, f"{cause}, or put a space after a comma that separates")


def _operation(node: Node, field: str) -> Operation:
    tag = node.tag or ""
    kind = next((known for known in OPERATIONS if f"!{known.lower()}" == tag.lower()), None)
    if kind is None:
        if not tag:
            raise Mistake(node, f"an operation needs a tag, such as !{OPERATIONS[0]}")
        raise Mistake(node, f"unknown operation {excerpt(tag)}; the nearest is !{nearest(tag, OPERATIONS)}")
    given = read.fields(node, field, tag)
    return Operation(kind, {key: _operation_field(child, key) for key, child in given.items()})


def _operation_field(node: Node, field: str) -> Any:
    if isinstance(node.value, list):
        return list_of(_operation_field)(node, field)
    if node.tag or isinstance(node.value, dict):
        by_tag: dict[str, Reader] = {"!item": _item, "": _item, "!vector3": _tagged_vector}
        return by_tag.get((node.tag or "").lower(), _operation)(node, field)
    value = node._replace(quoted=False).scalar()  # the player reads '0.5' as a number too
    if isinstance(value, float) or re.fullmatch(r"[-+]?[0-9]+,[0-9]+|nan", node.value.lower()):
        return read.number(node, field)
    return value


def _tagged_vector(node: Node, field: str) -> "_Tagged":
    return _vector(read.vector(node, field))


_NUMBER_LISTS = (
    *("rotations", "frozenAgentDelays", "delays", "initialValues", "finalValues", "changeRates"),
    *("timesBetweenSpawns", "ripenTimes", "doorDelays", "timesBetweenDoorOpens"),
    *("moveDurations", "resetDurations", "rewardWeights"),
)
_VECTOR_LISTS = ("positions", "sizes")
_COLOUR_LISTS = ("colors", "spawnColors")
_VECTORS = ("rewardSpawnPos", "spawnedRewardSize")
_ITEM_FIELDS: dict[str, Reader] = {
    "name": _object_name,
    **dict.fromkeys(_VECTOR_LISTS, list_of(read.vector)),
    **dict.fromkeys(_COLOUR_LISTS, list_of(read.colour)),
    **dict.fromkeys(_NUMBER_LISTS, list_of(read.number)),
    **dict.fromkeys(_VECTORS, read.vector),
    **dict.fromkeys(("spawnCounts", "maxRewardCounts"), list_of(read.whole_number)),
    **dict.fromkeys(("skins", "symbolNames", "triggerZoneID"), list_of(read.text)),
    "rewardNames": list_of(_object_name),
    "spawnProbability": read.number,
    "zoneVisibility": read.flag,
    "operations": list_of(_operation),
}
_ARENA_FIELDS: dict[str, Reader] = {
    "items": list_of(_item),
    **dict.fromkeys(("timeLimit", "t"), _time_limit),
    **dict.fromkeys(("passMark", "pass_mark"), read.number),
    **dict.fromkeys(("randomSeed", "random_seed"), read.whole_number),
    "blackouts": _blackouts,
    "mergeNextArena": read.flag,
}
_CONFIG_FIELDS: dict[str, Reader] = {
    "arenas": _arenas,
    "randomizeArenas": read.flag,
    # These serve human play alone, so they are checked and not kept.
    **dict.fromkeys(("showNotification", "canResetEpisode", "canChangePerspective"), read.flag),
}


def dump_arena(config: ArenaConfig) -> str:
    """The text of a file that loads as `config`, in the spelling of the current Unity player."""
    arenas = dict(enumerate(config.arenas))
    root = _Tagged("!ArenaConfig", {"randomizeArenas": config.randomize, "arenas": arenas})
    return yaml.dump(root, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=1000)


@dataclass(frozen=True)
class _Tagged:
    tag: str
    fields: Mapping[str, Any]


def _vector(triple: Any) -> _Tagged:
    return _Tagged("!Vector3", dict(zip("xyz", map(float, triple), strict=True)))


def _colour(triple: Any) -> _Tagged:
    return _Tagged("!RGB", dict(zip("rgb", map(float, triple), strict=True)))


def _arena_fields(arena: Arena) -> dict[str, Any]:
    optional = {
        "blackouts": arena.blackouts,
        "mergeNextArena": arena.merge_next,
        "randomSeed": arena.random_seed,
    }
    always = {"timeLimit": arena.time_limit, "passMark": float(arena.pass_mark)}
    return always | {key: value for key, value in optional.items() if value} | {"items": arena.items}


def _item_fields(item: Item) -> dict[str, Any]:
    rotations = tuple(map(float, item.rotations))
    placement = {"positions": item.positions, "rotations": rotations, "sizes": item.sizes}
    written: dict[str, Any] = {"name": item.name}
    for key, value in {**placement, "colors": item.colors, **item.options}.items():
        if key in _VECTORS:
            value = _vector(value)
        elif key in _VECTOR_LISTS + _COLOUR_LISTS:
            value = tuple(map(_vector if key in _VECTOR_LISTS else _colour, value))
        if value != ():
            written[key] = value
    return written


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> yaml.Node:
        match data:
            case Arena():
                return self.represent_mapping("!Arena", _arena_fields(data))
            case Item():
                return self.represent_mapping("!Item", _item_fields(data))
            case Operation(kind, fields):
                return self.represent_mapping(f"!{kind}", fields)
            case _Tagged(tag, fields):
                return self.represent_mapping(tag, fields)
        return super().represent_data(data)
