"""What the fields of an arena file mean, in the old spelling and in the current one."""

import itertools
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from episodic_aif.arena.files import generators, slips
from episodic_aif.arena.files import values as read
from episodic_aif.arena.files.values import Mistake, Reader, list_of
from episodic_aif.arena.names import OBJECTS, OPERATIONS, current_name, nearest
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Operation, Tagged, copies
from episodic_aif.yaml_source import Node, excerpt, mistake, read_nodes

MAX_OBJECTS = 2000  # in one arena, counting every copy
MAX_OBJECTS_IN_FILE = 500_000


def load_arena_file(path: Path | str, *, lenient: bool = False) -> ArenaConfig:
    """With `lenient`, a slip that the Unity player passes over in silence is a warning, and no error."""
    with slips.reading(path, lenient):
        root = read_nodes(Path(path), on_repeat=slips.note_repeat)
        try:
            given = _config_fields(root)
            if not given.get("arenas"):
                raise Mistake(root, "there is no arena under `arenas:`")
        except Mistake as error:
            raise mistake(path, error.line, error.cause) from None
    arenas = given["arenas"]
    if given.get("showNotification") or any(
        arena.show_notification for arena in arenas
    ):  # for the whole file
        arenas = tuple(replace(arena, show_notification=True) for arena in arenas)
    return ArenaConfig(arenas, given.get("randomizeArenas", False), str(path))


def _config_fields(root: Node) -> dict[str, Any]:
    """Looking for a generator's traces would slow every large file, so that waits for a mistake."""
    read_root = partial(read.record, field="an arena file", tag="!ArenaConfig", readers=_CONFIG_FIELDS)
    with suppress(Mistake):
        return read_root(root)
    return read_root(generators.plain(root))


def _arenas(node: Node, field: str) -> tuple[Arena, ...]:
    """In the order of their keys. As in the player, a negative key follows the highest so far."""
    written: dict[int, Node] = {}
    for key, child in ({} if read.is_blank(node) else read.fields(node, field, None)).items():
        number = read.whole_number(Node(key, child.line), "an arena's key")
        if number in written:
            slips.note_repeat(
                child.line, f"arena {number} is repeated; it is also on line {written[number].line}"
            )
        written[number] = child
    places: dict[int, Node] = {}
    free = 0
    for number, child in written.items():
        place = free if number < 0 or number in places else number
        places[place], free = child, max(free, place + 1)
    arenas, objects = [], 0
    for _, child in sorted(places.items()):
        arenas.append(_arena(child))
        if (objects := objects + sum(map(copies, arenas[-1].items))) > MAX_OBJECTS_IN_FILE:
            raise Mistake(child, f"the file has more than the limit of {MAX_OBJECTS_IN_FILE:,} objects")
    if arenas and arenas[-1].merge_next:
        raise Mistake(places[max(places)], "the last arena has mergeNextArena, but no arena follows it")
    return tuple(arenas)


def _arena(node: Node) -> Arena:
    given = read.record(node, "an arena", "!Arena", _ARENA_FIELDS)
    items = tuple(item for item in given.get("items", ()) if item.name in OBJECTS)
    if (objects := sum(map(copies, items))) > MAX_OBJECTS:
        raise Mistake(node, f"this arena has {objects:,} objects, and the limit is {MAX_OBJECTS:,}")
    for second in [item for item in items if item.name == "Agent"][1:]:
        slips.warn(
            second.line, "an arena has one agent, so only its first Agent item counts, as in player 4.3.1"
        )
    return Arena(
        items,
        time_limit=given.get("timeLimit", given.get("t", 0)),
        pass_mark=given.get("passMark", given.get("pass_mark", 0.0)),
        blackouts=given.get("blackouts", ()),
        merge_next=given.get("mergeNextArena", False),
        random_seed=given.get("randomSeed", given.get("random_seed", 0)),
        show_notification=given.get("showNotification", False),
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
    if name := current_name(written):
        return name
    unknown = f"unknown object {excerpt(written)}; the nearest is {nearest(written)}"
    slips.note(node.line, unknown if written else "this item has no name", "leaves it out")
    return written


def _item(node: Node, field: str) -> Item:
    given = read.record(node, field, "!Item", _ITEM_FIELDS)
    name = given.pop("name") if "name" in given else _object_name(Node("", node.line), "name")
    placement = {key: given.pop(key, ()) for key in ("positions", "rotations", "sizes", "colors")}
    _check_decimal_comma(node, placement)
    options = {key: value for key, value in given.items() if value != ()}
    return Item(name, **placement, options=options, line=node.line)


def _check_decimal_comma(item: Node, placement: Mapping[str, tuple[Any, ...]]) -> None:
    """`rotations: [22,5]` is valid YAML, and beside one position would add a copy at a random place.

    `[0,180,270]` and `[0,90]` are plainly lists of angles, and pass.
    """
    others = max(len(values) for key, values in placement.items() if key != "rotations")
    if not 0 < others < len(placement["rotations"]):
        return
    written = read.fields(item, "", "!Item")
    entries: Any = next(child.value for key, child in written.items() if key.lower() == "rotations")
    if any(a.after_bare_comma and b.after_bare_comma for a, b in itertools.pairwise(entries)):
        return
    for entry in entries:
        if entry.after_bare_comma and re.fullmatch(r"(?!30|45|60|90)[0-9]{1,2}", entry.value):
            cause = (
                "rotations has more entries than the other lists; write a decimal comma as a point, "
                "or put a space after a comma that separates"
            )
            return slips.note(entry.line, cause, "takes the comma to separate two angles")


def _operation(node: Node, field: str) -> Operation:
    tag = node.tag or ""
    kind = next((known for known in OPERATIONS if f"!{known.lower()}" == tag.lower()), None)
    if kind is None:
        if not tag:
            raise Mistake(node, f"an operation needs a tag, such as !{OPERATIONS[0]}")
        raise Mistake(node, f"unknown operation {excerpt(tag)}; the nearest is !{nearest(tag, OPERATIONS)}")
    fields: dict[str, Any] = {}
    for written, child in read.fields(node, field, tag).items():
        # A field that is not known is kept as written, since a later player may have it.
        name = next((known for known in _OPERATION_FIELDS if known.lower() == written.lower()), written)
        if name in fields:
            raise Mistake(child, f"{name} is repeated, as {excerpt(written)}")
        fields[name] = _OPERATION_FIELDS.get(name, _operation_field)(child, name)
    return Operation(kind, fields)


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


def _tagged_vector(node: Node, field: str) -> Tagged:
    return Tagged("!Vector3", dict(zip("xyz", read.vector(node, field), strict=True)))


_NUMBER_LISTS = (
    *("rotations", "frozenAgentDelays", "delays", "initialValues", "finalValues", "changeRates"),
    *("timesBetweenSpawns", "ripenTimes", "doorDelays", "timesBetweenDoorOpens"),
    *("moveDurations", "resetDurations", "rewardWeights"),
)
VECTOR_LISTS = ("positions", "sizes")
COLOUR_LISTS = ("colors", "spawnColors")
VECTORS = ("rewardSpawnPos", "spawnedRewardSize")
_ITEM_FIELDS: dict[str, Reader] = {
    "name": _object_name,
    **dict.fromkeys(VECTOR_LISTS, list_of(read.vector)),
    **dict.fromkeys(COLOUR_LISTS, list_of(read.colour)),
    **dict.fromkeys(_NUMBER_LISTS, list_of(read.number)),
    **dict.fromkeys(VECTORS, read.vector),
    **dict.fromkeys(("spawnCounts", "maxRewardCounts"), list_of(read.whole_number)),
    **dict.fromkeys(("skins", "symbolNames", "triggerZoneID"), list_of(read.text)),
    "rewardNames": list_of(_object_name),
    "spawnProbability": read.number,
    "zoneVisibility": read.flag,
    "operations": list_of(_operation),
}
_OPERATION_FIELDS: dict[str, Reader] = {
    **dict.fromkeys(("reward", "rewardPerStep"), read.number),
    **dict.fromkeys(("freezeSteps", "maxInvocations"), read.whole_number),
    **dict.fromkeys(("objectInitiallyPresent", "spawnAndForget"), read.flag),
    "spawnable": _item,
    "operation": _operation,
    "operations": list_of(_operation),
    "operationWeights": list_of(read.number),
}
# Version 3 had these in each arena. All but the first serve human play alone, and are checked but not kept.
_PLAY_FIELDS: dict[str, Reader] = {
    **dict.fromkeys(("showNotification", "canResetEpisode", "canChangePerspective"), read.flag),
    **dict.fromkeys(("defaultPerspective", "initialPerspective"), read.whole_number),
}
_ARENA_FIELDS: dict[str, Reader] = {
    "items": list_of(_item),
    **dict.fromkeys(("timeLimit", "t"), _time_limit),
    **dict.fromkeys(("passMark", "pass_mark"), read.number),
    **dict.fromkeys(("randomSeed", "random_seed"), read.whole_number),
    "blackouts": _blackouts,
    "mergeNextArena": read.flag,
    **_PLAY_FIELDS,
}
_CONFIG_FIELDS: dict[str, Reader] = {
    "arenas": _arenas,
    "randomizeArenas": read.flag,
    **_PLAY_FIELDS,
}
