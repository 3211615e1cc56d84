"""The compiled steps of inference, each for a batch of arenas, and the records that they work on."""

from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief import evidence, hiding, spheres, square
from episodic_aif.agents.navigator.belief.body import feel, judge_height
from episodic_aif.agents.navigator.belief.columns import fill_shadows, read_column
from episodic_aif.agents.navigator.belief.kernels import inlined, kernel
from episodic_aif.agents.navigator.belief.place import forget_the_present
from episodic_aif.agents.navigator.belief.sightings import find_sightings
from episodic_aif.agents.navigator.perception.sight import Sight

MEAL = 20.0  # its surprise, in nats: the belief never predicts the very step of one
DARK = -1  # in place of a frame's index


class Beliefs(NamedTuple):
    """One record for each of N arenas."""

    bodies: np.ndarray  # BODY
    places: np.ndarray  # PLACE: the memories and the present moment
    changes: np.ndarray  # CHANGE [N, MOST_CHANGES]
    squares: np.ndarray  # SQUARE
    sightlines: np.ndarray  # SIGHTLINE [N, RAYS]
    outlines: np.ndarray  # OUTLINE
    spheres: np.ndarray  # SPHERE [N, MOST_SPHERES]: the memories and the present moment
    census: np.ndarray  # CENSUS
    remembered: np.ndarray  # SPHERE [N, MOST_SPHERES]: the memories alone
    remembered_census: np.ndarray


class Workspace(NamedTuple):
    """What the kernels work in, for one arena after another."""

    columns: np.ndarray
    claimed: np.ndarray
    sightings: np.ndarray
    patch: np.ndarray
    matching: np.ndarray


@kernel
def feel_all(bodies: np.ndarray, actions: np.ndarray, velocity: np.ndarray, reward: np.ndarray) -> None:
    for row in range(len(bodies)):
        feel(bodies[row], actions[row], velocity[row], reward[row])


@inlined
def _let_time_pass(beliefs: Beliefs, row: int) -> None:
    """Go back to what the memories alone imply, and bring that up to the present."""
    body, place = beliefs.bodies[row], beliefs.places[row]
    forget_the_present(place, beliefs.changes[row])
    remembered = beliefs.remembered[row, : beliefs.remembered_census[row].count]
    spheres.pass_time(remembered, body.steps - body.glanced_at, place, beliefs.squares[row])
    body.glanced_at = body.steps
    beliefs.census[row] = beliefs.remembered_census[row]
    for index in range(len(remembered)):
        beliefs.spheres[row, index] = remembered[index]


@inlined
def _take_in(beliefs: Beliefs, work: Workspace, row: int, sight: Sight, frame: int) -> float:
    """One frame. Returns its surprise."""
    body, place, changes = beliefs.bodies[row], beliefs.places[row], beliefs.changes[row]
    surface, depth, spread = sight.surface[frame], sight.depth[frame], sight.spread[frame]
    judge_height(body, sight.height[frame], sight.height_spread[frame], surface[-1])
    for column in range(evidence.COLUMNS):
        at = column * evidence.STRIDE
        read_column(work.columns[column], body, surface[:, at], depth[:, at], spread[:, at])
    fill_shadows(work.columns)
    evidence.note_sightlines(beliefs.sightlines[row], body, work.columns)
    evidence.note_outline(beliefs.outlines[row], work.columns)
    claimed, bounds = work.claimed[0], beliefs.squares[row]
    surprise = evidence.claim_faces(place, changes, claimed, body, bounds, work.columns)
    surprise += evidence.claim_ground(place, changes, claimed, body, bounds, work.columns)

    pixels = sight.food[frame], sight.food_depth[frame], sight.food_spread[frame], surface
    sightings = work.sightings[: find_sightings(work.sightings, work.patch[0], pixels, body.focal)]
    believed, census = beliefs.spheres[row], beliefs.census[row]
    return surprise + spheres.observe(believed, census, sightings, body, work.matching[0])


@kernel
def perceive(
    beliefs: Beliefs,
    work: Workspace,
    rows: np.ndarray,
    frames: np.ndarray,
    sight: Sight,
    surprise: np.ndarray,
) -> None:
    nothing = sight.food[:0, 0], sight.surface[:0, 0], sight.depth[:0, 0]
    for k in range(len(rows)):
        row, frame = rows[k], frames[k]
        body, place = beliefs.bodies[row], beliefs.places[row]
        believed, census = beliefs.spheres[row], beliefs.census[row]
        _let_time_pass(beliefs, row)
        body.dark_for = body.dark_for + 1 if frame == DARK else 0
        if body.meal:
            spheres.swallow(believed[: census.count], body)
            surprise[row] += MEAL
        pixels = nothing
        if frame != DARK:
            pixels = sight.food[frame], sight.surface[frame], sight.depth[frame]
            surprise[row] += _take_in(beliefs, work, row, sight, frame)
        surprise[row] += evidence.claim_by_touch(place, beliefs.changes[row], body)
        for sphere in believed[: census.count]:
            if sphere.unseen_for:
                in_view = nothing if sphere.source == spheres.REWARDED else pixels
                surprise[row] += spheres.miss(sphere, body, place, in_view)
        for index in range(census.count):
            if hiding.has_vanished(believed[: census.count], index, body):
                spheres.count_as_lost(believed[index], census)
                hiding.put_in_hiding(believed[index], place, beliefs.squares[row])
                surprise[row] += spheres.NEW_SPHERE
        spheres.drop_the_faded(believed, census)


@kernel
def remember(beliefs: Beliefs, rows: np.ndarray) -> None:
    for row in rows:
        beliefs.places[row].changes = 0
        beliefs.remembered_census[row] = beliefs.census[row]
        for index in range(beliefs.census[row].count):
            beliefs.remembered[row, index] = beliefs.spheres[row, index]
        body = beliefs.bodies[row]
        if body.dark_for == 0:
            square.update(beliefs.squares[row], body, beliefs.sightlines[row])
