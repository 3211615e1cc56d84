"""What `arena=` may be, and the arenas that it stands for, each under the name that `info["arena"]` gives."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from episodic_aif import suite_names
from episodic_aif.arena import suites
from episodic_aif.arena.files import load_arenas
from episodic_aif.arena.spec import ArenaConfig, episodes_of
from episodic_aif.arena.tasks import built_in
from episodic_aif.errors import UserError

OneArena: TypeAlias = str | PathLike[str] | ArenaConfig
ArenaLike: TypeAlias = OneArena | Callable[[np.random.Generator], OneArena] | Sequence["ArenaLike"] | None

_SUFFIXES = (".yaml", ".yml")


class Course(NamedTuple):
    """Arenas that are known before play begins."""

    config: ArenaConfig
    names: tuple[str, ...]  # for each arena, that of the episode which it is part of
    max_steps: int = 0  # where its suite cuts an episode; 0 is nowhere


Draw: TypeAlias = Callable[[np.random.Generator], Course]
Source: TypeAlias = Course | list[Draw]  # the draws take turns, and each gives one episode


@dataclass(frozen=True)
class Reader:
    recursive: bool
    lenient: bool
    check: Callable[[ArenaConfig], None]

    def read(self, arena: ArenaLike) -> Source:
        if arena is None or isinstance(arena, str):
            arena = suite_names.resolve("random" if arena is None else arena)
        if isinstance(arena, str):
            if suite_names.is_generated(arena):
                return self.read(built_in.drawing(arena))
            configs, cut = suites.fixed(arena)
            return _one_after_another([_named(config, cut) for config in configs])
        if callable(arena):
            return [partial(self._draw, arena)]
        if isinstance(arena, list | tuple) and arena:
            return _one_after_another([self.read(each) for each in arena])
        if isinstance(arena, PathLike | ArenaConfig):
            return self._load(arena)
        raise UserError(
            f"arena must be a built-in suite ({', '.join(suite_names.BUILT_IN)}), a file, a folder, "
            f"an ArenaConfig, a function that returns one, or a list of these, not {arena!r}"
        )

    def _draw(self, function: Callable[[np.random.Generator], OneArena], rng: np.random.Generator) -> Course:
        drawn = function(rng)
        if not isinstance(drawn, str | PathLike | ArenaConfig):
            raise UserError(f"the arena function must return an ArenaConfig or a path, not {drawn!r}")
        return _named(drawn) if isinstance(drawn, ArenaConfig) else self._load(drawn)  # building it checks it

    def _load(self, arena: OneArena) -> Course:
        if not isinstance(arena, ArenaConfig):
            arena = load_arenas(Path(arena).expanduser(), recursive=self.recursive, lenient=self.lenient)
        self.check(arena)
        return _named(arena)


def _named(config: ArenaConfig, max_steps: int = 0) -> Course:
    """As in episodes.csv: the file below its folder, and `#` with the arena's place if it has several."""
    names: list[str] = []
    for source, arenas in itertools.groupby(config.arenas, lambda arena: arena.source or config.source):
        name, episodes = _file_name(source, config.source), episodes_of(ArenaConfig(tuple(arenas)))
        for start, episode in episodes.items():
            names += [f"{name}#{start}" if len(episodes) > 1 else name] * len(episode.arenas)
    return Course(config, tuple(names), max_steps)


def _file_name(source: str, folder: str) -> str:
    file = Path(source)
    if file.suffix.lower() not in _SUFFIXES:
        return source
    below = file.relative_to(folder) if Path(folder) in file.parents else Path(file.name)
    return below.with_suffix("").as_posix()


def _one_after_another(parts: Sequence[Source]) -> Source:
    """One course if that can hold them all, since a course runs in the batched kernel."""
    courses = [part for part in parts if isinstance(part, Course)]
    if len(courses) < len(parts) or len({course.max_steps for course in courses}) > 1:
        return [draw for part in parts for draw in draws_of(part)]
    arenas = []
    for config, _, _ in courses:
        *earlier, last = (replace(arena, source=arena.source or config.source) for arena in config.arenas)
        arenas += [*earlier, replace(last, merge_next=False)]
    config = ArenaConfig(tuple(arenas), all(course.config.randomize for course in courses))
    return Course(config, tuple(name for course in courses for name in course.names), courses[0].max_steps)


def draws_of(source: Source) -> list[Draw]:
    if not isinstance(source, Course):
        return source
    return [
        partial(_always, Course(episode, source.names[start:][: len(episode.arenas)], source.max_steps))
        for start, episode in episodes_of(source.config).items()
    ]


def _always(course: Course, rng: np.random.Generator) -> Course:
    return course
