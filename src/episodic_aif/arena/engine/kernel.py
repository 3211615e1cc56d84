"""The one compiled entry point, which steps, restarts and senses a range of worlds."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from episodic_aif.arena.engine.blueprints import FULL_HEALTH, Tables
from episodic_aif.arena.engine.camera import draw
from episodic_aif.arena.engine.catalogue import GREEN, GREY, YELLOW
from episodic_aif.arena.engine.compiling import cached
from episodic_aif.arena.engine.contacts import SEARCH, contact_room
from episodic_aif.arena.engine.dynamics import drive, move_bodies
from episodic_aif.arena.engine.mechanisms import run_mechanisms
from episodic_aif.arena.engine.operations import Scene
from episodic_aif.arena.engine.placement import build, launch
from episodic_aif.arena.engine.rays import cast
from episodic_aif.arena.engine.recipes import SIZE_FACTOR
from episodic_aif.arena.engine.records import PART, Record
from episodic_aif.arena.engine.rules import (
    GOES_ON,
    change_goals,
    choose_layout,
    fate,
    is_dark,
    judge,
    pay,
    touch,
)
from episodic_aif.arena.engine.scenery import Canvas
from episodic_aif.arena.engine.truth import label
from episodic_aif.arena.engine.vectors import OPTIONS, compiled, get, inlined, put_row, to_local
from episodic_aif.arena.interface import RAY_LENGTH, RAY_WIDTH

_FOLDER = Path(__file__).parent
_NOT_COMPILED = (
    "assembly",
    "blueprints",
    "catalogue",
    "compiling",
    "inspection",
    "pictures",
    "recipes",
    "saved_state",
)

STEP, RESTART, RESTART_ENDED, LOOK, LABEL = range(5)  # its tasks


class Orders(NamedTuple):
    actions: np.ndarray  # int64 [N]
    active: np.ndarray  # bool [N]
    outcomes: np.ndarray  # OUTCOME [N], which a step fills


class Sights(NamedTuple):
    """What the kernel fills. A sense with no room is skipped. LABEL fills `frames` and `rays` its own way."""

    frames: np.ndarray  # uint8 [N, H * W * C]
    velocity: np.ndarray  # float32 [N, 3]
    position: np.ndarray  # float32 [N, 3]
    health: np.ndarray  # float32 [N]
    rays: np.ndarray  # float32 [N, R * RAY_WIDTH]


class Scratch(NamedTuple):
    """What one thread computes the physics in."""

    search: np.ndarray  # SEARCH [1]
    contacts: np.ndarray  # CONTACT
    queue: np.ndarray  # int64: the bodies that are awake
    box: np.ndarray  # PART [1]


def new_scratch(bodies: int) -> Scratch:
    return Scratch(np.zeros(1, SEARCH), contact_room(bodies), np.zeros(bodies, np.int64), np.zeros(1, PART))


@inlined
def _clear(outcome: Record) -> None:
    outcome.reward = 0.0
    outcome.terminated = outcome.truncated = outcome.passed = outcome.pressed = outcome.granted = False
    outcome.eaten[0] = outcome.eaten[1] = outcome.eaten[2] = 0
    outcome.touched, outcome.births = -1, 0


@inlined
def _play(
    world: Record,
    rules: Record,
    layout: Record,
    tick_cost: float,
    scene: Scene,
    scratch: Scratch,
    action: int,
    ticks: int,
    outcome: Record,
) -> int:
    """Hold an action for `ticks`, or until the arena is over. Returns its fate."""
    recipes, _, bodies, parts, tallies, _ = scene
    for _ in range(ticks):
        world.ticks += 1
        completed = False
        if world.ticks > recipes[bodies[0].recipe].delay:  # its first freeze costs nothing
            if layout.tallies == 0 or world.ticks > tallies[0].frozen_until:
                drive(bodies[0], rules, world.grounded, action)
            pay(world, rules, outcome, -tick_cost)
            # As in Unity, a touch counts a tick after the move that made it.
            completed = world.health > 0 and touch(world, rules, tick_cost, recipes, bodies, parts, outcome)
        if layout.tallies:
            completed |= run_mechanisms(world, rules, scene, outcome)
        its_fate = fate(world, layout, tallies, completed)
        if its_fate != GOES_ON:
            return its_fate
        move_bodies(rules, recipes, bodies, parts, scratch.search[0], scratch.contacts, scratch.queue)
        world.grounded = scratch.search[0].grounded
        for index in range(len(bodies) if world.ticks == 1 else 0):
            launch(bodies[index], recipes[bodies[index].recipe])
        change_goals(world, recipes, bodies, parts, tallies)
    return GOES_ON


@compiled
def _forget(tallies: np.ndarray) -> None:
    for k in range(len(tallies)):
        tally = tallies[k]
        tally.since = tally.count = tally.released = tally.pressed_at = 0
        tally.frozen_until = tally.ending_at = 0
        tally.share = tally.reward_per_tick = 0.0
        tally.inside = tally.succeeded = False


def _compile(sources: str) -> Any:
    """Numba's cache watches this file and the closure alone, so `sources` stands for the other files."""

    @cached(nogil=True, **OPTIONS)
    def run(
        task: int,
        ticks: int,
        orders: Orders,
        sights: Sights,
        tables: Tables,
        first: int,
        stop: int,
        scratch: Scratch,
        canvas: Canvas,
        fan: np.ndarray,
    ) -> int:
        _ = sources
        ended, recipes, frames = 0, tables.recipes, sights.frames
        for index in range(first, stop):
            world, outcome = tables.worlds[index], orders.outcomes[index]
            if task == STEP:
                _clear(outcome)
            if not orders.active[index] or (
                task == RESTART_ENDED and not (outcome.terminated or outcome.truncated)
            ):
                continue
            layouts, parts = tables.layouts[world.first_layout :], tables.parts[world.first_part :]
            bodies = tables.bodies[world.first_body :]
            rebuild = RESTART <= task <= RESTART_ENDED
            if task == STEP:
                layout, present, action = layouts[world.layout], bodies[: world.bodies], orders.actions[index]
                rules, tick_cost = tables.rules[0], layouts[layout.opener].tick_cost
                operations = tables.operations[layout.first_operation :]
                tallies = tables.tallies[index, : layout.tallies]
                scene = Scene(recipes, operations, present, parts, tallies, scratch.box)
                its_fate = _play(world, rules, layout, tick_cost, scene, scratch, action, ticks, outcome)
                rebuild = judge(world, layout, its_fate, outcome)
                ended += outcome.terminated or outcome.truncated
            elif rebuild:
                choose_layout(world, layouts, tables.played[world.first_played :])
                world.health, world.total, world.steps = FULL_HEALTH, 0.0, 0

            layout = layouts[world.layout]
            if rebuild:
                world.bodies = 1 + layout.objects
            present = bodies[: world.bodies]
            if rebuild:
                build(world, layout, recipes, present, parts, scratch.box[0])
                tallies = tables.tallies[index, : layout.tallies]
                _forget(tallies)
                change_goals(world, recipes, present, parts, tallies)

            if task == LABEL:
                label(canvas, recipes, present, parts, frames[index], sights.rays[index])
                continue
            put_row(sights.position, index, get(bodies[0].position))
            put_row(sights.velocity, index, to_local(bodies[0], get(bodies[0].velocity)))
            sights.health[index] = world.health
            if sights.rays.shape[1]:
                cast(fan, recipes, present, parts, sights.rays[index])
            if frames.shape[1] == 0 or is_dark(world, layout, tables.blackouts):
                for k in range(frames.shape[1]):
                    frames[index, k] = 0
            else:
                draw(canvas, recipes, tables.cells, present, parts, frames[index])
        return ended

    return run


def _fingerprint() -> str:
    """Of the kernel's files, and of the constants that it takes from elsewhere."""
    files = sorted(file for file in _FOLDER.glob("*.py") if file.stem not in _NOT_COMPILED)
    constants = repr((FULL_HEALTH, SIZE_FACTOR, GREEN, YELLOW, GREY, RAY_WIDTH, RAY_LENGTH)).encode()
    return hashlib.sha256(b"".join(file.read_bytes() for file in files) + constants).hexdigest()


_dispatcher = _compile(_fingerprint())
_entry_point: Callable[..., int] | None = None


def run(*arguments: Any) -> int:
    """Do a task in worlds `first` to `stop`. Returns the number of episodes that ended.

    Numba would spend longer on finding the arguments' types than a step takes. So they are found once, and
    must be the same in every call.
    """
    global _entry_point
    if _entry_point is None:
        _entry_point = _dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return _entry_point(*arguments)
