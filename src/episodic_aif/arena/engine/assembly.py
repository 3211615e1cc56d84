"""One arena's items as recipes and operations, with a body set aside for all that may appear later."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.arena.engine import recipes
from episodic_aif.arena.engine.catalogue import RANDOM, Kind
from episodic_aif.arena.engine.records import OPERATION, Act, Effect, Role, filled
from episodic_aif.arena.names import OPERATION_FIELDS, nearest
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.arena.spec import Item, Operation
from episodic_aif.errors import UserError

MOST_AT_ONCE = 64  # of the things that one spawner or one operation has made
MOST_BODIES = 10_000  # in an arena, counting those set aside, and each operation as one

_SIMPLE = {  # an operation's act, and the field that gives its amount
    "endEpisode": (Act.END, "reward"),
    "grantReward": (Act.PAY, "reward"),
    "grantContinuousReward": (Act.KEEP_PAYING, "rewardPerStep"),
    "freezeAgent": (Act.FREEZE, "freezeSteps"),
}


class _Origin(NamedTuple):
    """How an item comes to be in the arena."""

    level: int = 0  # how many makers deep it is
    waits: bool = False  # it is absent at the start


class Assembly:
    """Body k of the arena has the recipe `objects[k - 1]`. A mistake raises a UserError with no place."""

    def __init__(self, kinds: Mapping[str, Kind], rules: Rules, gallery: recipes.Gallery) -> None:
        self.starts: list[np.ndarray] = []
        self.objects: list[np.ndarray] = []
        self.operations: list[np.ndarray] = []
        self._kinds, self._rules, self._gallery = kinds, rules, gallery

    def add(self, item: Item) -> None:
        if item.name == "Agent":
            starts = recipes.starts(item, self._kinds["Agent"], self._rules)
            self.starts = self.starts or starts  # the player places the first item's agent, and no other
        else:
            self._add_object(item, _Origin())

    def _add_object(self, item: Item, origin: _Origin) -> None:
        recipes.check(item)
        kind, leaders = self._kinds[item.name], []
        for copy in range(recipes.count_copies(item, kind)):
            leader, *pieces = recipes.of_object(item, kind, self._rules, copy, self._gallery)
            if origin.level:
                for each in (leader, *pieces):
                    each["level"], each["waits"] = origin.level, origin.waits
                leader["lone"] |= origin.waits and kind.effect == Effect.YELLOW  # its quota stays 1
            self.objects += [leader, *pieces]
            leaders.append(leader)
            if kind.role in (Role.TREE, Role.DISPENSER):
                self._add_balls(leader, item, copy)
            self._check_size()
        if kind.role in (Role.DATA_ZONE, Role.BUTTON):  # as in the player, its copies share these
            operations = (*item.options.get("operations", ()), *_older_fields(item, kind))
            first = self._add_operations(operations, kind, origin)
            for leader in leaders:
                leader["first_operation"], leader["operations"] = first, len(operations)
                leader["role"] = kind.role if operations or kind.role == Role.BUTTON else Role.NONE

    def _add_balls(self, spawner: np.ndarray, item: Item, copy: int) -> None:
        colour = recipes.entry(item.options.get("spawnColors", ()), copy, RANDOM)
        fruit = Item("GoodGoalMulti", colors=(colour,), line=item.line)
        (ball,) = recipes.of_object(fruit, self._kinds[fruit.name], self._rules, 0, self._gallery)
        ball["level"], ball["waits"] = spawner["level"] + 1, True
        count = MOST_AT_ONCE if spawner["crop"] < 0 else min(int(spawner["crop"]), MOST_AT_ONCE)
        spawner["first_ball"], spawner["balls"] = len(self.objects) + 1, count
        self.objects += [ball] * count

    def _add_operations(
        self, operations: Sequence[Operation], owner: Kind, origin: _Origin, weights: Sequence[float] = ()
    ) -> int:
        """Lay them side by side, and return the place of the first."""
        first = len(self.operations)
        self.operations += [np.zeros((), OPERATION)] * len(operations)
        self._check_size()
        for k, operation in enumerate(operations):
            fields = self._encode(operation, owner, origin)
            self.operations[first + k] = filled(OPERATION, weight=recipes.entry(weights, k, 0), **fields)
        return first

    def _encode(self, operation: Operation, owner: Kind, origin: _Origin) -> dict[str, Any]:
        given, tag = _with_defaults(operation), f"!{operation.kind}"
        if operation.kind == "grantContinuousReward" and owner.role != Role.DATA_ZONE:
            raise UserError(f"{tag} pays while the agent is in a DataZone, so a button cannot have it")
        match operation.kind:
            case kind if kind in _SIMPLE:
                return {"act": _SIMPLE[kind][0], "amount": given[_SIMPLE[kind][1]]}
            case "operationFromList" if given["operations"]:
                choices = given["operations"]
                weights = _shares(given["operationWeights"], len(choices), "operationWeights", "operations")
                first = self._add_operations(choices, owner, origin, weights)
                return {"act": Act.CHOOSE, "first": first, "count": len(choices)}
            case "limitedInvocationsOperation":
                first = self._add_operations([given["operation"]], owner, origin)
                return {"act": Act.LIMIT, "amount": given["maxInvocations"], "first": first}
            case "toggleObject" if not given["spawnAndForget"]:
                waits = origin.waits or not given["objectInitiallyPresent"]
                return {"act": Act.TOGGLE} | self._add_slots(given["spawnable"], 1, origin.level + 1, waits)
            case "toggleObject" | "spawnObject":
                slots = self._add_slots(given["spawnable"], MOST_AT_ONCE, origin.level + 1, waits=True)
                return {"act": Act.SPAWN} | slots
        return {"act": Act.NOTHING}

    def _add_slots(self, item: Item, slots: int, level: int, waits: bool) -> dict[str, int]:
        if item.name == "Agent":
            raise UserError("an operation cannot spawn the Agent")
        first = len(self.objects) + 1
        for _ in range(slots):
            self._add_object(item, _Origin(level, waits))
        return {"first": first, "slots": slots, "count": (len(self.objects) + 1 - first) // slots}

    def _check_size(self) -> None:
        if len(self.objects) + len(self.operations) > MOST_BODIES:
            raise UserError(
                f"with all that its spawners and operations may make, this arena is over the limit of "
                f"{MOST_BODIES:,} bodies"
            )


def _with_defaults(operation: Operation) -> dict[str, Any]:
    if not isinstance(operation, Operation) or operation.kind not in OPERATION_FIELDS:
        raise UserError(f"{operation!r} is not one of the operations: {', '.join(OPERATION_FIELDS)}")
    defaults, tag = OPERATION_FIELDS[operation.kind], f"!{operation.kind}"
    for name, value in operation.fields.items():
        if name not in defaults:
            hint = f"the nearest is {nearest(name, defaults)}" if defaults else "it has none"
            raise UserError(f"unknown field {name!r} in {tag}; {hint}")
        if isinstance(value, float) and not math.isfinite(value):
            raise UserError(f"{name} in {tag} is not finite")
    given = {**defaults, **operation.fields}
    for name, value in given.items():
        if value is None:
            raise UserError(f"{tag} needs the field {name}")
    return given


def _shares(weights: Sequence[float], count: int, field: str, of: str) -> list[float]:
    weights = weights or [1.0] * count
    if len(weights) != count or min(weights) < 0 or sum(weights) <= 0:
        raise UserError(
            f"{field} needs one weight for each of the {count} {of}: none negative, and not all 0"
        )
    return [weight / sum(weights) for weight in weights]


def _older_fields(item: Item, kind: Kind) -> list[Operation]:
    """A button's `rewardNames` and the fields that go with it, as the operation that they stand for."""
    options = item.options
    names = options.get("rewardNames", ())
    if kind.role != Role.BUTTON or not names:
        return []
    position, size = options.get("rewardSpawnPos", (0, 0, 0)), options.get("spawnedRewardSize", (1, 1, 1))
    chance = min(max(options.get("spawnProbability", 1.0), 0.0), 1.0)
    choices = [Operation("noneOperation", {})]
    for k, name in enumerate(names):
        reward = Item(name, positions=(position if any(position) else RANDOM,), sizes=(size,), line=item.line)
        spawn = Operation("spawnObject", {"spawnable": reward})
        most = recipes.entry(options.get("maxRewardCounts", ()), k, -1)
        choices.append(Operation("limitedInvocationsOperation", {"operation": spawn, "maxInvocations": most}))
    shares = _shares(options.get("rewardWeights", ()), len(names), "rewardWeights", "rewardNames")
    weights = [1 - chance, *(chance * share for share in shares)]
    return [Operation("operationFromList", {"operations": choices, "operationWeights": weights})]
