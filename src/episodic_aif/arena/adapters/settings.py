"""The keywords of the environments, and the spaces and arenas that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from episodic_aif.arena.adapters.sources import ArenaLike, Course, Reader, Source, draws_of
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.competition import rules_for
from episodic_aif.arena.engine.blueprints import check_resolution, check_supported
from episodic_aif.arena.interface import ACTION_SETS, RAY_WIDTH, Arenas, Rays
from episodic_aif.arena.rule_sets import RulesLike
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError


def check_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise UserError(f"{name} must be a whole number of {least} or more, not {value!r}")


def check_switch(name: str, value: Any) -> None:
    """Any word, such as "no", would otherwise count as true."""
    if value is not None and not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
        raise UserError(f"{name} must be True or False, not {value!r}")


@dataclass(frozen=True, kw_only=True)
class EnvironmentSettings:
    """Described in docs/environments.md."""

    arena: ArenaLike = None
    recursive: bool = False
    lenient: bool = False
    rules: RulesLike | None = None
    actions: str = "full"
    camera: bool = True
    resolution: int = 32
    grayscale: bool = False
    rays: int = 0
    ray_max_degrees: float = 60
    max_steps: int | None = None
    max_episode_steps: int | None = None  # Gymnasium's, which can only shorten the cut
    player: str | PathLike[str] | None = None
    threads: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.actions, str) or self.actions not in ACTION_SETS:
            raise UserError(f'actions must be "full" or "basic", not {self.actions!r}')
        if self.rays is True or not isinstance(self.rays, Integral) or (self.rays and self.rays % 2 == 0):
            raise UserError(f"rays must be their number, which is odd (as in rays=15), not {self.rays!r}")
        check_resolution(self.resolution)
        check_count("threads", self.threads, 1)
        if self.max_steps is not None:
            check_count("max_steps", self.max_steps, 0)
        if self.max_episode_steps is not None:
            check_count("max_episode_steps", self.max_episode_steps, -1)  # Gymnasium's -1 is no cut
        for name in ("recursive", "lenient", "camera", "grayscale"):
            check_switch(name, getattr(self, name))

    @property
    def action_set(self) -> np.ndarray:
        """int [A]: each action as 3 * move + turn."""
        return ACTION_SETS[self.actions]

    @property
    def fan(self) -> Rays | None:
        return Rays(self.rays // 2, self.ray_max_degrees) if self.rays else None

    def action_space(self) -> spaces.Space:
        return spaces.Discrete(len(self.action_set))

    def observation_space(self) -> spaces.Space:
        channels = 1 if self.grayscale else 3
        camera = spaces.Box(0, 255, (self.resolution, self.resolution, channels), np.uint8)
        if self.fan is None:
            if not self.camera:
                raise UserError("camera=False leaves nothing to observe: add rays, as in rays=15")
            return camera
        rays = spaces.Box(0, 1, (self.rays * RAY_WIDTH,), np.float32)
        return spaces.Dict(camera=camera, rays=rays) if self.camera else rays

    def observe(self, frames: np.ndarray, rays: np.ndarray | None) -> Any:
        """In the form of `observation_space`, for one arena or a batch."""
        if rays is None:
            return frames
        return {"camera": frames, "rays": rays} if self.camera else rays

    def load(self) -> Source:
        source = Reader(self.recursive, self.lenient, self._check).read(self.arena)
        if isinstance(source, Course):
            if self.rules is None and len({self._rules_for([file]) for file in _files(source.config)}) > 1:
                return draws_of(source)  # one kernel has one set of rules
        elif self.player is not None:
            raise UserError(
                "a Unity player cannot be given a new task in each episode: "
                "write some to files with `eaif arena generate`, and give it their folder"
            )
        return source

    @property
    def senses(self) -> dict[str, Any]:
        """What every batch of its arenas is opened with."""
        shared = ("camera", "resolution", "grayscale", "threads")
        return {name: getattr(self, name) for name in shared} | {"rays": self.fan}

    def rules_of(self, course: Course) -> RulesLike:
        return self._rules_for(_files(course.config))

    def cut_of(self, course: Course) -> int:
        cuts = (course.max_steps if self.max_steps is None else self.max_steps, self.max_episode_steps or 0)
        return min((cut for cut in cuts if cut > 0), default=0)

    def open(self, course: Course, count: int, seed: int) -> Arenas:
        return open_arenas(
            [course.config] * count,
            seed=seed,
            rules=self.rules_of(course),
            max_steps=self.cut_of(course),
            player=None if self.player is None else Path(self.player),
            **self.senses,
        )

    def _check(self, config: ArenaConfig) -> None:
        if self.player is None:
            check_supported(config)

    def _rules_for(self, files: Iterable[str]) -> RulesLike:
        return rules_for(files, None, self.player) if self.rules is None else self.rules


def _files(config: ArenaConfig) -> set[str]:
    return {arena.source or config.source for arena in config.arenas}
