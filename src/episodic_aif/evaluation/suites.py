"""The one way to score an agent: `play_suite`, which the commands and the pipeline both call."""

import math
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from episodic_aif.agents.base import Agent
from episodic_aif.agents.store import check_knows_arenas
from episodic_aif.arena.competition import rules_for
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError
from episodic_aif.evaluation.battery import Entry, read_battery, with_its_rules
from episodic_aif.evaluation.episodes import Episodes, join
from episodic_aif.evaluation.memory_choices import with_choices
from episodic_aif.evaluation.play import Game, Progress, Recording, arenas_for, play_gymnasium
from episodic_aif.evaluation.settings import MAP_TRIALS, STEPS, SuiteSettings
from episodic_aif.evaluation.shift import Shift, on_another_floor
from episodic_aif.progress import progress_bar
from episodic_aif.seeds import derive
from episodic_aif.training.task_settings import TaskSettings

MOST_ARENAS = 50  # side by side, in a suite played by steps
STEPS_PER_ARENA = 2000
TRIALS_PER_SEED = 256  # episodes whose arenas are seeded as one batch
PLAYERS_AT_ONCE = 4  # each Unity player is a large process

Loader = Callable[..., Agent]  # load(prefer=, goal=, seed=, rules=)
Workers = Callable[[Callable[[Any], Episodes], Iterable[Any]], Iterable[Episodes]]  # as `map`


def play_suite(
    load: Loader | None,
    suite: SuiteSettings,
    seed: int,
    *,
    player: Path | None = None,
    task: TaskSettings | None = None,
    purpose: str = "evaluation",
    agent_seed: int | None = None,
    paths: bool = False,
    beliefs: bool = False,
    frames: bool = False,
    spool: Path | None = None,
    workers: Workers = map,
    label: str = "",
) -> Episodes:
    """The episodes depend on `seed` and `purpose`, and not on the workers.

    With a `task` that names a Gymnasium environment, that is played in the arenas' place, and at random if
    there is no `load`. With `agent_seed`, every copy of the agent gets that seed, and not one derived for it.
    `frames` go to a temporary file as they come, in the folder `spool` if that is given.
    """
    suite = with_its_rules(suite, player)
    recording = Recording(paths, beliefs or suite.beliefs, frames, spool=spool)
    setup = _Setup(load, suite, seed, purpose, player, recording, agent_seed)
    agent = setup.agent() if load else None
    started = time.perf_counter()
    if task and task.gymnasium_id:
        played = play_gymnasium(agent, task, suite.steps or STEPS, setup.seed_of("arenas"))
        episodes = _named(played, [task.gymnasium_id], [""])
    else:
        assert agent
        check_knows_arenas(agent)
        if player and suite.shift:
            raise UserError("the Unity player's colours cannot be shifted")
        label = label or (str(suite.arenas) if suite.built_in else "playing")
        episodes = (
            _by_steps(setup, agent, label) if suite.by_steps else _by_trials(setup, agent, workers, label)
        )
    seconds = time.perf_counter() - started
    if agent:
        episodes = replace(episodes, train_steps=agent.train_steps, learned_rules=agent.learned_rules)
    return replace(episodes, seconds=seconds, suite=suite)


class SingleEpisodes:
    """A suite's episodes one at a time, and in any order, for a person.

    In a suite of trials, each is laid out as it is for an agent with the same seed and number of trials.
    A memory test's control is not, since a person would remember its room from the test.
    """

    def __init__(self, suite: SuiteSettings, seed: int, trials: int | None, *, frames: bool) -> None:
        if suite.generated:  # each of its trials is a task of its own
            suite, trials = suite.model_copy(update={"trials": trials}), 1
        self.suite = with_its_rules(suite, None)
        self.entries = read_battery(self.suite, embedded=True, paired=False)
        self.trials = trials or (MAP_TRIALS if suite.by_steps else 1)
        recording = Recording(paths=True, frames=frames, visits=_has_visits(suite, self.entries))
        self._setup = _Setup(None, self.suite, seed, "evaluation", None, recording, None)

    def skip(self, played: Container[str]) -> None:
        """In a generated suite, go on to the first round that has a task whose name is not among those."""
        rounds = 0
        while self.suite.generated and all(entry.name in played for entry in self.entries):
            rounds += 1
            self.entries = read_battery(self.suite, embedded=True, rounds=rounds, paired=False)

    def play(self, agent: Agent, entry: int, trial: int) -> Episodes:
        """Trials past the number that was given are as if the suite had been listed again."""
        rounds, within = divmod(trial, self.trials)
        row = (rounds * len(self.entries) + entry) * self.trials + within
        own = self.entries[entry]
        episode = _named(self._setup.play(_Batch(row, [own]), agent), [own.name], [own.category])
        episode.table["trial"][:] = trial
        if self.suite.by_steps:
            del episode.table["passed"]
        return replace(episode, suite=self.suite)


def _has_visits(suite: SuiteSettings, entries: Sequence[Entry]) -> bool:
    """The merged arenas of a test of span are stretches of time in one place."""
    return not suite.of_span and any(entry.visits or len(entry.config.arenas) > 1 for entry in entries)


class _Batch(NamedTuple):
    start: int  # its first episode's row in the table
    entries: Sequence[Entry]  # all under the same rules


@dataclass(frozen=True)
class _Setup:
    """All that a worker needs to play a batch."""

    load: Loader | None
    suite: SuiteSettings
    seed: int
    purpose: str
    player: Path | None
    recording: Recording
    agent_seed: int | None

    def seed_of(self, part: str) -> int:
        return derive(self.seed, self.purpose, part)

    def under(self, entry: Entry) -> Self:
        """With this arena's rules, in a suite whose files differ in theirs."""
        rules = rules_for([entry.config.source], self.suite.rules)
        return replace(self, suite=self.suite.model_copy(update={"rules": rules}))

    def agent(self, start: int = 0) -> Agent:
        assert self.load
        seed = derive(self.seed_of("agent"), start) if start else self.seed_of("agent")
        if self.agent_seed is not None:
            seed = self.agent_seed
        return self.load(prefer=self.suite.prefer, goal=self.suite.goal, seed=seed, rules=self.suite.rules)

    @contextmanager
    def game(
        self,
        agent: Agent,
        configs: Sequence[ArenaConfig],
        cuts: int | list[int],
        seed: int,
        first_index: int = 0,
    ) -> Iterator[Game]:
        suite = self.suite
        assert suite.rules
        rules = on_another_floor(suite.rules) if suite.shift else suite.rules
        arenas = arenas_for(
            agent,
            configs,
            seed=seed,
            max_steps=cuts,
            rules=rules,
            player=self.player,
            first_index=first_index,
        )
        with closing(arenas):
            shift = None
            if suite.shift and isinstance(arenas, EmbeddedArenas):
                shift = Shift(arenas, suite.shift, derive(seed, "shifts"), first_index)
            yield Game(agent, arenas, self.recording, shift)

    def play(self, batch: _Batch, agent: Agent | None = None, progress: Progress = int) -> Episodes:
        within = 0 if self.player else batch.start % TRIALS_PER_SEED
        seed = derive(self.seed_of("arenas"), batch.start - within)
        configs, cuts = (
            [entry.config for entry in batch.entries],
            [entry.max_steps for entry in batch.entries],
        )
        own = self.under(batch.entries[0])
        measured = self.recording.visits and self.suite.generated
        if measured:
            own = replace(own, recording=self.recording._replace(paths=True))
        with own.game(agent or own.agent(batch.start), configs, cuts, seed, within) as game:
            played = game.play_once(progress)
        played.table["pass_mark"] = np.array([config.arenas[-1].pass_mark for config in configs], float)
        played.visits["visits"] = [len(configs[row].arenas) for row in played.visits["episode"]]
        return with_choices(played, [entry.visits for entry in batch.entries]) if measured else played


def _by_steps(setup: _Setup, agent: Agent, label: str) -> Episodes:
    name, steps = str(setup.suite.arenas), setup.suite.steps or STEPS
    count = min(PLAYERS_AT_ONCE if setup.player else MOST_ARENAS, math.ceil(steps / STEPS_PER_ARENA))
    entry, *others = read_battery(setup.suite, embedded=not setup.player)
    if others:
        raise UserError(f"{name} holds {1 + len(others):,} arenas, so it is played by trials, not by steps")
    with (
        setup.game(agent, [entry.config] * count, entry.max_steps, setup.seed_of("arenas")) as game,
        progress_bar(label, steps, "step") as bar,
    ):
        return _named(game.play_steps(steps, bar.update), [entry.name], [""])


def _by_trials(setup: _Setup, agent: Agent, workers: Workers, label: str) -> Episodes:
    entries = read_battery(setup.suite, embedded=not setup.player)
    if (
        _has_visits(setup.suite, entries) and not setup.player
    ):  # the Unity player does not say when one begins
        setup = replace(setup, recording=setup.recording._replace(visits=True))
    trials = setup.suite.trials or (MAP_TRIALS if setup.suite.arenas == "maps" else 1)
    trials = 1 if setup.suite.generated else trials  # each of its trials is a task of its own
    rows = [entry for entry in entries for _ in range(trials)]
    size = PLAYERS_AT_ONCE if setup.player else math.gcd(agent.side_by_side, TRIALS_PER_SEED)
    batches = list(_batches(rows, size, setup.suite))
    parts: list[Episodes] = []
    with progress_bar(label, len(rows), "episode") as bar:
        # A worker could hand its frames over only through memory.
        serial = workers is map or setup.player or len(batches) == 1 or setup.recording.frames
        if setup.agent_seed is not None and not agent.one_stream:
            # A new copy would get the same seed, and so repeat the first batch's draws.
            copies = {setup.suite.rules: agent}
            for batch in batches:
                own = setup.under(batch.entries[0])
                copies[own.suite.rules] = copies.get(own.suite.rules) or own.agent()
                parts.append(setup.play(batch, copies[own.suite.rules], bar.update))
        elif serial or agent.one_stream:
            for batch in batches:
                reused = agent.one_stream or (not parts and setup.suite.rules)
                parts.append(setup.play(batch, agent if reused else None, bar.update))
        else:
            for part in workers(setup.play, batches):
                parts.append(part)
                bar.update(len(part))
    whole = join(parts, setup.recording.spool)
    return _named(whole, [entry.name for entry in entries], [entry.category for entry in entries])


def _batches(rows: Sequence[Entry], size: int, suite: SuiteSettings) -> Iterator[_Batch]:
    """One begins at each multiple of `size`, and wherever the rules change.

    In the tests of span one also begins with each delay, since a batch lasts as long as its longest episode.
    """

    def kind(row: int) -> tuple[object, ...]:
        entry = rows[row]
        return row // size, rules_for([entry.config.source], suite.rules), suite.of_span and entry.category

    for _, (start, *others) in groupby(range(len(rows)), kind):
        yield _Batch(start, rows[start : start + 1 + len(others)])


def _named(episodes: Episodes, arenas: Sequence[str], categories: Sequence[str]) -> Episodes:
    """Each arena has as many episodes as the others, in a row."""
    trials = len(episodes) // len(arenas)
    names = {
        "arena": np.repeat(arenas, trials),
        "category": np.repeat(categories, trials),
        "trial": np.tile(np.arange(trials), len(arenas)),
    }
    return replace(episodes, table=names | episodes.table)
