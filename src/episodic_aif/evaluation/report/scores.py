"""The tables that a report is computed from: scores, episodes, learning curves and any visits."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from episodic_aif import storage
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.episodes import COLUMNS, VISIT_COLUMNS, Episodes
from episodic_aif.evaluation.report.content import BySeed, Intervals
from episodic_aif.evaluation.report.formats import csv_text
from episodic_aif.evaluation.report.origin import Origin
from episodic_aif.evaluation.settings import ReportSettings, SuiteSettings, folder_name
from episodic_aif.settings import Settings

Row = Mapping[str, Any]
Rates = dict[str, BySeed]  # the share of trials that an agent passed, by arena

TOTALS = ("steps", "reward", *COLOURS, "episodes", "pass_rate", "imagined_steps")
SCORE_COLUMNS = ("agent", "suite", "seed", "train_steps", *TOTALS)
CURVE_COLUMNS = ("agent", "seed", "train_steps", "steps", "reward", *COLOURS)


def reward(row: Row) -> float:
    return row["reward"]


def pass_rate(row: Row) -> float | None:
    return row.get("pass_rate")


def share_of_meals(row: Row, colours: Iterable[str]) -> float | None:
    """Undefined for an agent that ate nothing."""
    meals = sum(row[colour] for colour in COLOURS)
    return sum(row[colour] for colour in colours) / meals if meals else None


def imagined_per_step(row: Row) -> float | None:
    return None if row.get("imagined_steps") is None else row["imagined_steps"] / row["steps"]


class Entry(Settings):
    """How an agent of the report came about."""

    like: str = ""
    change: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies it)
    settings: dict[str, Any] = {}  # noqa: RUF012
    origin: Origin = Origin()
    carried_seeds: dict[int, Origin] = {}  # noqa: RUF012  (in a published folder: those of earlier runs)
    learned_rules: str | None = None
    counts_finished_arenas: bool = False  # among its imagined steps, as release 0.1 did
    experiments: list[str] = []  # noqa: RUF012  (in a published folder: those that gave these rows)

    def origin_of(self, seed: int) -> Origin:
        return self.carried_seeds.get(seed, self.origin)


@dataclass
class Scores:
    """Agents and suites are shown in the order in which they were added."""

    settings: ReportSettings = field(default_factory=ReportSettings)
    entries: dict[str, Entry] = field(default_factory=dict)
    suites: dict[str, SuiteSettings] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)  # of scores.csv
    episodes: list[Sequence[Any]] = field(default_factory=list)  # of episodes.csv
    curves: list[Row] = field(default_factory=list)  # of curves.csv
    repeats: dict[str, dict[str, str]] = field(default_factory=dict)  # by suite and agent: Episodes.repeats
    digests: dict[str, str] = field(default_factory=dict)  # by suite: of its arena files, where known
    visits: list[Sequence[Any]] = field(default_factory=list)  # of visits.csv

    @classmethod
    def collect(cls, folders: Iterable[Path], settings: ReportSettings | None = None) -> Self:
        """From what the `evaluate` stage wrote for each agent and seed."""
        scores = cls(settings or ReportSettings())
        for folder in folders:
            about = storage.load_json(folder / "agent.json", "evaluated agent")
            agent, seed = about["agent"], about["seed"]
            own = {key: value for key, value in about["settings"].items() if not key.startswith("suites.")}
            scores.entries.setdefault(agent, Entry(like=about["like"], change=about["change"], settings=own))
            scores.curves += [{"agent": agent, "seed": seed, **point} for point in about["curve"]]
            for suite in about["suites"]:
                played = Episodes.load(folder / folder_name(suite), steps=False)
                scores.add(agent, suite, seed, played, about["train_steps"])
        return scores

    def add(self, agent: str, suite: str, seed: int, played: Episodes, train_steps: int) -> None:
        entry = self.entries.get(agent, Entry())
        self.entries[agent] = entry.model_copy(
            update={"learned_rules": played.learned_rules or entry.learned_rules}
        )
        self.suites.setdefault(suite, played.suite)
        row = {"agent": agent, "suite": suite, "seed": seed, "train_steps": train_steps, **played.totals()}
        self.rows.append(row | {"imagined_steps": played.imagined_steps, "curve": played.curve})
        self.episodes += played.rows(agent, suite, seed)
        self.visits += played.visit_rows(agent, suite, seed)
        if repeats := played.repeats():
            self.repeats.setdefault(suite, {}).setdefault(agent, repeats)

    @property
    def seeds(self) -> list[int]:
        return sorted({row["seed"] for row in self.rows})

    def seeds_of(self, agent: str) -> set[int]:
        return set(self.train_steps(agent))

    @property
    def intervals(self) -> Intervals:
        return Intervals(self.settings.confidence)

    def agents(self, suite: str = "random") -> list[str]:
        return [agent for agent in self.entries if self.runs(agent, suite)]

    def runs(self, agent: str, suite: str = "random") -> dict[int, Row]:
        """By seed. Empty if the agent did not play that suite."""
        return {row["seed"]: row for row in self.rows if (row["agent"], row["suite"]) == (agent, suite)}

    def measure(self, agent: str, of: Callable[[Row], float | None], suite: str = "random") -> BySeed:
        """Without the seeds for which it is undefined."""
        return {
            seed: value for seed, row in self.runs(agent, suite).items() if (value := of(row)) is not None
        }

    def train_steps(self, agent: str) -> BySeed:
        return {row["seed"]: row["train_steps"] for row in self.rows if row["agent"] == agent}

    def ancestor(self, agent: str) -> str:
        """What it is like in the end: a built-in name, a folder or the user's code."""
        for _ in self.entries:  # and no more often, since carried agents may be like each other
            agent = self.entries.get(agent, Entry()).like or agent
        return agent

    def under_other_rules(self, suite: str) -> dict[str, str]:
        """The agents of the suite that learned under other rules than its own, and those rules."""
        learned = {agent: self.entries[agent].learned_rules for agent in self.agents(suite)}
        return {
            agent: rules for agent, rules in learned.items() if rules and rules != self.suites[suite].rules
        }

    def in_arenas(self, suite: str) -> bool:
        """False for a Gymnasium environment."""
        return any(row.get("green") is not None for row in self.rows if row["suite"] == suite)

    def of_memory(self, suite: str) -> bool:
        """Passing its tasks needs no memory, so its pass rates are no finding."""
        return str(self.suites[suite].arenas).partition(":")[0] == "memory"

    def control(self, agent: str, among: Sequence[str]) -> str | None:
        """Whom it is compared with: as `report.controls` says, else the one it is like, else the first."""
        like, arena = self.entries[agent].like, self.entries[agent].origin.arena
        among = [other for other in among if self.entries[other].origin.arena == arena]
        chosen = self.settings.controls.get(agent, like if like in among and like != agent else among[0])
        return chosen if chosen in among and chosen != agent else None

    def arenas(self, suite: str) -> tuple[dict[str, Rates], dict[str, str]]:
        """Each agent's pass rates, and each arena's category."""
        outcomes: dict[tuple[str, str, int], list[int]] = defaultdict(list)
        categories = {}
        for agent, played, seed, arena, _, passed, *_, category in self.episodes:
            if played == suite and passed is not None:
                outcomes[agent, arena, seed].append(passed)
                categories[arena] = category
        rates: dict[str, Rates] = {agent: {} for agent in self.entries}
        for (agent, arena, seed), trials in outcomes.items():
            rates[agent].setdefault(arena, {})[seed] = sum(trials) / len(trials)
        return {agent: own for agent, own in rates.items() if own}, categories

    def running_reward(self, agent: str, suite: str = "random") -> tuple[np.ndarray, np.ndarray]:
        """Steps [T] and cumulative reward [seeds, T], from zero."""
        curves = [row["curve"] for row in self.runs(agent, suite).values()]
        return np.r_[0, curves[0]["steps"]], np.array([[0, *curve["reward"]] for curve in curves])

    def scores_csv(self, *more: str) -> str:
        """A row for each agent, suite and seed. It holds no timings, so one seed gives one file."""
        columns = (*SCORE_COLUMNS, *more)
        return csv_text([columns, *([row.get(name) for name in columns] for row in self.rows)])

    def episodes_csv(self) -> str:
        return csv_text([COLUMNS, *self.episodes])

    def episode_files(self) -> dict[str, str]:
        """episodes.csv, and visits.csv if a suite has merged arenas."""
        visits = {"visits.csv": csv_text([VISIT_COLUMNS, *self.visits])} if self.visits else {}
        return {"episodes.csv": self.episodes_csv(), **visits}

    def curves_csv(self) -> str:
        return csv_text([CURVE_COLUMNS, *([row.get(name) for name in CURVE_COLUMNS] for row in self.curves)])

    def running_csv(self) -> str:
        """Cumulative reward in a column for each agent, since `dvc plots` draws a line for each column."""
        played = [row["suite"] for row in self.rows if row.get("curve")]
        if not played:
            return "steps\n"
        suite = "random" if "random" in played else played[0]
        curves = {agent: self.running_reward(agent, suite) for agent in self.agents(suite)}
        steps = next(iter(curves.values()))[0]
        columns = [np.interp(steps, own, rewards.mean(0)) for own, rewards in curves.values()]
        return csv_text([["steps", *curves], *zip(steps.tolist(), *columns, strict=True)], decimals=4)


def file_name(name: str, among: Iterable[str]) -> str:
    """A suite's or an agent's name as part of a file's, unlike any other's even where case is ignored."""

    def plain(text: str) -> str:
        return re.sub(r"[^\w-]+", "_", text, flags=re.ASCII).lower()[:80]

    alike = [other for other in among if plain(other) == plain(name)]
    return f"{plain(name)}_{alike.index(name) + 1}" if len(alike) > 1 else plain(name)
