"""What every environment is built on: its settings, and arenas that are opened anew for each seed."""

import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any, cast

import gymnasium
import numpy as np

from episodic_aif.arena.adapters.dealers import CourseDealer, Dealer, DrawingDealer
from episodic_aif.arena.adapters.settings import EnvironmentSettings, check_count
from episodic_aif.arena.adapters.sources import Course
from episodic_aif.arena.embedded import EmbeddedArenas, PlacedObject
from episodic_aif.arena.engine.blueprints import check_resolution
from episodic_aif.arena.engine.records import TICK, TICKS_PER_STEP
from episodic_aif.arena.interface import COLOURS, UNKNOWN, Observation
from episodic_aif.arena.plan import draw_plan
from episodic_aif.arena.suites import random_arena
from episodic_aif.errors import UserError

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": round(1 / (TICK * TICKS_PER_STEP))}
PLAN_SIZE = 256  # pixels


class Batch:
    def __init__(self, count: int, render_mode: str | None, settings: EnvironmentSettings) -> None:
        if render_mode not in (None, "rgb_array"):
            raise UserError(f'render_mode must be "rgb_array" or None, not {render_mode!r}')
        check_count("num_envs", count, 1)
        self.settings = settings
        self._count = int(count)
        self._dealer: Dealer | None = None
        self._source = settings.load()
        if settings.player is None:  # so that a bad setting stops `make`, and not `reset`
            settings.open(Course(random_arena(), ()), 1, seed=0)

    @property
    def dealer(self) -> Dealer:
        if self._dealer is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        return self._dealer

    def take(self, options: dict[str, Any] | None) -> None:
        """Act on the options of `reset`. A bad arena changes nothing."""
        for name in options or ():
            if name != "arena":
                warnings.warn(
                    f'reset() ignores the option {name!r}; its only option is "arena"', stacklevel=3
                )
        if options and "arena" in options:
            settings = replace(self.settings, arena=options["arena"])
            self.settings, self._source = settings, settings.load()
            self.close()

    def reset(self, seed: int | None, random: np.random.Generator) -> Observation:
        if seed is not None or self._dealer is None:
            self.close()
            seed = int(random.integers(2**63)) if seed is None else seed
            if isinstance(self._source, Course):
                self._dealer = CourseDealer(self.settings, self._source, self._count, seed)
            else:
                self._dealer = DrawingDealer(self.settings, self._source, self._count, seed)
        return self._dealer.reset()

    def full_actions(self, actions: Any) -> np.ndarray:
        """int [N] of the action space, as 3 * move + turn."""
        action_set, actions = self.settings.action_set, np.asarray(actions)
        if actions.dtype.kind not in "iu" or actions.astype(np.uint64).max(initial=0) >= len(action_set):
            raise self.bad_action(actions)
        if actions.shape != (self._count,):
            raise UserError(f"expected {self._count} actions, not an array of shape {actions.shape}")
        return action_set[actions]

    def bad_action(self, action: Any) -> UserError:
        last = len(self.settings.action_set) - 1
        return UserError(f"an action must be a whole number from 0 to {last}, not {action!r}")

    def one_observation(self, seen: Observation, copy: int) -> Any:
        """It shares no memory with `seen`, so keeping it does not keep the whole batch."""
        rays = None if seen.rays is None else seen.rays[copy].copy()
        return self.settings.observe(seen.frames[copy].copy(), rays)

    def picture(self, copy: int, frame: np.ndarray) -> np.ndarray | None:
        """uint8 [H, W, 3]: the agent's view, or the arena from above if it has no camera."""
        if self.settings.camera:
            return frame.repeat(3 // frame.shape[-1], axis=-1)
        arenas, index = self.dealer.find(copy)
        return draw_plan(arenas.objects(index), PLAN_SIZE) if isinstance(arenas, EmbeddedArenas) else None

    def objects(self) -> list[list[PlacedObject]]:
        return [arenas.objects(index) for arenas, index in self._embedded()]

    def top_down(self, size: int) -> np.ndarray:
        check_resolution(size)
        return np.stack([draw_plan(objects, size) for objects in self.objects()])

    def depth(self) -> np.ndarray:
        found = self._embedded()
        depths = {arenas: arenas.truth().solid.depth for arenas in {arenas for arenas, _ in found}}
        return np.stack([depths[arenas][index] for arenas, index in found])

    def start_info_of(self, start: Observation, copy: int) -> dict[str, Any]:
        info = {key: values[copy] for key, values in start_info(start).items()}
        return info | {"arena": self.dealer.names[copy], "passed": False, "is_success": False}

    def _embedded(self) -> list[tuple[EmbeddedArenas, int]]:
        if self.settings.player is not None:
            raise UserError("the Unity player does not say what is where: this needs the embedded arena")
        return cast(list[tuple[EmbeddedArenas, int]], [self.dealer.find(copy) for copy in range(self._count)])

    def close(self) -> None:
        if self._dealer is not None:
            self._dealer.close()
            self._dealer = None


def plain_seed(seed: Any) -> int | None:
    """Gymnasium itself refuses a NumPy integer."""
    if seed is not None and not (isinstance(seed, Integral) and int(seed) >= 0):
        raise UserError(f"the seed must be one whole number of 0 or more, for all arenas, not {seed!r}")
    return None if seed is None else int(seed)


def state_info(seen: Observation) -> dict[str, np.ndarray]:
    """The part of `info` that says where the agents are, as arrays [N, ...]."""
    heading = np.full(len(seen.health), UNKNOWN) if seen.heading is None else seen.heading
    return {"position": seen.position, "velocity": seen.velocity, "heading": heading, "health": seen.health}


def results_info(eaten: np.ndarray, passed: np.ndarray) -> dict[str, np.ndarray]:
    return {"eaten": eaten, "passed": passed, "is_success": passed.copy()}


def start_info(start: Observation) -> dict[str, np.ndarray]:
    """A reset gives the same keys as a step, which recorders of datasets need."""
    count = len(start.health)
    return state_info(start) | results_info(np.zeros((count, len(COLOURS)), np.int64), np.zeros(count, bool))
