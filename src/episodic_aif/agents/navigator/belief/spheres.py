"""Eq. N6: the belief about the spheres, which outlasts the sight of them.

Each has odds of being there, and a track for each way that it may move: it is still, it rolls, or it falls.
A sighting draws the tracks together. A sphere that should be in view, and is not, moves to where it could
be hiding, or fades.
"""

import math

import numpy as np

from episodic_aif.agents.navigator.belief import tracks
from episodic_aif.agents.navigator.belief.body import RADIUS, STEP, TINY
from episodic_aif.agents.navigator.belief.grid import cell_of
from episodic_aif.agents.navigator.belief.kernels import (
    Record,
    compiled,
    inlined,
    kernel,
    norm,
    real,
    record,
    whole,
)
from episodic_aif.agents.navigator.belief.place import SAME_HEIGHT
from episodic_aif.agents.navigator.belief.sightings import (
    BEARING,
    ELEVATION,
    GIRTH,
    MEASURES,
    MOST_SIGHTINGS,
    SUREST_ODDS,
)
from episodic_aif.agents.navigator.belief.surfaces import FENCE, GLASS, TOP, UNSEEN
from episodic_aif.agents.navigator.belief.tracks import FALLING, MOTIONS, ROLLING, SIZE, STATE, STILL, X, Y, Z
from episodic_aif.agents.navigator.perception.sight import Food

MOST_SPHERES = 56
FIRST_SHARES = np.array([(0.88, 0.06, 0.06), (0.2, 0.2, 0.6)])  # of each motion: if held up, and if aloft
CHANGE = (0.05, 0.003, 0.006)  # the chance of taking up each motion between two sightings
UNRELATED = 32.0  # a sighting with this squared misfit is of another sphere
TRUST, PART_TRUST = 0.75, 0.1  # in a likelihood. A partly hidden sphere seems to move as its cover does
STILL_ALOFT = 0.3  # the likelihood of a still sphere with nothing under it
SURELY_MOVING = 0.12  # the share of stillness below which it is taken to move
NEW_SPHERE = 5.0  # its surprise, in nats
GONE, FIRM = 0.02, 10.0  # odds
GLIMPSE, GLIMPSE_FADING = 2.5, 0.97  # odds below the first fade by the second at each glance
JUST_NOW, SAME_DIRECTION = 12, 0.1  # steps; and radians beyond a sighting's own outline
MEAL_REACH = 3.0  # units

# The chance of not noticing a sphere that is at a spot, by what shows there.
IN_PLAIN_VIEW, TOO_SMALL, BEHIND_ITS_LIKE, BEHIND_GLASS, BEYOND_THE_FENCE = 0.15, 0.7, 0.6, 0.75, 0.5
BURIED = 0.7  # the likelihood of a spot inside solid ground
FELL_THROUGH = 0.7  # and of a hole that the map lacks, where a fallen sphere fails to show
SPOTS = np.array([(0, 0), (1.58, 0), (-1.58, 0), (0, 1.58), (0, -1.58)])  # with unit covariance
NARROWEST = 0.7  # the most that one miss narrows a spread

# Why it is believed in. A recalled reward may have had nothing in view, so only touch can disprove it.
SEEN, RECALLED, REWARDED = range(3)
RECALLED_SPREAD, RECALLED_AGE = 1.0, 60  # units, and steps

SPHERE = record(
    mean=(float, (MOTIONS, STATE)),
    covariance=(float, (MOTIONS, STATE, STATE)),
    share=(float, MOTIONS),
    colour=int,  # a Food
    odds=float,  # that it is there
    firm=bool,  # it has been plainly seen
    age=int,  # steps since it was first seen
    unseen_for=int,  # steps
    first_place=(float, 3),
    aloft=bool,
    source=int,
)
CENSUS = record(count=int, lost=(float, len(Food)))  # and the largest firm sphere of each colour that faded
MATCHING = record(
    misfit=(float, (MOST_SPHERES, MOST_SIGHTINGS)),
    expected=(float, MEASURES),
    variance=(float, MEASURES),
    gain=(float, STATE),
    weight=(float, MOTIONS),
)


@inlined
def likeliest(sphere: Record) -> int:
    """The motion that it is taken to have. To send a still sphere rolling away is the worse mistake."""
    if sphere.share[STILL] > SURELY_MOVING:
        return STILL
    return ROLLING if sphere.share[ROLLING] > sphere.share[FALLING] else FALLING


@compiled
def pass_time(spheres: np.ndarray, steps: int, place: Record, square: Record) -> None:
    for sphere in spheres:
        for motion in range(MOTIONS):
            mean, covariance = sphere.mean[motion], sphere.covariance[motion]
            tracks.advance(mean, covariance, motion, steps * STEP, place, square)
        sphere.age += steps
        sphere.unseen_for += steps
        if sphere.odds < GLIMPSE and not sphere.firm:
            sphere.odds *= GLIMPSE_FADING


@compiled
def swallow(spheres: np.ndarray, body: Record) -> None:
    """A meal that leaves the episode going was the nearest yellow sphere."""
    eaten, least = -1, MEAL_REACH
    for k in range(len(spheres)):
        mean = spheres[k].mean[likeliest(spheres[k])]
        gap = norm(mean[X] - body.x, mean[Z] - body.z) - mean[SIZE] + 1 / (1 + spheres[k].odds)
        if spheres[k].colour == Food.YELLOW and gap < least:
            eaten, least = k, gap
    if eaten >= 0:
        spheres[eaten].odds = 0
        spheres[eaten].firm = False


@compiled
def _compare(sphere: Record, body: Record, sightings: np.ndarray, room: Record, misfits: np.ndarray) -> None:
    """Fill in `misfits` [B] under the motion that fits each sighting best."""
    alike = False
    for b in range(len(sightings)):
        misfits[b] = UNRELATED
        alike |= sightings[b].colour == sphere.colour
    for motion in range(MOTIONS if alike and sphere.odds > 0 else 0):
        for measure in range(MEASURES):
            room.expected[measure], slopes = tracks.expect(sphere.mean[motion], body, measure)
            room.variance[measure] = tracks.variance_along(sphere.covariance[motion], slopes)
        rarity = -2 * math.log(sphere.share[motion] + TINY) + 4 / (1 + sphere.odds)
        for b in range(len(sightings)):
            if sightings[b].colour != sphere.colour:
                continue
            misfit = rarity
            for measure in range(MEASURES):
                error = sightings[b].measure[measure] - room.expected[measure]
                variance = room.variance[measure] + sightings[b].error[measure] ** 2
                misfit += min(error * error / variance, tracks.OUTLIERS[measure])
            misfits[b] = min(misfits[b], misfit)


@compiled
def _confirm(sphere: Record, sighting: Record, body: Record, room: Record) -> float:
    """Returns the sighting's surprise: how unlikely it was, beside one that fits exactly."""
    total, best = TINY**2, whole(0)
    for motion in range(MOTIONS):
        mean, covariance = sphere.mean[motion], sphere.covariance[motion]
        fit = tracks.assimilate(mean, covariance, motion, sighting, body, room.gain)
        room.weight[motion] = sphere.share[motion] * math.exp(fit * (TRUST if sighting.whole else PART_TRUST))
        if sighting.aloft and motion == STILL:
            room.weight[motion] *= STILL_ALOFT
        total += room.weight[motion]
        best = motion if room.weight[motion] > room.weight[best] else best
    for motion in range(MOTIONS):
        sphere.share[motion] = max(room.weight[motion] / total, CHANGE[motion])
        if motion != best and sphere.share[motion] == CHANGE[motion]:
            tracks.branch(sphere.mean, sphere.covariance, best, motion)
    doubt = math.log(1 + 1 / sphere.odds)
    sphere.odds = max(min(sphere.odds * (4 if sighting.whole else 1), SUREST_ODDS), sighting.odds)
    sphere.firm |= sphere.odds > FIRM
    sphere.unseen_for = 0
    sphere.aloft, sphere.source = sighting.aloft, SEEN
    return min(doubt - math.log(total), NEW_SPHERE)


@compiled
def _begin(sphere: Record, sighting: Record, body: Record) -> None:
    tracks.begin(sphere.mean[STILL], sphere.covariance[STILL], sighting, body)
    for motion in range(MOTIONS):
        tracks.branch(sphere.mean, sphere.covariance, whole(STILL), motion)
        sphere.share[motion] = FIRST_SHARES[int(sighting.aloft), motion]
    for axis in range(3):
        sphere.first_place[axis] = sphere.mean[STILL, axis]
    sphere.colour, sphere.odds, sphere.aloft = sighting.colour, sighting.odds, sighting.aloft
    sphere.firm, sphere.source = False, SEEN
    sphere.age = sphere.unseen_for = 0


@kernel
def settle_at(sphere: Record, x: float, y: float, z: float, radius: float, spread: float) -> None:
    """Believe it to be still, and within about `spread` units of there."""
    for motion in range(MOTIONS):
        mean, covariance = sphere.mean[motion], sphere.covariance[motion]
        mean[:] = covariance[:] = 0
        mean[X], mean[Y], mean[Z], mean[SIZE] = x, y, z, radius
        covariance[X, X] = covariance[Z, Z] = spread**2
        covariance[Y, Y] = covariance[SIZE, SIZE] = (spread / 4) ** 2
        sphere.share[motion] = CHANGE[motion]
    sphere.share[STILL] = 1 - CHANGE[ROLLING] - CHANGE[FALLING]


def recalled(place: np.ndarray, radius: float, colour: int, odds: float, source: int) -> np.void:
    """A SPHERE, still at `place` [3]."""
    (sphere,) = np.zeros(1, SPHERE)
    settle_at(sphere, place[X], place[Y], place[Z], radius, RECALLED_SPREAD)
    sphere["first_place"], sphere["colour"], sphere["odds"], sphere["source"] = place, colour, odds, source
    sphere["age"] = sphere["unseen_for"] = RECALLED_AGE
    return sphere


@inlined
def _was_misjudged(sphere: Record, sighting: Record, body: Record) -> bool:
    """It was just now in that direction, and nothing else has been taken for it. Its track was wrong."""
    if sphere.colour != sighting.colour or sphere.odds == 0 or not 0 < sphere.unseen_for <= JUST_NOW:
        return False
    mean, slack = sphere.mean[likeliest(sphere)], SAME_DIRECTION + math.exp(sighting.measure[GIRTH])
    aside = tracks.expect(mean, body, whole(BEARING))[0] - sighting.measure[BEARING]
    above = tracks.expect(mean, body, whole(ELEVATION))[0] - sighting.measure[ELEVATION]
    return norm(aside, above) < slack


@compiled
def observe(spheres: np.ndarray, census: Record, sightings: np.ndarray, body: Record, room: Record) -> float:
    """Match the sightings to the spheres, the best-fitting pair first. Returns their surprise."""
    known = census.count
    for k in range(known):
        _compare(spheres[k], body, sightings, room, room.misfit[k])
    surprise = real(0)
    for _ in range(min(known, len(sightings))):
        least, sphere, sighting = UNRELATED, -1, -1
        for k in range(known):
            for b in range(len(sightings) if spheres[k].unseen_for else 0):
                if room.misfit[k, b] < least and not sightings[b].explained:
                    least, sphere, sighting = room.misfit[k, b], k, b
        if sphere < 0:
            break
        sightings[sighting].explained = True
        surprise += _confirm(spheres[sphere], sightings[sighting], body, room)
    for b in range(len(sightings)):
        for k in range(known):
            if not sightings[b].explained and _was_misjudged(spheres[k], sightings[b], body):
                sightings[b].explained, odds, firm = True, spheres[k].odds, spheres[k].firm
                _begin(spheres[k], sightings[b], body)
                spheres[k].odds, spheres[k].firm = max(odds, sightings[b].odds), firm
                surprise += NEW_SPHERE
        if not sightings[b].explained and census.count < len(spheres):
            _begin(spheres[census.count], sightings[b], body)
            census.count += 1
            surprise += NEW_SPHERE
    return surprise


@inlined
def _unnoticed(spot: tuple, colour: int, body: Record, place: Record, pixels: tuple) -> float:
    """The chance of neither seeing nor touching a sphere at x, y and z, with that radius."""
    food, surface, depth = pixels
    x, y, z, radius = spot[0] - body.x, spot[1] - body.y, spot[2] - body.z, spot[3]
    if math.sqrt(x * x + y * y + z * z) < radius + RADIUS:
        return IN_PLAIN_VIEW
    cell = cell_of(spot[0], spot[2])
    buried = place.surface[cell] == TOP and place.weight[cell] > 2 and place.height[cell] > spot[1] + 1
    sine, cosine = math.sin(body.yaw), math.cos(body.yaw)
    ahead, side = max(x * sine + z * cosine, TINY), len(food)
    column = side / 2 + (x * cosine - z * sine) / ahead * body.focal
    row = side / 2 - y / ahead * body.focal
    if not (1 <= column < side - 1 and 1 <= row < side - 1):
        return BURIED if buried else 1
    r, c = int(row), int(column)
    for k in range(9):
        if food[r - 1 + k // 3, c - 1 + k % 3] == colour:  # it may be that one, counted twice
            return BEHIND_ITS_LIKE
    if surface[r, c] == UNSEEN or depth[r, c] > ahead - radius:
        return TOO_SMALL if radius * body.focal < ahead else IN_PLAIN_VIEW
    if surface[r, c] in (GLASS, FENCE):
        return BEHIND_GLASS if surface[r, c] == GLASS else BEYOND_THE_FENCE
    return BURIED if buried else 1


@compiled
def miss(sphere: Record, body: Record, place: Record, pixels: tuple) -> float:
    """It was neither seen nor touched. In the dark, `pixels` are empty. Returns the surprise of that."""
    left = real(0)
    for motion in range(MOTIONS):
        mean, covariance = sphere.mean[motion], sphere.covariance[motion]
        by_x = math.sqrt(max(covariance[X, X], TINY))  # a Cholesky factor of the level covariance
        shear = covariance[X, Z] / by_x
        by_z = math.sqrt(max(covariance[Z, Z] - shear * shear, TINY))
        total = along = across = squared = real(0)
        for k in range(len(SPOTS)):
            a, b = SPOTS[k, 0], SPOTS[k, 1]
            spot = mean[X] + a * by_x, mean[Y], mean[Z] + a * shear + b * by_z, mean[SIZE]
            chance = _unnoticed(spot, sphere.colour, body, place, pixels) / len(SPOTS)
            total += chance
            along += chance * a
            across += chance * b
            squared += chance * (a * a + b * b)
        landed_high = motion == FALLING and mean[tracks.VY] == 0 and mean[Y] > mean[SIZE] + SAME_HEIGHT
        if landed_high and total < FELL_THROUGH:
            mean[Y], total = mean[SIZE], FELL_THROUGH
        else:
            along, across = along / total, across / total
            mean[X] += along * by_x
            mean[Z] += along * shear + across * by_z
            narrowing = min(max(math.sqrt((squared / total - along**2 - across**2) / 2), NARROWEST), 1)
            tracks.scale_spread(covariance, X, narrowing)
            tracks.scale_spread(covariance, Z, narrowing)
        sphere.share[motion] *= total
        left += sphere.share[motion]
    for motion in range(MOTIONS):
        sphere.share[motion] /= left
    left = min(left, 1)
    chance = sphere.odds / (1 + sphere.odds)
    sphere.odds *= left
    return -math.log(1 - chance * (1 - left))


@inlined
def count_as_lost(sphere: Record, census: Record) -> None:
    census.lost[sphere.colour] = max(census.lost[sphere.colour], 2 * sphere.mean[STILL, SIZE])


@compiled
def drop_the_faded(spheres: np.ndarray, census: Record) -> None:
    kept = 0
    for k in range(census.count):
        sphere = spheres[k]
        if sphere.odds > GONE:
            if kept < k:
                spheres[kept] = sphere
            kept += 1
        elif sphere.firm:
            count_as_lost(sphere, census)
    census.count = kept
