"""Eq. N4: a guess at a sphere, and how it moves over the believed ground."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import GRAVITY, STEP, kernel
from episodic_aif.agents.navigator.evidence import (
    CLEAR,
    HEIGHT,
    SIDE,
    SLOPE,
    SURFACE,
    TOP,
    WEIGHT,
    cell_of,
)
from episodic_aif.arena.engine.vectors import compiled

X, Y, Z, SIZE, VX, VY, VZ, SHARE, SHOWS = range(9)  # of a guess; SIZE is its radius, and SHOWS is scratch
STILL, ROLLING, FALLING = range(3)
GUESSES = 24
BOUNCE = 0.6  # of its speed, kept off a wall

# Fixed draws with exactly zero mean and unit covariance, so that the agent needs no random numbers.
_DRAWS = np.random.default_rng(0).standard_normal((GUESSES, 12))
NOISE = np.ascontiguousarray(np.linalg.qr(_DRAWS - _DRAWS.mean(0))[0] * math.sqrt(GUESSES))


@kernel
def advance(guesses: np.ndarray, cells: np.ndarray, steps: np.ndarray) -> None:
    """Let each sphere roll, bounce and fall over the believed ground for its `steps` [K]."""
    for sphere in range(len(guesses)):
        for motion in range(ROLLING, FALLING + 1):
            for k in range(GUESSES):
                for _ in range(steps[sphere]):
                    _move(guesses[sphere, motion, k], cells, motion, NOISE[k, 11])


@compiled
def _move(guess: np.ndarray, cells: np.ndarray, motion: int, luck: float) -> None:
    x, z, underside = guess[X], guess[Z], guess[Y] - guess[SIZE]
    below = cells[cell_of(x), cell_of(z)]
    speed = math.sqrt(guess[VX] ** 2 + guess[VZ] ** 2) + 1e-9
    lead = guess[SIZE] / speed + STEP
    ahead = cells[cell_of(x + lead * guess[VX]), cell_of(z + lead * guess[VZ])]
    if ahead[HEIGHT] > max(guess[Y], below[HEIGHT] + 0.3) and ahead[SURFACE] != SLOPE and ahead[WEIGHT] > 0.1:
        # The map is too coarse to say which way a wall faces, so the guesses rebound every way.
        rebound = math.atan2(guess[VX], guess[VZ]) + math.copysign(1.4 + 0.6 * abs(luck), luck)
        guess[VX], guess[VZ] = BOUNCE * speed * math.sin(rebound), BOUNCE * speed * math.cos(rebound)
    else:
        guess[X], guess[Z] = x + guess[VX] * STEP, z + guess[VZ] * STEP
    ground = below[HEIGHT] if below[HEIGHT] < guess[Y] else 0.0
    if motion == FALLING and underside > ground:  # what rolls may have ground that has not been seen
        guess[VY] -= GRAVITY * STEP
        guess[Y] = max(guess[Y] + guess[VY] * STEP, ground + guess[SIZE])
    else:
        guess[VY] = 0.0
        guess[Y] = max(guess[Y], guess[SIZE] + (ground if below[SURFACE] == SLOPE else 0.0))
        kept = 0.995 - 0.02 * luck**2 * (below[CLEAR] > guess[Y])  # out of sight, something may stop it
        kept *= 0.7 if motion == FALLING and speed < 1.5 else 1.0  # what drops straight down stays there
        guess[VX], guess[VZ] = guess[VX] * kept, guess[VZ] * kept


@kernel
def unearth(guesses: np.ndarray, cells: np.ndarray, bearings: np.ndarray) -> None:
    """No sphere lies inside solid ground. Such guesses slide along the line of sight, which is least sure."""
    for sphere in range(len(guesses)):
        total = 0.0
        for motion in range(3):
            for k in range(GUESSES):
                guess, solid = guesses[sphere, motion, k], 0
                i, j = cell_of(guess[X]), cell_of(guess[Z])
                for around in range(9):
                    cell = cells[
                        min(max(i + around // 3 - 1, 0), SIDE - 1), min(max(j + around % 3 - 1, 0), SIDE - 1)
                    ]
                    solid += cell[SURFACE] == TOP and cell[WEIGHT] > 2 and cell[HEIGHT] > guess[Y] + 2
                if solid > 2:
                    guess[X] += 0.3 * NOISE[k, 0] * math.sin(bearings[sphere])
                    guess[Z] += 0.3 * NOISE[k, 0] * math.cos(bearings[sphere])
                    guess[SHARE] *= 0.9
                total += guess[SHARE]
        for motion in range(3):
            for guess in guesses[sphere, motion]:
                guess[SHARE] = guess[SHARE] / total + 1e-12
