"""The tables and the learning-curve figure of `tem-value`'s study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.report import style
from episodic_aif.evaluation.statistics import bootstrap_interval, interquartile_mean

MAIN = "tem-value"
PER_STEPS = 100_000
LEVEL, POINTS_IN_A_ROW = 9000, 3

Result = Mapping[str, Any]  # one agent and seed: its `curve`, and its `suites` by name


def curve_of(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """Training steps [T], and the reward per 100,000 steps after each."""
    points = result["curve"]
    rewards = [point["reward"] * PER_STEPS / point["steps"] for point in points]
    return np.array([point["train_steps"] for point in points]), np.array(rewards)


def steps_to_reach(steps: np.ndarray, rewards: np.ndarray, level: float) -> int | None:
    """The first of three points in a row above the level."""
    for start in range(len(steps) - POINTS_IN_A_ROW + 1):
        if (rewards[start : start + POINTS_IN_A_ROW] > level).all():
            return int(steps[start])
    return None


def _by_agent(results: Sequence[Result]) -> dict[str, list[Result]]:
    return {
        name: [run for run in results if run["agent"] == name]
        for name in dict.fromkeys(run["agent"] for run in results)
    }


def _estimate(values: Sequence[float], form: str = ",.0f") -> str:
    value, low, high = bootstrap_interval(values)
    return f"{value:{form}} [{low:{form}}, {high:{form}}]"


def _reached(runs: Sequence[Result]) -> str:
    steps = [steps_to_reach(*curve_of(run), LEVEL) for run in runs]
    reached = [each for each in steps if each is not None]
    return _estimate(reached) if len(reached) == len(runs) else f"{len(reached)} of {len(runs)} seeds do"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _main_table(runs: Sequence[Result]) -> str:
    def row(name: str, of: Callable[[Result], float], form: str = ",.0f") -> list[str]:
        values = [of(run | run["suites"]) for run in map(dict, runs)]
        return [name, _estimate(values, form), ", ".join(f"{value:{form}}" for value in values)]

    def preferring(colour: str) -> list[list[str]]:
        suite = f"random-prefer-{colour}"
        return [
            row(f"{colour} eaten, preferring it alone", lambda run: run[suite][colour]),
            row(
                "as a share of all meals",
                lambda run: run[suite][colour] / max(1, sum(map(run[suite].get, COLOURS))),
                ".1%",
            ),
        ]

    each = [steps_to_reach(*curve_of(run), LEVEL) for run in runs]
    rows = [
        row("reward", lambda run: run["random"]["reward"]),
        row(
            "reward on the curve at 10,000 training steps",
            lambda run: float(np.interp(10_000, *curve_of(run))),
        ),
        [
            f"training steps to reach {LEVEL:,}",
            _reached(runs),
            ", ".join(f"{n:,}" if n else "never" for n in each),
        ],
        *preferring("green"),
        *preferring("red"),
        row("configuration maps passed", lambda run: run["maps"]["pass_rate"], ".1%"),
        row(
            "reward kept with shifted colours and floor",
            lambda run: run["random-shifted"]["reward"] / run["random"]["reward"],
            ".1%",
        ),
        row("reward on `dark`, never trained on it", lambda run: run["dark"]["reward"]),
        row("CPU seconds to train, with the curve", lambda run: run["cpu_seconds"]),
    ]
    return _table(["Measure", "Estimate", "Each seed"], rows)


def _variants_table(agents: Mapping[str, Sequence[Result]]) -> str:
    rows = []
    for name, runs in agents.items():
        suite = next(iter(runs[0]["suites"]))
        cells = [
            f"`{name}`",
            suite,
            f"{runs[0]['train_steps']:,}",
            _estimate([run["suites"][suite]["reward"] for run in runs]),
        ]
        if runs[0]["curve"]:
            cells.append(_reached(runs))
        if runs[0]["curve"] and MAIN in agents and name != MAIN:
            curves = [
                (curve_of(run)[1], curve_of(full)[1]) for run, full in zip(runs, agents[MAIN], strict=True)
            ]
            cells.append(_estimate([(own - full[: len(own)]).mean() for own, full in curves], "+,.0f"))
        rows.append(cells + [""] * (6 - len(cells)))
        if (control := f"{suite} at random") in runs[0]["suites"]:
            rewards = [run["suites"][control]["reward"] for run in runs]
            rows.append(["random actions", suite, "0", _estimate(rewards), "", ""])
    header = [
        "Agent",
        "Suite",
        "Training steps",
        "Reward",
        f"Steps to reach {LEVEL:,}",
        "Mean of its curve, less `tem-value`'s",
    ]
    return _table(header, rows)


def summary(results: Sequence[Result]) -> str:
    """Markdown."""
    agents, seeds = _by_agent(results), len({run["seed"] for run in results})
    parts = [
        f"# `tem-value`\n\nInterquartile means of {seeds} training seeds, with 95% bootstrap intervals.\n"
    ]
    parts += [_main_table(agents[MAIN])] if MAIN in agents else []
    return "\n".join([*parts, _variants_table(agents)])


def curve_figure(results: Sequence[Result]) -> bytes:
    """A PNG: the agent, and beside it the variants that have a curve."""
    agents = {name: runs for name, runs in _by_agent(results).items() if runs[0]["curve"]}
    colours = style.agent_colours(list(agents))
    with style.report_style():
        figure = style.new_figure(3.2)
        axes = figure.subplots()
        for name, runs in agents.items():
            steps, rewards = curve_of(runs[0])[0], np.array([curve_of(run)[1] for run in runs])
            if name != MAIN:
                rewards = interquartile_mean(rewards)[None]
            style.plot_seeds(axes, steps, rewards, colours[name], name, "-" if name == MAIN else "--")
        axes.set(xlabel="training steps", ylabel="reward per 100,000 steps", xlim=(0, None))
        axes.set_title("Learning curves: interquartile mean, in a band from the worst seed to the best")
        axes.grid(axis="y", alpha=0.3)
        figure.legend(loc="outside right center")
        return style.png_of(figure)
