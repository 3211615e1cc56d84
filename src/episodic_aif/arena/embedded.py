"""Animal-AI without Unity: a batch of arenas, stepped and drawn by compiled code."""

import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.engine import kernel, saved_state
from episodic_aif.arena.engine.blueprints import build_tables, check_resolution, check_supported
from episodic_aif.arena.engine.catalogue import NAMES
from episodic_aif.arena.engine.kernel import Task
from episodic_aif.arena.engine.records import OUTCOME, TICKS_PER_STEP, VIEW, Shape
from episodic_aif.arena.engine.scenery import Canvas, new_canvas
from episodic_aif.arena.engine.shapes import MASS_CENTRE
from episodic_aif.arena.interface import Observation, Step
from episodic_aif.arena.spec import ArenaConfig, Triple
from episodic_aif.errors import UserError

__all__ = ["CrowdedArenaWarning", "EmbeddedArenas", "PlacedObject", "check_supported"]


class CrowdedArenaWarning(UserWarning):
    """An object found no free place, and was left out of an episode."""


class PlacedObject(NamedTuple):
    name: str
    centre: Triple  # the point that an arena file's x and z give, at half its height
    size: Triple  # as an arena file gives it
    yaw: float  # degrees
    colour: tuple[int, int, int]


class _Share(NamedTuple):
    """The arenas that one thread runs, and its room to work in."""

    first: int
    stop: int
    scratch: kernel.Scratch
    canvas: Canvas


class _Sights(NamedTuple):
    views: np.ndarray  # VIEW [N]
    frames: np.ndarray  # uint8 [N, H * W * 3]


def _copy(share: _Share, source: _Sights, target: _Sights) -> None:
    for old, new in zip(source, target, strict=True):
        new[share.first : share.stop] = old[share.first : share.stop]


class EmbeddedArenas:
    """One arena for each config. Arena i's episodes depend on `seed`, i and its actions alone."""

    def __init__(
        self,
        configs: Sequence[ArenaConfig],
        *,
        seed: int,
        resolution: int = 32,
        max_steps: int | Sequence[int] | None = None,
        threads: int = 1,
    ) -> None:
        cuts = np.asarray(0 if max_steps is None else max_steps)
        if not configs:
            raise UserError("at least one arena is needed")
        check_resolution(resolution)
        if seed < 0:
            raise UserError(f"the seed must be 0 or more, not {seed}")
        if threads < 1:
            raise UserError(f"threads must be 1 or more, not {threads}")
        if cuts.shape not in ((), (len(configs),)) or cuts.dtype.kind not in "iu" or cuts.min() < 0:
            raise UserError("max_steps must be a whole number of 0 or more, or one for each arena")

        self._sources = [config.source for config in configs]
        self._resolution = resolution
        self._tables = build_tables(configs)
        self._tables.worlds["max_steps"] = cuts
        self._tables.worlds["random"] = [
            np.random.SeedSequence(seed, spawn_key=(index,)).generate_state(1, np.uint64)[0]
            for index in range(len(configs))
        ]
        threads = min(threads, len(configs))
        most_bodies = 1 + int(self._tables.layouts["objects"].max())
        self._shares = [
            _Share(first, stop, kernel.new_scratch(most_bodies), new_canvas(resolution))
            for first, stop in itertools.pairwise(len(configs) * k // threads for k in range(threads + 1))
        ]
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._started = False
        self._reported: set[tuple[str, int, str]] = set()

    def __len__(self) -> int:
        return len(self._sources)

    def reset(self) -> Observation:
        self._started = True
        observation = self._look(Task.RESTART)
        self._report_crowding()
        return observation

    def step(self, actions: np.ndarray, *, ticks: int = TICKS_PER_STEP) -> Step:
        """`ticks` is for replaying recordings of the player; a step of Animal-AI has three."""
        self._require_start()
        actions = np.asarray(actions)
        if actions.shape != (len(self),) or actions.dtype.kind not in "iu":
            raise UserError(f"expected {len(self)} whole-number actions, not {actions.dtype} {actions.shape}")
        actions = actions.astype(np.int64)
        if actions.view(np.uint64).max() > 8:
            raise UserError("an action must be from 0 to 8: 3 * move + turn")
        outcomes = np.zeros(len(self), OUTCOME)
        stepped, restarted = self._blank_sights(), self._blank_sights()

        def advance(share: _Share) -> bool:
            if not self._run(share, Task.STEP, ticks, actions, outcomes, stepped):
                return False
            _copy(share, stepped, restarted)
            self._run(share, Task.RESTART_ENDED, 0, actions, outcomes, restarted)
            return True

        ended = self._on_each_share(advance)
        observation = final = self._observation(stepped)
        if any(ended):
            for share, copied in zip(self._shares, ended, strict=True):
                if not copied:
                    _copy(share, stepped, restarted)
            observation = self._observation(restarted)
            self._report_crowding()
        return Step(observation, final, *(outcomes[field].copy() for field in Step._fields[2:]))

    def sphere_distance(self) -> np.ndarray:
        """From the agent's centre; NaN where no sphere is left."""
        self._require_start()
        worlds, bodies = self._tables.worlds, self._tables.bodies
        agents = np.repeat(worlds["first_body"], np.diff(worlds["first_body"], append=len(bodies)))
        distance = np.linalg.norm(bodies["position"] - bodies["position"][agents], axis=1) - bodies["radius"]
        spheres = self._in_use() & bodies["present"] & (bodies["shape"] == Shape.BALL)
        spheres[worlds["first_body"]] = False
        return np.fmin.reduceat(np.where(spheres, distance, np.nan), worlds["first_body"])

    def objects(self, index: int) -> list[PlacedObject]:
        """What is in one arena now, the agent first."""
        self._require_start()
        world = self._tables.worlds[index]
        bodies = self._tables.bodies[world["first_body"] :][: world["bodies"]]
        return [self._placed(body) for body in bodies[bodies["present"]]]

    def state_dict(self) -> dict[str, np.ndarray]:
        return saved_state.save(self._tables)

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> Observation:
        saved_state.restore(self._tables, state)
        self._started = bool(self._tables.worlds["bodies"].all())
        return self._look(Task.LOOK) if self._started else self.reset()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def _require_start(self) -> None:
        if not self._started:
            raise UserError("call reset() first")

    def _blank_sights(self) -> _Sights:
        return _Sights(np.empty(len(self), VIEW), np.empty((len(self), 3 * self._resolution**2), np.uint8))

    def _look(self, task: Task) -> Observation:
        actions, outcomes = np.zeros(len(self), np.int64), np.zeros(len(self), OUTCOME)
        sights = self._blank_sights()
        self._on_each_share(lambda share: self._run(share, task, 0, actions, outcomes, sights))
        return self._observation(sights)

    def _on_each_share(self, work: Callable[[_Share], int]) -> list[int]:
        if self._pool is None:
            return [work(share) for share in self._shares]
        others = [self._pool.submit(work, share) for share in self._shares[1:]]
        return [work(self._shares[0]), *(other.result() for other in others)]

    def _run(
        self,
        share: _Share,
        task: Task,
        ticks: int,
        actions: np.ndarray,
        outcomes: np.ndarray,
        sights: _Sights,
    ) -> int:
        return kernel.run(int(task), ticks, actions, outcomes, *sights, self._tables, *share)

    def _observation(self, sights: _Sights) -> Observation:
        return Observation(
            sights.frames.reshape(len(self), self._resolution, self._resolution, 3),
            *(sights.views[field].astype(np.float32) for field in Observation._fields[1:]),
        )

    def _in_use(self) -> np.ndarray:
        """bool, for each body: whether its world's current layout has it."""
        worlds, count = self._tables.worlds, len(self._tables.bodies)
        room = np.diff(worlds["first_body"], append=count)
        return np.arange(count) < np.repeat(worlds["first_body"] + worlds["bodies"], room)

    def _report_crowding(self) -> None:
        bodies = self._tables.bodies
        for index in np.flatnonzero(bodies["crowded_out"]):
            bodies["crowded_out"][index] = False
            world = np.searchsorted(self._tables.worlds["first_body"], index, side="right") - 1
            recipe = self._tables.recipes[bodies["recipe"][index]]
            source, line, name = self._sources[world], int(recipe["line"]), NAMES[recipe["kind"]]
            if (source, line, name) not in self._reported:
                self._reported.add((source, line, name))
                where = f"{source}, line {line}" if line else source
                result = "starts there all the same" if name == "Agent" else "is left out"
                message = f"{where}: {name} overlaps another object or the fence, and {result}"
                warnings.warn(message, CrowdedArenaWarning, stacklevel=3)

    def _placed(self, body: np.void) -> PlacedObject:
        size, axes = body["size"], body["axes"]
        centre = body["position"] - (size * MASS_CENTRE[body["shape"]]) @ axes
        red, green, blue = (round(channel) for channel in body["colour"].tolist())
        return PlacedObject(
            NAMES[self._tables.recipes["kind"][body["recipe"]]],
            tuple(centre.tolist()),
            tuple((size[::-1] if body["shape"] >= Shape.U else size).tolist()),
            round(float(np.degrees(np.arctan2(axes[2, 0], axes[2, 2]))), 9) % 360,
            (red, green, blue),
        )
