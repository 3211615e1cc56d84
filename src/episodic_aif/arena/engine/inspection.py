"""Reading what is in the arenas from their tables, and moving the agent by hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.engine.blueprints import Tables
from episodic_aif.arena.engine.catalogue import NAMES
from episodic_aif.arena.engine.compiling import cached
from episodic_aif.arena.engine.records import STICKS, Role, Shape
from episodic_aif.arena.engine.rules import is_dark
from episodic_aif.arena.engine.shapes import EXTENT, MASS_CENTRE
from episodic_aif.arena.interface import RAY_TAGS
from episodic_aif.arena.spec import Triple


class PlacedObject(NamedTuple):
    name: str
    centre: Triple  # the point that an arena file's x and z give, at half its height
    size: Triple  # as an arena file gives it; for a spawner, button, sign or hollow box, its outer size
    yaw: float  # degrees
    colour: tuple[int, int, int]


class Birth(NamedTuple):
    """Something that a spawner, button or zone has just made."""

    name: str
    maker: str
    maker_position: Triple
    maker_id: int  # the same as in `Status.buttons`
    maker_label: str  # a data zone's triggerZoneID


class Status(NamedTuple):
    """What the player's log records of an arena, beyond what the agent senses."""

    frozen: bool
    grounded: bool
    notification: str | None  # "Success" or "Failure", while one puts the ending off
    zones: tuple[str, ...]  # the triggerZoneID of each data zone that the agent overlaps
    ray_tags: tuple[str, ...]  # what each ray meets: one of RAY_TAGS, or else the object's name
    buttons: tuple[int, ...]  # an id for each button that is there
    # The rest are of the last step.
    touched: str | None  # the name of a ball or a death zone
    pressed: bool  # a button
    granted: bool  # an operation paid once, or ended the arena
    births: tuple[Birth, ...]

    @property
    def made(self) -> str | None:
        return self.births[-1].name if self.births else None

    @property
    def maker(self) -> str | None:
        return self.births[-1].maker if self.births else None

    @property
    def maker_position(self) -> Triple | None:
        return self.births[-1].maker_position if self.births else None


def status(tables: Tables, index: int, outcome: np.void, ray_tags: np.ndarray, labels: list[str]) -> Status:
    world, recipes = tables.worlds[index], tables.recipes
    agent, *others = tables.bodies[world["first_body"] :][: world["bodies"]]
    frozen_until, notification = recipes["delay"][agent["recipe"]], None
    if tables.layouts["tallies"][world["first_layout"] + world["layout"]]:
        tally = tables.tallies[index, 0]
        frozen_until = max(frozen_until, tally["frozen_until"])
        notification = ("Success" if tally["succeeded"] else "Failure") if tally["ending_at"] else None
    zones = [body for body in others if body["present"] and recipes["label"][body["recipe"]]]
    kinds, present = recipes["kind"], [int(body["recipe"]) for body in others if body["present"]]
    rows = (outcome[field][: outcome["births"]].tolist() for field in ("made", "maker", "made_at"))
    births = (
        Birth(NAMES[kinds[made]], NAMES[kinds[maker]], tuple(at), maker, labels[recipes["label"][maker]])
        for made, maker, at in zip(*rows, strict=True)
    )
    return Status(
        frozen=bool(world["ticks"] < frozen_until),
        grounded=bool(world["grounded"]),
        notification=notification,
        zones=tuple(labels[recipes["label"][zone["recipe"]]] for zone in zones if _overlaps(agent, zone)),
        ray_tags=tuple((*RAY_TAGS, *NAMES)[int(tag)] for tag in ray_tags),
        buttons=tuple(recipe for recipe in present if recipes["role"][recipe] == Role.BUTTON),
        touched=NAMES[kinds[outcome["touched"]]] if outcome["touched"] >= 0 else None,
        pressed=bool(outcome["pressed"]),
        granted=bool(outcome["granted"]),
        births=tuple(births),
    )


def _overlaps(agent: np.void, box: np.void) -> bool:
    offset = box["axes"] @ (agent["position"] - box["position"])
    return bool(np.linalg.norm(np.maximum(np.abs(offset) - box["size"] / 2, 0)) < agent["radius"])


def objects(tables: Tables, index: int) -> list[PlacedObject]:
    world = tables.worlds[index]
    bodies = tables.bodies[world["first_body"] :][: world["bodies"]]
    return [
        _placed(tables, body)
        for body in bodies[bodies["present"] & ~tables.recipes["is_piece"][bodies["recipe"]]]
    ]


def _placed(tables: Tables, body: np.void) -> PlacedObject:
    size, axes = body["size"], body["axes"]
    centre = body["position"] - (size * MASS_CENTRE[body["shape"]]) @ axes
    if body["shape"] >= Shape.TREE:
        size = size * EXTENT[body["shape"]]
        centre = centre + axes[1] * size[1] / 2
    red, green, blue = (round(channel) for channel in body["colour"].tolist())
    return PlacedObject(
        NAMES[tables.recipes["kind"][body["recipe"]]],
        tuple(centre.tolist()),
        tuple((size[::-1] if body["shape"] in STICKS else size).tolist()),
        round(float(np.degrees(np.arctan2(axes[2, 0], axes[2, 2]))), 9) % 360,
        (red, green, blue),
    )


def sphere_distance(tables: Tables) -> np.ndarray:
    worlds, bodies = tables.worlds, tables.bodies
    room = np.diff(worlds["first_body"], append=len(bodies))
    agents = np.repeat(worlds["first_body"], room)
    in_use = np.arange(len(bodies)) < agents + np.repeat(worlds["bodies"], room)
    distance = np.linalg.norm(bodies["position"] - bodies["position"][agents], axis=1) - bodies["radius"]
    spheres = in_use & bodies["present"] & (bodies["shape"] == Shape.BALL)
    spheres[worlds["first_body"]] = False
    return np.fmin.reduceat(np.where(spheres, distance, np.nan), worlds["first_body"])


@cached(watching=(Path(__file__).parent,))
def in_the_dark(worlds: np.ndarray, layouts: np.ndarray, blackouts: np.ndarray) -> np.ndarray:
    dark = np.empty(len(worlds), np.bool_)
    for index, world in enumerate(worlds):
        dark[index] = is_dark(world, layouts[world.first_layout + world.layout], blackouts)
    return dark


def take_crowded_out(tables: Tables, only: int | None = None) -> list[tuple[int, int, int, str]]:
    """The world, layout, line and name of each object that has found no free place since the last call."""
    bodies, found = tables.bodies, []
    first, count = (0, len(bodies)) if only is None else tables.worlds[["first_body", "bodies"]][only].item()
    for index in first + bodies["crowded_out"][first : first + count].nonzero()[0]:
        bodies["crowded_out"][index] = False
        world = int(np.searchsorted(tables.worlds["first_body"], index, side="right")) - 1
        recipe = tables.recipes[bodies["recipe"][index]]
        found.append((world, int(tables.worlds["layout"][world]), int(recipe["line"]), NAMES[recipe["kind"]]))
    return found


@contextmanager
def opening_at(tables: Tables, at: np.ndarray | None) -> Iterator[None]:
    """Leave the restart in this block no choice but layout `at` [N], wherever that is not negative."""
    if at is None:
        yield
        return
    worlds, chosen = tables.worlds, at >= 0
    if (at >= worlds["layouts"]).any():
        raise IndexError(f"no such arena to open with: {at}")
    own = worlds["first_played"][chosen] + at[chosen]
    played, theirs = tables.played.copy(), np.repeat(chosen, worlds["layouts"])
    played[own] = True
    worlds["layout"][chosen] = at[chosen] - 1  # a sequence takes the one after
    tables.played[theirs] = True  # a shuffle takes one that it has not played
    tables.played[own] = False
    yield
    tables.played[theirs] = played[theirs]


def place_agents(tables: Tables, positions: np.ndarray, yaws: np.ndarray) -> None:
    bodies, agents = tables.bodies, tables.worlds["first_body"]
    sine, cosine, zero = np.sin(np.radians(yaws)), np.cos(np.radians(yaws)), np.zeros(len(yaws))
    radius = bodies["radius"][agents, None]
    bodies["position"][agents], bodies["velocity"][agents], bodies["yaw"][agents] = positions, 0, yaws % 360
    bodies["low"][agents], bodies["high"][agents] = positions - radius, positions + radius
    bodies["axes"][agents, 0] = np.stack([cosine, zero, -sine], axis=1)
    bodies["axes"][agents, 2] = np.stack([sine, zero, cosine], axis=1)
    tables.worlds["grounded"] = False
