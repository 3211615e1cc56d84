"""Running what a button or a data zone sets off."""

from typing import NamedTuple

import numpy as np

from episodic_aif.arena.engine.placement import launch, place, uniform
from episodic_aif.arena.engine.records import MOST_BIRTHS, Act, Record
from episodic_aif.arena.engine.rules import pay, wake_around
from episodic_aif.arena.engine.vectors import ZERO, compiled, get, put, put_row


class Scene(NamedTuple):
    """One running arena."""

    recipes: np.ndarray  # RECIPE
    operations: np.ndarray  # OPERATION, of its layout
    bodies: np.ndarray  # BODY
    parts: np.ndarray  # PART
    tallies: np.ndarray  # TALLY: one for each body, then one for each operation
    box: np.ndarray  # PART [1], to test places with


@compiled
def start_tally(world: Record, tally: Record) -> None:
    tally.since, tally.pressed_at, tally.count, tally.released = world.ticks, 0, 0, 0
    tally.inside, tally.share = False, 0.0


@compiled
def report_birth(maker: Record, made: Record, outcome: Record) -> None:
    if outcome.births < MOST_BIRTHS:
        outcome.maker[outcome.births], outcome.made[outcome.births] = maker.recipe, made.recipe
        put_row(outcome.made_at, outcome.births, get(maker.position))
        outcome.births += 1


@compiled
def _is_taken(scene: Scene, first: int, operation: Record) -> bool:
    """Whether anything is left of the item in a slot. What that item made in its turn does not count."""
    level, taken = scene.recipes[scene.bodies[first].recipe].level, False
    for index in range(first, first + operation.count):
        body = scene.bodies[index]
        taken |= body.present and scene.recipes[body.recipe].level == level
    return taken


@compiled
def _spawn(world: Record, scene: Scene, source: int, operation: Record, outcome: Record) -> None:
    """Fill the first free slot. An item that finds no place is dropped."""
    for slot in range(operation.slots):
        first = operation.first + slot * operation.count
        if _is_taken(scene, first, operation):
            continue
        level, last = scene.recipes[scene.bodies[first].recipe].level, -1
        for index in range(first, first + operation.count):
            body = scene.bodies[index]
            recipe = scene.recipes[body.recipe]
            if recipe.level == level and not recipe.is_piece:
                place(world, index, recipe.yaw, scene.recipes, scene.bodies, scene.parts, scene.box[0])
                body.crowded_out = False
                if body.present:
                    launch(body, recipe)
                    start_tally(world, scene.tallies[index])
                    last = index
        if last >= 0:  # the player reports one, however many copies the item has
            report_birth(scene.bodies[source], scene.bodies[last], outcome)
        return


@compiled
def _remove(scene: Scene, operation: Record) -> None:
    for index in range(operation.first, operation.first + operation.count):
        body = scene.bodies[index]
        if body.present:
            body.present = False
            wake_around(body, scene.bodies)


@compiled
def _draw(world: Record, operations: np.ndarray, choice: Record) -> int:
    """One of its operations. Their weights add up to 1."""
    left = uniform(world)
    for index in range(choice.first, choice.first + choice.count - 1):
        left -= operations[index].weight
        if left < 0:
            return index
    return choice.first + choice.count - 1


@compiled
def set_off(world: Record, rules: Record, scene: Scene, source: int, outcome: Record) -> bool:
    """Run the operations of the body `source`, in order. Returns whether that completes the arena."""
    recipe, completed = scene.recipes[scene.bodies[source].recipe], False
    for start in range(recipe.first_operation, recipe.first_operation + recipe.operations):
        index = start
        while index >= 0:  # an operation hands on to one other at most
            operation, tally = scene.operations[index], scene.tallies[len(scene.bodies) + index]
            index = -1
            if operation.act == Act.CHOOSE:
                index = _draw(world, scene.operations, operation)
            elif operation.act == Act.LIMIT and tally.count != operation.amount:
                tally.count += 1
                index = operation.first
            elif operation.act == Act.PAY or operation.act == Act.END:
                pay(world, rules, outcome, operation.amount)
                outcome.granted = True
                completed |= operation.act == Act.END
            elif operation.act == Act.KEEP_PAYING:
                scene.tallies[source].reward_per_tick += operation.amount
            elif operation.act == Act.FREEZE:
                put(scene.bodies[0].velocity, ZERO)
                scene.tallies[0].frozen_until = world.ticks + int(operation.amount)
            elif operation.act == Act.TOGGLE and _is_taken(scene, operation.first, operation):
                _remove(scene, operation)
            elif operation.act == Act.TOGGLE or operation.act == Act.SPAWN:
                _spawn(world, scene, source, operation, outcome)
    return completed
