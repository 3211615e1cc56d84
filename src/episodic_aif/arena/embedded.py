"""Animal-AI without Unity: a batch of arenas, stepped and drawn by compiled code."""

import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from episodic_aif.arena.engine import inspection, kernel, saved_state
from episodic_aif.arena.engine.blueprints import build_tables, check_resolution, check_supported
from episodic_aif.arena.engine.inspection import PlacedObject, Status
from episodic_aif.arena.engine.kernel import LABEL, LOOK, RESTART, RESTART_ENDED, STEP, Orders, Sights
from episodic_aif.arena.engine.rays import TAG, new_fan
from episodic_aif.arena.engine.recipes import Gallery
from episodic_aif.arena.engine.records import ARENA_SIZE, OUTCOME, TICKS_PER_STEP
from episodic_aif.arena.engine.scenery import Canvas, new_canvas
from episodic_aif.arena.engine.truth import FALSE_LOOK, SURFACES, Surfaces, Truth
from episodic_aif.arena.interface import RAY_WIDTH, Observation, Rays, SingleStep, Step
from episodic_aif.arena.rule_sets import RulesLike, rule_set
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError

__all__ = [
    "SURFACES",
    "CrowdedArenaWarning",
    "EmbeddedArenas",
    "PlacedObject",
    "Status",
    "Surfaces",
    "Truth",
    "check_supported",
    "quietly",
]

_BAD_ACTION = "an action must be from 0 to 8: 3 * move + turn"


class CrowdedArenaWarning(UserWarning):
    """An object found no free place, and was left out of an episode."""


def quietly() -> AbstractContextManager[None]:
    """For generated arenas, which may be crowded. Only one thread may change the filters of warnings."""
    return warnings.catch_warnings(action="ignore", category=CrowdedArenaWarning)


class _Share(NamedTuple):
    """The arenas that one thread runs, and its room to work in."""

    first: int
    stop: int
    scratch: kernel.Scratch
    canvas: Canvas
    fan: np.ndarray


def _copy(share: _Share, source: Sights, target: Sights) -> None:
    for old, new in zip(source, target, strict=True):
        new[share.first : share.stop] = old[share.first : share.stop]


def first_random(seed: int, index: int) -> np.uint64:
    return np.random.SeedSequence(seed, spawn_key=(index,)).generate_state(1, np.uint64)[0]


class EmbeddedArenas:
    """One arena for each config. Arena i's episodes depend on `seed`, `first_index` + i and its actions."""

    def __init__(
        self,
        configs: Sequence[ArenaConfig],
        *,
        seed: int,
        resolution: int = 32,
        max_steps: int | Sequence[int] | None = None,
        threads: int = 1,
        rules: RulesLike = "current",
        camera: bool = True,
        grayscale: bool = False,
        rays: Rays | None = None,
        first_index: int = 0,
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

        self.rules = rule_set(rules)
        self._configs = list(configs)
        self._resolution = int(resolution)
        side, channels = self._resolution if camera else 0, 1 if grayscale else 3
        self._frame_shape, self._frame_size = (side, side, channels), side * side * channels
        self._rays_size = RAY_WIDTH * len(rays.degrees) if rays else 0
        gallery = Gallery()
        self._tables, self._zone_labels = build_tables(configs, self.rules, gallery), gallery.labels
        self._tables.worlds["max_steps"] = cuts
        self._tables.worlds["random"] = [first_random(seed, first_index + k) for k in range(len(configs))]
        threads = min(int(threads), len(configs))
        most_bodies = 1 + int(self._tables.layouts["objects"].max())
        canvases = [new_canvas(resolution, self.rules.field_of_view, self.rules.look) for _ in range(threads)]
        bounds = itertools.pairwise(len(configs) * k // threads for k in range(threads + 1))
        self._shares = [
            _Share(first, stop, kernel.new_scratch(most_bodies), canvas, new_fan(rays))
            for (first, stop), canvas in zip(bounds, canvases, strict=True)
        ]
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._orders = Orders(
            np.zeros(len(self), np.int64), np.ones(len(self), bool), np.zeros(len(self), OUTCOME)
        )
        self._orders.outcomes["touched"] = -1
        self._false_canvas: Canvas | None = None
        self._started = False
        self._reported: set[tuple[str, int, str]] = set()

    def __len__(self) -> int:
        return len(self._configs)

    def __getstate__(self) -> dict[str, object]:
        # A view does not survive being copied, so those are made again.
        return {name: value for name, value in vars(self).items() if name != "_single"} | {"_pool": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if len(self._shares) > 1:
            self._pool = ThreadPoolExecutor(len(self._shares) - 1)

    def reset(self, at: np.ndarray | None = None) -> Observation:
        with inspection.opening_at(self._tables, at):
            observation = self._observe(RESTART)
        self._started = True
        self._report_crowding()
        return observation

    def playing(self) -> np.ndarray:
        return self._tables.worlds["layout"].copy()

    def step(
        self,
        actions: np.ndarray,
        active: np.ndarray | None = None,
        *,
        draw: bool = True,
        ticks: int = TICKS_PER_STEP,
    ) -> Step:
        """`ticks` is for replaying recordings of the player; a step of Animal-AI has three."""
        self._require_start()
        orders = self._checked_orders(np.asarray(actions), active)
        stepped, restarted = self._blank_sights(zeroed=active is not None or not draw), self._blank_sights()
        drawn = stepped if draw else stepped._replace(frames=np.empty((len(self), 0), np.uint8))
        last_headings: dict[int, np.ndarray] = {}  # by share, before it restarted any arena

        def advance(share: _Share) -> bool:
            if not kernel.run(STEP, int(ticks), orders, drawn, self._tables, *share):
                return False
            if not draw:
                last = orders._replace(active=orders.outcomes["terminated"] | orders.outcomes["truncated"])
                kernel.run(LOOK, 0, last, stepped, self._tables, *share)
            _copy(share, stepped, restarted)
            last_headings[share.first] = self._headings()[share.first : share.stop]
            kernel.run(RESTART_ENDED, 0, orders, restarted, self._tables, *share)
            return True

        ended = self._on_each_share(advance)
        observation = final = self._observation(stepped)
        if any(ended):
            for share, copied in zip(self._shares, ended, strict=True):
                if not copied:
                    _copy(share, stepped, restarted)
            observation = self._observation(restarted)
            for first, headings in last_headings.items():
                cast(np.ndarray, final.heading)[first : first + len(headings)] = headings
            self._report_crowding()
        if active is not None:
            for each in (observation, final):
                cast(np.ndarray, each.heading)[~orders.active] = 0
        return Step(observation, final, *[orders.outcomes[field].copy() for field in Step._fields[2:]])

    def step_one(self, action: int, ticks: int = TICKS_PER_STEP) -> SingleStep:
        if not self._started or len(self._configs) > 1:
            self._require_start()
            raise UserError(f"step_one is for a single arena, not {len(self)}")
        if not 0 <= action <= 8:
            raise UserError(_BAD_ACTION)
        self._orders.actions[0] = action
        arguments, verdict, frame, rays, velocity, position, health, eaten, yaws = self._single
        kernel.run(STEP, ticks, *arguments)
        reward, terminated, truncated, passed = verdict.item()
        return SingleStep(
            frame.copy(),
            rays.copy() if self._rays_size else None,
            velocity.copy(),
            position.copy(),
            health[0],
            reward,
            eaten.copy(),
            terminated,
            truncated,
            passed,
            np.float32(yaws[0]),
        )

    @cached_property
    def _single(self) -> tuple[Any, ...]:
        """The kernel's arguments for `step_one`, and views of what it fills: making them would cost much."""
        sights, outcomes = self._blank_sights(), self._orders.outcomes
        return (
            (self._orders, sights, self._tables, *self._shares[0]),
            outcomes[["reward", "terminated", "truncated", "passed"]],
            sights.frames.reshape(self._frame_shape),
            sights.rays[0],
            sights.velocity[0],
            sights.position[0],
            sights.health,
            outcomes["eaten"][0],
            self._tables.bodies["yaw"],
        )

    def look(self) -> Observation:
        """What the agents sense now."""
        self._require_start()
        return self._observe(LOOK)

    def place(self, positions: np.ndarray, yaws: np.ndarray) -> Observation:
        """Put each agent's centre at `positions` [N, 3], at rest and facing `yaws` [N], whatever is there."""
        self._require_start()
        positions, yaws = np.asarray(positions, float), np.asarray(yaws, float)
        if positions.shape != (len(self), 3) or yaws.shape != (len(self),):
            raise UserError(f"expected {len(self)} positions (x, y, z) and as many yaws")
        inside = (positions > 0) & (positions < (ARENA_SIZE, np.inf, ARENA_SIZE))
        if not (inside.all() and np.isfinite(yaws).all()):
            raise UserError(
                "the agent must be placed inside the fence and above the floor, with a finite yaw"
            )
        inspection.place_agents(self._tables, positions, yaws)
        return self.look()

    def truth(self, rows: slice = slice(None)) -> Truth:
        """What each pixel of these arenas' frames shows, or would show but for a blackout."""
        self._require_start()
        tables = self._tables._replace(worlds=np.ascontiguousarray(self._tables.worlds[rows]))
        count, size = len(tables.worlds), self._resolution
        self._false_canvas = self._false_canvas or new_canvas(size, self.rules.field_of_view, FALSE_LOOK)
        sights = self._blank_sights()._replace(
            frames=np.empty((count, 2 * size * size), np.uint8),
            rays=np.empty((count, 4 * size * size), np.float32),
        )
        share = self._shares[0]._replace(stop=count, canvas=self._false_canvas)
        kernel.run(LABEL, 0, self._orders, sights, tables, *share)
        kinds = sights.frames.reshape(count, 2, size, size)
        measures = sights.rays.reshape(count, 2, 2, size, size)
        return Truth(*(Surfaces(measures[:, k, 0], kinds[:, k], measures[:, k, 1]) for k in range(2)))

    def dark(self) -> np.ndarray:
        """bool [N]: the lights are out. This tells without drawing a frame."""
        self._require_start()
        return inspection.in_the_dark(self._tables.worlds, self._tables.layouts, self._tables.blackouts)

    def cut_short(self, where: np.ndarray) -> None:
        """In place of `max_steps`: cut at the next step the episodes that bool [N] marks, and no others."""
        worlds = self._tables.worlds
        worlds["max_steps"] = where * (worlds["steps"] + 1)

    def sphere_distance(self) -> np.ndarray:
        """From the agent's centre; NaN where no sphere is left."""
        self._require_start()
        return inspection.sphere_distance(self._tables)

    def objects(self, index: int) -> list[PlacedObject]:
        """What is in one arena now, the agent first."""
        self._require_start()
        return inspection.objects(self._tables, index)

    def status(self, index: int) -> Status:
        """What the player would log of one arena: its freeze, notification, zones, rays and events."""
        self._require_start()
        index = range(len(self))[index]  # the kernel checks no bounds
        share = self._shares[0]._replace(first=index, stop=index + 1)
        sights = self._blank_sights()._replace(frames=np.empty((len(self), 0), np.uint8))
        kernel.run(LOOK, 0, self._orders, sights, self._tables, *share)
        ray_tags = share.fan[TAG, : self._rays_size // RAY_WIDTH]
        return inspection.status(
            self._tables, index, self._orders.outcomes[index], ray_tags, self._zone_labels
        )

    def state_dict(self) -> dict[str, np.ndarray]:
        return saved_state.save(self._tables, self.rules)

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> Observation:
        saved_state.restore(self._tables, self.rules, state)
        self._started = bool(self._tables.worlds["bodies"].all())
        return self.look() if self._started else self.reset()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def _require_start(self) -> None:
        if not self._started:
            raise UserError("call reset() first")

    def _checked_orders(self, actions: np.ndarray, active: np.ndarray | None) -> Orders:
        if actions.shape != (len(self),) or actions.dtype.kind not in "iu":
            raise UserError(f"expected {len(self)} whole-number actions, not {actions.dtype} {actions.shape}")
        actions = actions.astype(np.int64)
        if actions.view(np.uint64).max() > 8:
            raise UserError(_BAD_ACTION)
        active = self._orders.active if active is None else np.array(active)
        if active.shape != actions.shape or active.dtype != bool:
            raise UserError(f"active must be {len(self)} booleans, not {active.dtype} {active.shape}")
        return Orders(actions, active, self._orders.outcomes)

    def _blank_sights(self, zeroed: bool = False) -> Sights:
        new, count = np.zeros if zeroed else np.empty, len(self)
        return Sights(
            new((count, self._frame_size), np.uint8),
            new((count, 3), np.float32),
            new((count, 3), np.float32),
            new(count, np.float32),
            new((count, self._rays_size), np.float32),
        )

    def _observe(self, task: int) -> Observation:
        sights = self._blank_sights()
        self._on_each_share(lambda share: kernel.run(task, 0, self._orders, sights, self._tables, *share))
        return self._observation(sights)

    def _on_each_share(self, work: Callable[[_Share], int]) -> list[int]:
        if self._pool is None:
            return [work(share) for share in self._shares]
        others = [self._pool.submit(work, share) for share in self._shares[1:]]
        return [work(self._shares[0]), *(other.result() for other in others)]

    def _observation(self, sights: Sights) -> Observation:
        frames, velocity, position, health, rays = sights
        frames = frames.reshape(len(frames), *self._frame_shape)
        return Observation(
            frames, velocity, position, health, rays if self._rays_size else None, self._headings()
        )

    def _headings(self) -> np.ndarray:
        return self._tables.bodies["yaw"][self._tables.worlds["first_body"]].astype(np.float32)

    def _report_crowding(self, only: int | None = None) -> None:
        for world, layout, line, name in inspection.take_crowded_out(self._tables, only):
            source = self._configs[world].arenas[layout].source or self._configs[world].source
            if (source, line, name) not in self._reported:
                self._reported.add((source, line, name))
                where = f"{source}, line {line}" if line else source
                result = "starts there all the same" if name == "Agent" else "is left out"
                message = f"{where}: {name} overlaps another object or the fence, and {result}"
                warnings.warn(message, CrowdedArenaWarning, stacklevel=3)
