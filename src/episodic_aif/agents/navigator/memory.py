"""Eq. N5: a moment is kept if it surprises. The belief rests on the kept ones and the present alone."""

from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator import spheres
from episodic_aif.agents.navigator.body import RADIUS, Eye, between
from episodic_aif.agents.navigator.evidence import (
    FACE,
    FENCE,
    SIDE,
    SURFACE,
    WEIGHT,
    cell_of,
    read_frame,
    touch,
)
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Food, Sight
from episodic_aif.agents.navigator.place import SUREST, Fence, blank_map, revise

MEAL, BUMP = 20.0, 4.0  # their surprise
SPOT, BEARINGS = 3, 24  # cells across a standpoint, and the directions told apart from it
DIRECTIONS = np.arange(BEARINGS) * 2 * np.pi / BEARINGS


class Moment(NamedTuple):
    eye: Eye
    sight: Sight | None  # none in the dark, or between two glances
    dark: bool
    struck: tuple[float, float] | None
    barred: tuple[float, float] | None
    ate: bool


class Impression(NamedTuple):
    """A moment, read against what the memories predicted."""

    moment: Moment
    claims: np.ndarray  # [M, 5]
    posts: np.ndarray  # the claims of the fence
    spheres: spheres.Spheres  # the belief, if it were kept
    surprise: float


class Memory:
    """The kept moments are folded into one belief as they come, so that none is read twice."""

    def __init__(self) -> None:
        self.poses: list[Eye] = []
        self.cells, self.fence, self.spheres = blank_map(), Fence(), spheres.no_spheres()
        self.faced = np.zeros(
            (SIDE // SPOT + 1, SIDE // SPOT + 1, BEARINGS), np.uint8
        )  # memories of each view

    def pass_time(self, eye: Eye, dark: bool) -> None:
        if len(self.spheres.odds):
            spheres.pass_step(self.spheres, self.cells, eye, dark)
            moving = self.spheres.guesses[:, spheres.ROLLING :, :, spheres.X : spheres.Z + 1 : 2]
            moving[:] = self.fence.confine(moving, 1.5)

    def read(self, moment: Moment) -> Impression:
        eye, sight, believed = moment.eye, moment.sight, self.spheres
        posts = np.zeros((0, 5), np.float32)
        claims, surprise = [posts], 0.0
        if moment.ate:
            believed, surprise = _without_nearest(believed, eye), MEAL
        if sight:
            read = read_frame(sight.surface, sight.depth, sight.spread, eye)
            fence = read[:, SURFACE] == FENCE
            posts = read[fence]  # a distant fence is too blurred for the map, but places the square
            claims.append(read[~fence | (read[:, WEIGHT] > 3)])
            believed, news = spheres.observe(believed, sight, eye)
            surprise += news + revise(self.cells, claims[-1], (0, 0), eye, False)
        elif moment.dark:
            believed, news = spheres.grope(believed, eye)
            surprise += news
        if moment.struck:
            claims.append(touch(*moment.struck, eye.y + RADIUS, FACE, SUREST))
            surprise += BUMP
        if moment.barred:  # whatever it has seen
            x, z = np.subtract(moment.barred, (eye.x, eye.z))
            across = [(eye.x + x + aside * z, eye.z + z - aside * x) for aside in (-0.45, 0, 0.45)]
            claims += [touch(*place, eye.y + RADIUS, FACE, SUREST) for place in across]
            surprise += BUMP
        return Impression(moment, np.concatenate(claims), posts, believed, surprise)

    def keep(self, impression: Impression) -> None:
        eye = impression.moment.eye
        self.poses.append(eye)
        self.spheres = spheres.without_ghosts(impression.spheres)
        revise(self.cells, impression.claims, (0, 0), eye, True)
        self.fence.see(impression.posts, eye)
        if impression.moment.sight:
            faced = self.faced[cell_of(eye.x) // SPOT, cell_of(eye.z) // SPOT]
            faced += (np.abs(between(eye.yaw, DIRECTIONS)) < np.arctan(RESOLUTION / 2 / eye.focal)) & (
                faced < 9
            )


def _without_nearest(believed: spheres.Spheres, eye: Eye) -> spheres.Spheres:
    """A meal that leaves the episode going was a yellow sphere."""
    guesses = spheres.likeliest(believed)
    gaps = np.hypot(guesses[:, spheres.X] - eye.x, guesses[:, spheres.Z] - eye.z) - guesses[:, spheres.SIZE]
    gaps = np.where(believed.colour == Food.YELLOW, gaps, np.inf)
    eaten = (gaps < 3) & (gaps <= gaps.min(initial=np.inf) + 0.4)
    return spheres.Spheres(*(part[~eaten] for part in believed))
