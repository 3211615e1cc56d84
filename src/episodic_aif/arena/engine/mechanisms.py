"""One tick of the objects that act by themselves: data zones, buttons, trees and dispensers."""

import math

import numpy as np

from episodic_aif.arena.engine.geometry import distance_to_part, face_towards
from episodic_aif.arena.engine.models import TRIGGER_CENTRE, TRIGGER_HALF
from episodic_aif.arena.engine.operations import Scene, report_birth, set_off, start_tally
from episodic_aif.arena.engine.placement import carry, finish
from episodic_aif.arena.engine.records import GOLDEN_STEP, TICK, Motion, Record, Role
from episodic_aif.arena.engine.rules import pay, resize, wake_around
from episodic_aif.arena.engine.shapes import MASS_CENTRE
from episodic_aif.arena.engine.vectors import (
    ZERO,
    Vector,
    add,
    compiled,
    get,
    length,
    most,
    put,
    row,
    scramble,
    sub,
    times,
    to_local,
    to_world,
)

DOOR_TICKS = round(1 / TICK)  # to open or to shut
CROWN_CENTRE, FRUIT_REACH = (-0.1, 4.3, -0.1), 2.25  # from the tree's foot, in world axes


@compiled
def _watch_zone(world: Record, rules: Record, scene: Scene, index: int, outcome: Record) -> bool:
    agent, tally, completed = scene.bodies[0], scene.tallies[index], False
    part = scene.parts[scene.bodies[index].first_part]
    inside = distance_to_part(get(agent.position), part, agent.radius)[0] < agent.radius
    if inside and not tally.inside:
        tally.reward_per_tick = 0.0
        completed = set_off(world, rules, scene, index, outcome)
    if inside:
        pay(world, rules, outcome, tally.reward_per_tick)
    tally.inside = inside
    return completed


@compiled
def _watch_button(world: Record, rules: Record, scene: Scene, index: int, outcome: Record) -> bool:
    """It acts once it has sunk, and ignores the agent until it is back."""
    agent, button, tally = scene.bodies[0], scene.bodies[index], scene.tallies[index]
    recipe = scene.recipes[button.recipe]
    from_foot = add(to_local(button, sub(get(agent.position), get(button.position))), _mass_offset(button))
    x, y, z = sub(from_foot, TRIGGER_CENTRE)
    inside = length(most(sub((abs(x), abs(y), abs(z)), TRIGGER_HALF), ZERO)) < agent.radius
    if inside and not tally.inside and not tally.pressed_at:
        tally.pressed_at, outcome.pressed = world.ticks, True
    tally.inside = inside
    if not tally.pressed_at:
        return False
    since_sunk = world.ticks - tally.pressed_at - recipe.sink_ticks
    tally.share = 1 - abs(since_sunk) / max(recipe.sink_ticks if since_sunk < 0 else recipe.return_ticks, 1)
    if since_sunk >= recipe.return_ticks:
        tally.pressed_at, tally.share = 0, 0.0
    return since_sunk == 0 and set_off(world, rules, scene, index, outcome)


@compiled
def _mass_offset(body: Record) -> Vector:
    """From its foot to its centre of mass, in its own axes."""
    return times(get(body.size), row(MASS_CENTRE, body.shape))


@compiled
def _birthplace(spawner: Record, recipe: Record, number: int) -> Vector:
    """As in the player, a tree's nth fruit hangs in the same place in every episode."""
    foot = sub(get(spawner.position), to_world(spawner, _mass_offset(spawner)))
    if recipe.role == Role.DISPENSER:
        return add(foot, (0.0, recipe.birth_height, 0.0))
    azimuth = 2 * math.pi * scramble(np.uint64(2 * number + 1) * GOLDEN_STEP)
    tilt = math.pi * (0.2 + 0.6 * scramble(np.uint64(2 * number + 2) * GOLDEN_STEP))  # from the vertical
    out, up = FRUIT_REACH * math.sin(tilt), FRUIT_REACH * math.cos(tilt)
    return add(add(foot, CROWN_CENTRE), (out * math.cos(azimuth), up, out * math.sin(azimuth)))


@compiled
def _release(world: Record, scene: Scene, index: int, slot: int) -> None:
    """Bring out a ball that is due. A dispenser holds it back while another ball is in its place."""
    spawner, tally, ball = scene.bodies[index], scene.tallies[index], scene.bodies[slot]
    recipe = scene.recipes[spawner.recipe]
    place = _birthplace(spawner, recipe, tally.released)
    for k in range(len(scene.bodies) if recipe.role == Role.DISPENSER else 0):
        other = scene.bodies[k]
        gap = length(sub(get(other.position), place)) - other.radius - recipe.initial / 2
        if other.present and other.parts == 0 and gap < 0:
            return
    tally.released += 1
    ball.present, ball.motion = True, Motion.FIXED if recipe.role == Role.TREE else Motion.FREE
    put(ball.size, (recipe.initial, recipe.initial, recipe.initial))
    put(ball.position, place)
    face_towards(ball, 0.0)
    finish(world, ball, scene.recipes[ball.recipe])
    resize(ball, recipe.initial)
    start_tally(world, scene.tallies[slot])


@compiled
def _tend_spawner(world: Record, scene: Scene, index: int, outcome: Record) -> None:
    tally, recipe = scene.tallies[index], scene.recipes[scene.bodies[index].recipe]
    if tally.count != recipe.crop and world.ticks - tally.since >= recipe.delay + tally.count * recipe.period:
        tally.count += 1
        world.goals_left += 1
        report_birth(scene.bodies[index], scene.bodies[recipe.first_ball], outcome)
    waiting = tally.released < tally.count
    for slot in range(recipe.first_ball, recipe.first_ball + recipe.balls):
        ball = scene.bodies[slot]
        if waiting and not ball.present:
            _release(world, scene, index, slot)
            waiting = False
        age = world.ticks - scene.tallies[slot].since
        if ball.present and age <= recipe.ripen_ticks:
            ripeness = age / recipe.ripen_ticks if recipe.ripen_ticks else 1.0
            resize(ball, recipe.initial + ripeness * (recipe.final - recipe.initial))
            if ripeness == 1:
                ball.motion, ball.awake, ball.still_ticks = Motion.FREE, True, 0


@compiled
def _door_opening(recipe: Record, age: int) -> float:
    """From 0, shut, to 1. With a negative `shut_ticks`, it opens once and for all."""
    ticks = max(age - recipe.door_delay, 0)
    if recipe.shut_ticks < 0:
        return min(ticks / DOOR_TICKS, 1.0)
    until_shut = 2 * DOOR_TICKS + recipe.open_ticks
    ticks %= until_shut + recipe.shut_ticks
    return min(max(min(ticks, until_shut - ticks) / DOOR_TICKS, 0.0), 1.0)


@compiled
def run_mechanisms(world: Record, rules: Record, scene: Scene, outcome: Record) -> bool:
    """Returns whether an operation completes the arena."""
    completed = False
    for index in range(1, len(scene.bodies)):
        body, tally = scene.bodies[index], scene.tallies[index]
        if not body.present:
            continue
        recipe, share = scene.recipes[body.recipe], tally.share
        if recipe.role == Role.DATA_ZONE:
            completed |= _watch_zone(world, rules, scene, index, outcome)
        elif recipe.role == Role.BUTTON:
            completed |= _watch_button(world, rules, scene, index, outcome)
        elif recipe.role != Role.NONE:
            _tend_spawner(world, scene, index, outcome)
        if recipe.role == Role.DISPENSER:
            tally.share = _door_opening(recipe, world.ticks - tally.since)
            if tally.share != share:
                wake_around(body, scene.bodies)
        if recipe.pieces and (body.awake or tally.share != share):
            carry(index, tally.share, scene.recipes, scene.bodies, scene.parts)
    return completed
