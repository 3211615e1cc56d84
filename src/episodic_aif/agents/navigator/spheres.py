"""Eq. N4: the belief about the spheres, which outlasts the sight of them.

Each of K spheres is P guesses under each of three hypotheses: it is still, it rolls, or it falls. Guesses
move by the map. A sighting draws them together, and one that should be in view and is not loses weight.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS, Eye, flag, kernel, whole
from episodic_aif.agents.navigator.evidence import (
    FENCE,
    GLASS,
    UNSEEN,
)
from episodic_aif.agents.navigator.guesses import (
    FALLING,
    GUESSES,
    NOISE,
    ROLLING,
    SHARE,
    SHOWS,
    SIZE,
    STILL,
    VX,
    VY,
    VZ,
    X,
    Y,
    Z,
    advance,
    unearth,
)
from episodic_aif.agents.navigator.perception.sight import Sight
from episodic_aif.agents.navigator.sightings import (
    ALOFT,
    BEARING,
    COLOUR,
    DEPTH,
    ELEVATION,
    GIRTH,
    MOST_SPHERES,
    ODDS,
    WHOLE,
    sightings,
)
from episodic_aif.arena.engine.vectors import compiled, inlined

MISSED = 0.12  # the chance of overlooking a sphere in plain view
UNRELATED = 32.0  # a sighting with this squared misfit is of another sphere
PRIOR_ALOFT = (0.2, 0.2, 0.6)
PRIOR, CHANGE = (0.88, 0.06, 0.06), (0.05, 0.003, 0.006)  # of each hypothesis at first, and later
FIRST, LAST, DARK = range(3)


class Spheres(NamedTuple):
    guesses: np.ndarray  # [K, 3, P, 9]
    colour: np.ndarray  # int [K]: a Food
    odds: np.ndarray  # [K]: that it exists
    since: np.ndarray  # [K, 3]: steps of light since it was FIRST and LAST seen, and of DARK since then
    bearing: np.ndarray  # [K]: the yaw at which it was last seen

    @property
    def exists(self) -> np.ndarray:
        """How far each can be counted on, [K]. Squaring the chance makes it wary of a glimpse."""
        return (self.odds / (1 + self.odds)) ** 2


def no_spheres() -> Spheres:
    return Spheres(
        np.zeros((0, 3, GUESSES, 9)), np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 3)), np.zeros(0)
    )


def pass_step(spheres: Spheres, cells: np.ndarray, eye: Eye, dark: bool) -> None:
    """Belief fades in a sphere that was only glimpsed, or that stays at hand and is never touched."""
    guesses, odds = spheres.guesses, spheres.odds
    advance(guesses, cells, np.ones(len(odds), int))
    unearth(guesses, cells, spheres.bearing)
    guess = likeliest(spheres)
    gap = np.hypot(guess[:, X] - eye.x, guess[:, Z] - eye.z) - guess[:, SIZE]
    odds *= np.where(
        gap < 2, np.where(guess[:, Y] > eye.y - 2.5, 0.95, 0.985), np.where(odds < 2.5, 0.985, 1)
    )
    spheres.since[:] += not dark, not dark, dark


@compiled
def _measure(guess: np.ndarray, eye: Eye, which: int) -> float:
    """What a sighting of this guess would show."""
    x, y, z = guess[X] - eye.x, guess[Y] - eye.y, guess[Z] - eye.z
    if which == ELEVATION:
        return math.atan2(y, math.sqrt(x * x + z * z))
    if which == GIRTH:
        return math.log(math.asin(min(guess[SIZE] / (math.sqrt(x * x + y * y + z * z) + 1e-6), 0.95)))
    sine, cosine = math.sin(eye.yaw), math.cos(eye.yaw)
    ahead = x * sine + z * cosine
    if which == BEARING:
        return math.atan2(x * cosine - z * sine, ahead)
    return math.log(max(ahead - 0.7 * guess[SIZE], 0.1))


@compiled
def _assimilate(ensemble: np.ndarray, sighting: np.ndarray, eye: Eye, keep: bool) -> tuple[float, float]:
    """An ensemble adjustment Kalman filter (Anderson 2001). Returns the squared misfit, and ln likelihood."""
    misfit, log_likelihood = 0.0, 0.0
    for which in range(4):
        mean, square, noise, expected = 0.0, 0.0, sighting[1, which] ** 2, ensemble[:, SHOWS]
        for k in range(GUESSES):
            expected[k] = _measure(ensemble[k], eye, which)
            mean, square = mean + expected[k] / GUESSES, square + expected[k] ** 2 / GUESSES
        variance = max(square - mean**2, 1e-10)
        error = sighting[0, which] - mean
        if which >= GIRTH:  # these two are now and then far out
            noise = max(noise, error**2 / (4 if which == DEPTH else 9) - variance)
        misfit += error**2 / (variance + noise)
        # Errors of depth last for many frames, and would pass for motion.
        log_likelihood -= (
            (which != DEPTH) * (error**2 / (variance + noise) + math.log(1 + variance / noise)) / 2
        )
        if misfit > 40 and not keep:
            break
        shift, shrink = error * variance / (variance + noise), math.sqrt(noise / (variance + noise))
        for column in range(SHARE if keep else 0):
            slope = 0.0
            for k in range(GUESSES):
                slope += ensemble[k, column] * (expected[k] - mean) / (GUESSES * variance)
            for k in range(GUESSES):
                ensemble[k, column] += slope * (shift + (shrink - 1) * (expected[k] - mean))
        for k in range(GUESSES if keep else 0):
            ensemble[k, SIZE] = min(max(ensemble[k, SIZE], 0.2), 2.6)
    return misfit, log_likelihood


@compiled
def _branch(sphere: np.ndarray, source: int, motion: int, share: float) -> None:
    """Let what was under one hypothesis begin to move under another, or stop."""
    for k in range(GUESSES):
        guess, pace = sphere[motion, k], (0.0, 5.0, 0.4)[motion] if source == STILL else 1.5
        for column in range(SHARE):
            guess[column] = sphere[source, k, column]
        for speed, column in ((VX, 4), (VZ, 5)):
            guess[speed] = (guess[speed] + pace * NOISE[k, column]) * (motion != STILL)
        guess[VY], guess[SHARE] = NOISE[k, 6] * (motion == FALLING), share / GUESSES


@inlined
def _drawn(sighting: np.ndarray, guess: int, which: int) -> float:
    return sighting[0, which] + sighting[1, which] * NOISE[guess, which]


@kernel
def _begin(sphere: np.ndarray, sighting: np.ndarray, eye: Eye) -> None:
    for k in range(GUESSES):
        bearing, elevation = _drawn(sighting, k, BEARING), _drawn(sighting, k, ELEVATION)
        girth, depth = _drawn(sighting, k, GIRTH), _drawn(sighting, k, DEPTH)
        girth = math.sin(min(math.exp(girth), 1.0))
        reach = math.exp(depth) / max(math.cos(bearing) * math.cos(elevation) - 0.7 * girth, 0.2)
        guess, level = sphere[STILL, k], reach * math.cos(elevation)
        guess[X], guess[Z] = (
            eye.x + level * math.sin(eye.yaw + bearing),
            eye.z + level * math.cos(eye.yaw + bearing),
        )
        guess[Y], guess[SIZE] = eye.y + reach * math.sin(elevation), min(max(reach * girth, 0.2), 2.6)
    for motion in range(3):
        _branch(sphere, whole(STILL), motion, (PRIOR_ALOFT if sighting[2, ALOFT] else PRIOR)[motion])


@inlined
def _share(ensemble: np.ndarray) -> float:
    total = 1e-30
    for guess in ensemble:
        total += guess[SHARE]
    return total


@kernel
def _compare(guesses: np.ndarray, found: np.ndarray, eye: Eye, misfits: np.ndarray) -> None:
    """Fill in `misfits` [K, B] wherever it is finite."""
    for k in range(len(guesses)):
        for b in range(len(found)):
            for motion in range(3 if misfits[k, b] < np.inf else 0):
                misfit = _assimilate(guesses[k, motion], found[b], eye, flag(False))[0]
                misfits[k, b] = min(misfits[k, b], misfit - 2.5 * math.log(_share(guesses[k, motion])))


@kernel
def _confirm(sphere: np.ndarray, sighting: np.ndarray, eye: Eye, weights: np.ndarray) -> float:
    """Returns how far the weights [3] of its hypotheses moved."""
    best, total, moved = whole(0), 0.0, 0.0
    for motion in range(3):
        ensemble, turn = sphere[motion], int(abs(sighting[0, BEARING]) * 1e4)
        for k in range(GUESSES):  # the model's own error
            noise = NOISE[(k + turn) % GUESSES]
            for axis in range(3):
                ensemble[k, X + axis] += (0.04 if motion == STILL else 0.1) * noise[7 + axis]
            for axis in range(2):
                ensemble[k, VX + 2 * axis] += (0.0, 0.3, 0.08)[motion] * noise[10 + axis]
        trust = 0.9 if sighting[2, WHOLE] else 0.15  # a partly hidden sphere seems to move as its cover does
        weight = _share(ensemble) * math.exp(trust * _assimilate(ensemble, sighting, eye, flag(True))[1])
        weights[motion] = weight * (0.3 if sighting[2, ALOFT] and motion == STILL else 1) + 1e-200
        best, total = motion if weights[motion] > weights[best] else best, total + weights[motion]
    for motion in range(3):
        moved += abs(weights[motion] / total - _share(sphere[motion]))
        for guess in sphere[motion]:
            guess[SHARE] = weights[motion] / total / GUESSES
        if weights[motion] < CHANGE[motion] * total:
            _branch(sphere, best, motion, CHANGE[motion])
    return moved


@kernel
def _overlook(
    guesses: np.ndarray, colour: int, food: np.ndarray, surface: np.ndarray, depth: np.ndarray, eye: Eye
) -> float:
    """Weigh down the guesses that should have shown, or been touched. Returns the weight that is left."""
    side, left = len(food), 0.0
    sine, cosine = math.sin(eye.yaw), math.cos(eye.yaw)
    for guess in guesses:
        x, y, z = guess[X] - eye.x, guess[Y] - eye.y, guess[Z] - eye.z
        ahead = max(x * sine + z * cosine, 1e-3)
        column, row = side / 2 + (x * cosine - z * sine) / ahead * eye.focal, side / 2 - y / ahead * eye.focal
        if math.sqrt(x * x + y * y + z * z) < guess[SIZE] + RADIUS + 0.1:
            guess[SHARE] *= MISSED
        elif 1 <= column < side - 1 and 1 <= row < side - 1:
            r, c = int(row), int(column)
            hidden = surface[r, c] != UNSEEN and depth[r, c] < ahead - guess[SIZE]
            shown = False
            for k in range(9):
                shown |= food[r - 1 + k // 3, c - 1 + k % 3] == colour
            if shown:  # another sphere explains those pixels, and may be this one counted twice
                guess[SHARE] *= 0.55
            elif hidden:
                guess[SHARE] *= 0.7 if surface[r, c] == GLASS else 0.4 if surface[r, c] == FENCE else 1.0
            else:
                guess[SHARE] *= 0.6 if guess[SIZE] * eye.focal < 0.8 * ahead else MISSED  # if tiny
        left += guess[SHARE]
    for guess in guesses:
        guess[SHARE] /= left
    return left


def observe(before: Spheres, sight: Sight, eye: Eye) -> tuple[Spheres, float]:
    """The belief after a sight, and its surprise. The best-fitting pairs of sphere and sighting go first."""
    found = sightings(sight, eye.focal)
    guesses, colour, odds, since, bearing = (part.copy() for part in before)
    misfits = np.where(colour[:, None] == found[:, 2, COLOUR], UNRELATED, np.inf)
    _compare(guesses, found, eye, misfits)
    unseen, unexplained, surprise = set(range(len(odds))), set(range(len(found))), 0.0
    while misfits.size and misfits.min() < UNRELATED:
        k, b = divmod(int(misfits.argmin()), len(found))
        surprise += min(misfits[k, b], 12.0) / 6 + 3 * _confirm(guesses[k], found[b], eye, np.empty(3))
        odds[k] = max(min(odds[k] * (4 if found[b, 2, WHOLE] else 1), 30), found[b, 2, ODDS])
        since[k, LAST:], bearing[k] = 0, eye.yaw + found[b, 0, BEARING]
        misfits[k] = misfits[:, b] = np.inf
        unseen, unexplained = unseen - {k}, unexplained - {b}
    for k in unseen:
        each = guesses[k].reshape(3 * GUESSES, -1)
        left = _overlook(each, colour[k], sight.food, sight.surface, sight.depth, eye)
        odds[k], surprise = odds[k] * left, surprise - 1.5 * math.log(left) * odds[k] / (1 + odds[k])
    surprise += 8 * np.maximum(1 / (1 + before.odds) - 1 / (1 + odds), 0).sum()

    new = found[sorted(unexplained)[: MOST_SPHERES - len(odds)]]
    begun = np.zeros((len(new), *guesses.shape[1:])), new[:, 2, COLOUR].astype(int), new[:, 2, ODDS]
    for sphere, sighting in zip(begun[0], new, strict=True):
        _begin(sphere, sighting, eye)
    noted = np.zeros((len(new), 3)), eye.yaw + new[:, 0, BEARING]
    both = zip((guesses, colour, odds, since, bearing), (*begun, *noted), strict=True)
    after = Spheres(*map(np.concatenate, both))
    return after, surprise + 5 * len(new)


def grope(before: Spheres, eye: Eye) -> tuple[Spheres, float]:
    """The same in the dark, where a sphere can only fail to be touched."""
    guesses, nothing = before.guesses.copy(), np.zeros((0, 0), np.uint8)
    left = np.array(
        [
            _overlook(sphere.reshape(3 * GUESSES, -1), 0, nothing, nothing, nothing.astype(np.float32), eye)
            for sphere in guesses
        ]
    )
    return before._replace(guesses=guesses, odds=before.odds * left), -1.5 * float(np.log(left).sum())


def without_ghosts(spheres: Spheres) -> Spheres:
    return Spheres(*(part[spheres.odds > 0.1] for part in spheres))


def restless(spheres: Spheres, aloft: np.ndarray, stranded: np.ndarray) -> np.ndarray:
    """The chance that watching each, [K], would show it go somewhere else.

    It moves, is too new to tell, or has been in the dark. Unseen, that fades: slowly if it is `stranded`.
    """
    shares = spheres.guesses[:, ROLLING:, :, SHARE].sum(2)  # [K, 2]
    speeds = np.linalg.norm(spheres.guesses[:, ROLLING:, :, VX:SHARE].mean(2), axis=2)
    moving = np.maximum(2 * shares.sum(1) - 1, 0) * np.minimum(2 * (shares * speeds).sum(1), 1)
    first, last, dark = spheres.since.T
    untold = np.maximum(np.where(aloft, 0.97**first, 0.2 * 0.85**first), 0.3 * (dark > 0))
    return np.maximum(moving, untold) * np.where(stranded, 0.975, 0.85) ** last


def forecast(spheres: Spheres, cells: np.ndarray, eye: Eye, steps_a_unit: float) -> Spheres:
    """Where each will be by the time that the agent could be there."""
    if (spheres.guesses[:, STILL, :, SHARE].sum(1) >= 0.6).all():
        return spheres
    guesses, now = spheres.guesses.copy(), likeliest(spheres)
    horizon = 40 + 50 * 0.9 ** spheres.since[:, LAST]  # it foresees further what it has just seen
    steps = np.minimum(np.hypot(now[:, X] - eye.x, now[:, Z] - eye.z) * 0.7 * steps_a_unit, horizon)
    advance(guesses, cells, (steps * (guesses[:, STILL, :, SHARE].sum(1) < 0.6)).astype(int))
    return spheres._replace(guesses=guesses)


def likeliest(spheres: Spheres) -> np.ndarray:
    """Each sphere's mean guess under its best hypothesis, [K, 9]."""
    shares = spheres.guesses[..., SHARE]
    best = spheres.guesses[np.arange(len(shares)), shares.sum(2).argmax(1)]  # [K, P, 9]
    return np.einsum("kp,kpc->kc", best[..., SHARE] / best[..., SHARE].sum(1, keepdims=True), best)
