"""The jumps that it could make: to a sphere, or to a standpoint and then a turn to look.

Axes: K spheres that it wants, V standpoints, B bearings, R regions.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from episodic_aif.agents.navigator import spheres, vantage
from episodic_aif.agents.navigator.body import RADIUS, TURN, between, kernel
from episodic_aif.agents.navigator.evidence import CELL, HIGH, SIDE, SLOPE, SURFACE, cell_of
from episodic_aif.agents.navigator.memory import BEARINGS, DIRECTIONS, SPOT, Impression, Memory
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Food
from episodic_aif.agents.navigator.place import revise
from episodic_aif.agents.navigator.routes import (
    DOUBT,
    LEVEL,
    PROSPECT,
    RISK,
    TIME,
    Prices,
    Start,
    headings,
    search,
)
from episodic_aif.agents.navigator.shoves import best_shove
from episodic_aif.agents.navigator.spheres import SHARE, SIZE, STILL, X, Y, Z
from episodic_aif.agents.navigator.terrain import Terrain, close_cracks, surroundings

HEAT = 7.0  # a hot zone costs ten times what time does, and is crossed faster than usual
PAUSE = 9  # steps lost in stopping for a look, and starting again
TOO_SOON = 0.05  # the loss from brushing a green sphere that it wants later
SHOVING = 40  # steps from the start of a shove to the meal
NOOKS = 0.9  # below 1, a small hiding place counts for more than its area
LOST = 300.0  # hidden cells that are as promising as the likely places of a sphere that it has lost sight of


class Wants(NamedTuple):
    preference: np.ndarray  # for each unit of diameter, by Food [4]
    time_cost: float  # of a step
    steps_left: float
    pace: float  # steps that a cell takes
    light: float  # the chance that a look will show anything


class Meals(NamedTuple):
    """All are [K]."""

    node: np.ndarray
    place: np.ndarray  # x, z and the level of its underside, [K, 3]
    within_reach: np.ndarray
    worth: np.ndarray  # its preference and size, times the chance that it is there and can be had
    chance: np.ndarray
    ends: np.ndarray  # eating it ends the episode
    time: np.ndarray
    risk: np.ndarray
    region: np.ndarray
    promise: np.ndarray  # its worth, if it came to rest within reach
    restless: np.ndarray
    aloft: np.ndarray  # it is too high to touch
    seen_at: np.ndarray  # x, y and z as it is now, [K, 3]
    shoved: np.ndarray  # then `place` is where the shove ends


class Looks(NamedTuple):
    node: np.ndarray  # [V]
    place: np.ndarray  # [V, 2]
    share: np.ndarray  # of all that is unseen, which the look would reveal [V, B]
    time: np.ndarray  # [V, B]
    risk: np.ndarray  # [V]
    region: np.ndarray  # [V]


class Survey:
    """The belief laid out for planning: the memories' map plus the present frame, and all its routes."""

    def __init__(
        self, memory: Memory, present: Impression, kept: bool, wants: Wants, begun: np.ndarray
    ) -> None:
        """`begun` [W, 3] is the path that it was on."""
        self.eye, self._wants = present.moment.eye, wants
        corner, outside = memory.fence.window(self.eye)
        self._origin, self._shape = (np.array(corner) - SIDE // 2) * CELL, outside.shape
        cells = memory.cells[corner[0] :, corner[1] :][: len(outside), : outside.shape[1]].copy()
        if not kept:
            revise(cells, present.claims, corner, self.eye, True)
        close_cracks(cells)

        believed = spheres.forecast(present.spheres, memory.cells, self.eye, wants.pace / CELL)
        believed = believed._replace(guesses=believed.guesses.copy())
        believed.guesses[..., [X, Z]] = memory.fence.confine(believed.guesses[..., [X, Z]], 0.0)
        guesses, worth, astray = self._weigh(believed)
        # A green sphere is in the way while there is anything better, since it would end the episode.
        lasting = believed.colour == Food.YELLOW
        more = worth[lasting].max(initial=0) > 0.3
        too_soon = (worth > 0) & ~lasting & (more | (worth < worth.max(initial=0) - 0.3))
        losses = np.maximum(-worth, 0) + TOO_SOON * too_soon
        danger = self._danger(guesses[losses > 0], losses[losses > 0])
        near = surroundings(cells, danger, HEAT * wants.time_cost * wants.pace, present.moment.dark)
        self.terrain = Terrain(corner, cells, near)

        trail = Image.new("1", outside.shape[::-1])
        ImageDraw.Draw(trail).line(self._grid(begun[:, :2])[:, ::-1].ravel().tolist(), 1, 5)
        i, j = divmod(own := self._cell(self.eye.x, self.eye.z), outside.shape[1])
        self.on_ramp = bool((cells[i - 2 : i + 3, j - 2 : j + 3, SURFACE] == SLOPE).any())
        start = Start(own, self.eye.y - RADIUS, self.on_ramp, self.eye.yaw)
        prices = Prices(wants.pace, wants.time_cost, float(worth.max(initial=1.0)))
        self.routes = routes = search(self.terrain, outside, np.array(trail, np.uint8), start, prices)

        wanted = spheres.Spheres(*(part[worth > 0] for part in believed))
        now = spheres.likeliest(present.spheres)[worth > 0][:, [X, Y, Z]]
        self.meals = self._meals(wanted, guesses[worth > 0], worth[worth > 0], now)
        i, j = np.moveaxis(np.rint(self._grid(wanted.guesses[..., [X, Z]])).astype(int), -1, 0)
        lost = np.ravel_multi_index((i, j), outside.shape, mode="clip")
        np.add.at(routes.nodes[:, PROSPECT], 2 * lost, LOST * astray[worth > 0])
        # Finding food is of little use where the way to it is deadly.
        routes.nodes[:, PROSPECT] *= 0.1 + 0.9 * np.exp(-20 * routes.nodes[:, RISK])
        # What is unseen, in each region and those below it, [R].
        unseen = np.bincount(
            routes.region[routes.order], routes.nodes[routes.order, PROSPECT], len(routes.above)
        )
        _gather(unseen, routes.above)
        self.unseen = unseen + 1e-9
        self.looks = self._looks(memory, self._cell(*begun[-1, :2]) if len(begun) else -1)

    def path_to(self, node: int) -> np.ndarray:
        """x, z and level, [W, 3]."""
        path = vantage.waypoints(self.routes, self.terrain, node)
        path[:, :2] = path[:, :2] * CELL + self._origin
        path[0, :2] = self.eye.x, self.eye.z
        return path

    def _grid(self, places: np.ndarray) -> np.ndarray:
        return (places - self._origin) / CELL

    def _cell(self, x: float, z: float) -> int:
        return (cell_of(x) - self.terrain.corner[0]) * self._shape[1] + cell_of(z) - self.terrain.corner[1]

    def _weigh(self, believed: spheres.Spheres) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each sphere's likeliest guess and its worth, and the belief that it is elsewhere [K, 3, P]."""
        guesses, exists = spheres.likeliest(believed), believed.exists
        # Doubt about its distance matters little, since that clears up on the way.
        places = believed.guesses[..., X] - self.eye.x + 1j * (believed.guesses[..., Z] - self.eye.z)
        way = (guesses[:, X] - self.eye.x + 1j * (guesses[:, Z] - self.eye.z) + 1e-9)[:, None, None]
        offset, away = (places - way) * np.abs(way) / way, np.abs(way)  # along the way, and across it
        astray = (np.abs(offset.real) > 3 + 0.8 * away) | (np.abs(offset.imag) > 2 + 0.25 * away)
        astray = astray * believed.guesses[..., SHARE] * exists[:, None, None]
        worth = self._wants.preference[believed.colour] * 2 * guesses[:, SIZE] * (exists - astray.sum((1, 2)))
        return guesses, worth, astray

    def _danger(self, guesses: np.ndarray, losses: np.ndarray) -> np.ndarray:
        danger = Image.new("F", self._shape[::-1])
        for (i, j), size, loss in zip(
            self._grid(guesses[:, [X, Z]]).tolist(), guesses[:, SIZE], losses, strict=True
        ):
            ImageDraw.Draw(danger).circle((j + 0.5, i + 0.5), (size + RADIUS) / CELL - 0.5, float(loss) / 2)
        return np.array(danger)

    def _travel(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The steps to each node, with the turn that starts the way, and the yaw on arriving."""
        leaving, arriving = headings(self.routes, nodes, self._shape[1], self.eye.yaw)
        turning = np.maximum(np.abs(between(self.eye.yaw, leaving)) - 0.3, 0) / TURN
        return self.routes.nodes[nodes, TIME] + turning, arriving

    def _meals(
        self, wanted: spheres.Spheres, guesses: np.ndarray, worth: np.ndarray, now: np.ndarray
    ) -> Meals:
        places, moving = guesses[:, [X, Z]], wanted.guesses[:, STILL, :, SHARE].sum(1) < 0.3
        balls = np.column_stack([self._grid(places), guesses[:, [Y, SIZE]], moving, np.maximum(worth, 0.5)])
        nodes, gaps = vantage.nearest_touch(self.routes, self.terrain.cells, balls)
        full = self._wants.preference[wanted.colour] * 2 * guesses[:, SIZE]
        promise, own = full * wanted.exists, self.routes.nodes[nodes]
        aloft = now[:, 1] - guesses[:, SIZE] > own[:, LEVEL] + 2 * RADIUS + 0.1
        places = np.column_stack([places, np.minimum(guesses[:, Y] - guesses[:, SIZE] + 0.3, own[:, LEVEL])])
        sure, shoved = np.exp(-own[:, DOUBT] - gaps), np.zeros(len(nodes), bool)
        for k in np.flatnonzero((sure * worth - own[:, RISK] < 0.4 * worth) & (worth > 0.3 * full) & ~moving):
            shove = best_shove(self.routes, self.terrain.cells, balls[k, :2])
            if shove.chance * worth[k] > max(sure[k] * worth[k] - own[k, RISK], 0.05):
                nodes[k], sure[k], shoved[k] = shove.node, shove.chance, True
                places[k] = *(np.array(shove.end) * CELL + self._origin), 0
        stranded = aloft & (sure * worth < 0.5 * full) & (gaps < HIGH)
        return Meals(
            node=nodes,
            place=places,
            within_reach=(gaps == 0) & ~shoved,
            worth=sure * worth,
            chance=sure * worth / full,
            ends=wanted.colour != Food.YELLOW,
            time=self._travel(nodes)[0] + SHOVING * shoved,
            risk=self.routes.nodes[nodes, RISK],
            region=self.routes.region[nodes],
            promise=promise,
            restless=spheres.restless(wanted, aloft, stranded),
            aloft=aloft,
            seen_at=now,
            shoved=shoved,
        )

    def _looks(self, memory: Memory, begun: int) -> Looks:
        nodes, revealed = vantage.views(self.routes, self.terrain, begun)  # [V], [V, B]
        cells = np.stack(np.divmod(nodes // 2, self._shape[1]), 1)
        spots = (cells + self.terrain.corner) // SPOT
        looked = memory.faced[spots[:, 0], spots[:, 1]]  # it remembers looking from there
        revealed = revealed * self._wants.light * 0.1**looked
        # A look sweeps from the way it came to the way it ends, and sees half a view beyond both.
        time, arriving = self._travel(nodes)
        turn = between(arriving[:, None], DIRECTIONS).astype(np.float32)
        half = math.atan(RESOLUTION / 2 / self.eye.focal) - math.pi / BEARINGS
        after, before = np.minimum(turn, 0) - half, np.maximum(turn, 0) + half
        swept = (turn[:, None] > after[..., None]) & (turn[:, None] < before[..., None])  # [V, B, B]
        share = np.minimum(np.einsum("vab,vb->va", swept, revealed) / self.unseen[0], 1) ** NOOKS
        time = time[:, None] + np.abs(turn) / TURN + PAUSE
        return Looks(
            nodes,
            cells * CELL + self._origin,
            share,
            time,
            self.routes.nodes[nodes, RISK],
            self.routes.region[nodes],
        )


@kernel
def _gather(amounts: np.ndarray, above: np.ndarray) -> None:
    for region in range(len(above) - 1, 0, -1):
        amounts[above[region]] += amounts[region]
