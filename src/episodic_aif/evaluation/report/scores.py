"""What every agent scored with every training seed."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.statistics import interquartile_mean

Suite = Mapping[str, Any]  # one agent's totals on one suite, as the `evaluate` stage records them
BySeed = dict[int, float]

THESIS_AGENTS = ("online-mpc", "prb-mpc", "prb-mcts", "tem-mcts")
YARDSTICKS = ("random", "follower")
TOTALS = ("steps", "reward", *COLOURS, "episodes", "pass_rate", "imagined_steps")


def reward(suite: Suite) -> float:
    return suite["reward"]


def pass_rate(suite: Suite) -> float:
    return suite["pass_rate"]


def red_share(suite: Suite) -> float | None:
    """Reds as a share of all meals; undefined for an agent that ate nothing."""
    meals = sum(suite[colour] for colour in COLOURS)
    return suite["red"] / meals if meals else None


def imagined_per_step(suite: Suite) -> float:
    return suite["imagined_steps"] / suite["steps"]


def _place(agent: str) -> tuple[bool, int, str]:
    """The thesis's agents come first and the yardsticks last, with any others between them by name."""
    known = (*THESIS_AGENTS, *YARDSTICKS)
    return agent in YARDSTICKS, known.index(agent) if agent in known else len(known), agent


class Scores:
    def __init__(self, results: Iterable[Mapping[str, Any]]) -> None:
        """Each result has an `agent`, a `seed`, its `train_steps` and its `suites` by name."""
        self.results = sorted(results, key=lambda result: (_place(result["agent"]), result["seed"]))
        self.seeds: list[int] = sorted({result["seed"] for result in self.results})

    def agents(self, suite: str = "random") -> list[str]:
        return list(dict.fromkeys(result["agent"] for result in self.results if suite in result["suites"]))

    def runs(self, agent: str, suite: str = "random") -> dict[int, Suite]:
        """By seed. Empty if the agent did not play that suite."""
        return {
            result["seed"]: result["suites"][suite]
            for result in self.results
            if result["agent"] == agent and suite in result["suites"]
        }

    def measure(self, agent: str, of: Callable[[Suite], float | None], suite: str = "random") -> BySeed:
        """Without the seeds for which it is undefined."""
        return {
            seed: value for seed, run in self.runs(agent, suite).items() if (value := of(run)) is not None
        }

    def train_steps(self, agent: str) -> BySeed:
        return {result["seed"]: result["train_steps"] for result in self.results if result["agent"] == agent}

    def reward_curves(self, agent: str) -> tuple[np.ndarray, np.ndarray]:
        """Steps [T] and cumulative reward [seeds, T], from zero."""
        curves = [run["curve"] for run in self.runs(agent).values()]
        return np.r_[0, curves[0]["steps"]], np.array([[0, *curve["reward"]] for curve in curves])

    def table_csv(self) -> str:
        """A row for each agent, suite and seed. It holds no timings, so one seed gives one file."""
        rows = [
            [result["agent"], name, result["seed"], result["train_steps"], *map(suite.get, TOTALS)]
            for result in self.results
            for name, suite in result["suites"].items()
        ]
        return _csv([["agent", "suite", "seed", "train_steps", *TOTALS], *rows])

    def curves_csv(self) -> str:
        """Cumulative reward in a column for each agent, since `dvc plots` draws a line for each column."""
        curves = {agent: self.reward_curves(agent) for agent in self.agents()}
        steps = next(iter(curves.values()))[0]
        columns = [np.interp(steps, own, interquartile_mean(rewards)) for own, rewards in curves.values()]
        return _csv([["steps", *curves], *zip(steps.tolist(), *columns, strict=True)])


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(float(value), 4)
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # a spreadsheet would take it for a formula
    return value
