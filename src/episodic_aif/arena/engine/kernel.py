"""The one compiled entry point, which steps, restarts and draws a range of worlds."""

import hashlib
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

from episodic_aif.arena.engine.blueprints import Tables
from episodic_aif.arena.engine.camera import draw
from episodic_aif.arena.engine.contacts import SEARCH, contact_room
from episodic_aif.arena.engine.dynamics import drive, move_bodies
from episodic_aif.arena.engine.placement import build
from episodic_aif.arena.engine.records import PART, Record
from episodic_aif.arena.engine.rules import (
    FULL_HEALTH,
    change_goals,
    choose_layout,
    is_dark,
    judge,
    pay,
    touch,
)
from episodic_aif.arena.engine.scenery import Canvas
from episodic_aif.arena.engine.vectors import OPTIONS, get, inlined, put, to_local

_SOURCES = (
    "blueprints camera catalogue contacts dynamics geometry placement records rules scenery shapes vectors"
)


class Task(IntEnum):
    STEP = 0
    RESTART = 1
    RESTART_ENDED = 2
    LOOK = 3


class Scratch(NamedTuple):
    """What one thread computes the physics in."""

    search: np.ndarray  # SEARCH [1]
    contacts: np.ndarray  # CONTACT
    queue: np.ndarray  # int64: the bodies that are awake
    box: np.ndarray  # PART [1]


def new_scratch(bodies: int) -> Scratch:
    return Scratch(np.zeros(1, SEARCH), contact_room(bodies), np.zeros(bodies, np.int64), np.zeros(1, PART))


@inlined
def _play(
    world: Record,
    layout: Record,
    recipes: np.ndarray,
    bodies: np.ndarray,
    parts: np.ndarray,
    scratch: Scratch,
    action: int,
    ticks: int,
    outcome: Record,
) -> bool:
    """Hold an action for `ticks`, or until the agent dies or completes the arena. Returns the latter."""
    for _ in range(ticks):
        world.ticks += 1
        if world.ticks > recipes[bodies[0].recipe].delay:  # not frozen
            drive(bodies[0], world.grounded, action)
            pay(world, outcome, -layout.tick_cost)
            # As in Unity, a touch counts a tick after the move that made it.
            if world.health > 0 and touch(world, layout, bodies, parts, outcome):
                return True
        if world.health == 0:
            break
        move_bodies(bodies, parts, scratch.search[0], scratch.contacts, scratch.queue)
        world.grounded = scratch.search[0].grounded
        change_goals(world, recipes, bodies, parts)
    return False


def _compile(sources: str) -> Callable[..., int]:
    """Numba's cache watches this file and the closure alone, so `sources` stands for the other files."""

    @numba.njit(cache=True, nogil=True, **OPTIONS)
    def run(
        task: int,
        ticks: int,
        actions: np.ndarray,  # int64 [N]
        outcomes: np.ndarray,  # OUTCOME [N]
        views: np.ndarray,  # VIEW [N]
        frames: np.ndarray,  # uint8 [N, H * W * 3]
        tables: Tables,
        first: int,
        stop: int,
        scratch: Scratch,
        canvas: Canvas,
    ) -> int:
        """Returns the number of episodes that ended."""
        _ = sources
        ended = 0
        for index in range(first, stop):
            world, outcome = tables.worlds[index], outcomes[index]
            if task == Task.RESTART_ENDED and not (outcome.terminated or outcome.truncated):
                continue
            layouts, parts = tables.layouts[world.first_layout :], tables.parts[world.first_part :]
            bodies = tables.bodies[world.first_body :]
            rebuild = task != Task.LOOK
            if task == Task.STEP:
                layout, present = layouts[world.layout], bodies[: world.bodies]
                completed = _play(
                    world, layout, tables.recipes, present, parts, scratch, actions[index], ticks, outcome
                )
                rebuild = judge(world, layout, completed, outcome)
                ended += outcome.terminated or outcome.truncated
            elif rebuild:
                choose_layout(world, layouts, tables.played[world.first_played :])
                world.health, world.total, world.steps = FULL_HEALTH, 0.0, 0

            layout = layouts[world.layout]
            if rebuild:
                world.bodies = 1 + layout.objects
                build(world, layout, tables.recipes, bodies[: world.bodies], parts, scratch.box[0])
                change_goals(world, tables.recipes, bodies[: world.bodies], parts)

            view = views[index]
            put(view.position, get(bodies[0].position))
            put(view.velocity, to_local(bodies[0], get(bodies[0].velocity)))
            view.health = world.health
            if is_dark(world, layout, tables.blackouts):
                for k in range(frames.shape[1]):
                    frames[index, k] = 0
            else:
                draw(canvas, bodies[: world.bodies], parts, frames[index])
        return ended

    return run


def _fingerprint() -> str:
    files = [Path(__file__).with_name(f"{name}.py") for name in _SOURCES.split()]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


run = _compile(_fingerprint())
