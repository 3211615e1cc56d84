"""The tables and the learning-curve figure of `tem-value`'s study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import FixedLocator
from numpy.typing import ArrayLike

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.report import style
from episodic_aif.evaluation.statistics import bootstrap_interval

MAIN, SHORT, NO_MEMORY, PEERS = "tem-value", "value-short", "value-dark-no-memory", ("ppo", "dqn")
PER_STEPS = 100_000
LEVEL, POINTS_IN_A_ROW = 9000, 3

Result = Mapping[str, Any]  # one agent and seed: its `curve`, and its `suites` by name
Agents = Mapping[str, Sequence[Result]]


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


def _estimate(values: ArrayLike, form: str = ",.0f") -> str:
    value, low, high = bootstrap_interval(values)
    return f"{value:{form}} [{low:{form}}, {high:{form}}]"


def _reached(runs: Sequence[Result]) -> str:
    steps = [steps_to_reach(*curve_of(run), LEVEL) for run in runs]
    reached = [each for each in steps if each is not None]
    estimate = _estimate(reached) if len(reached) == len(runs) else f"{len(reached)} of {len(runs)} seeds do"
    return f"{estimate} ({'; '.join(f'{each:,}' if each else 'never' for each in steps)})"


def _on_curve(runs: Sequence[Result], steps: int) -> str:
    curves = [curve_of(run) for run in runs]
    return _estimate([rewards[at == steps].item() for at, rewards in curves]) if steps in curves[0][0] else ""


def _rewards(runs: Sequence[Result], suite: str) -> np.ndarray:
    return np.array([run["suites"][suite]["reward"] for run in runs])


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
    return f"\n## {title}\n\n{''.join(lines)}" if rows else ""


def _main_section(runs: Sequence[Result]) -> str:
    def row(name: str, of: Callable[[Result], float], form: str = ",.0f") -> list[str]:
        values = [of(run["suites"]) for run in runs]
        return [name, _estimate(values, form), "; ".join(f"{value:{form}}" for value in values)]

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

    rows = [
        row("reward", lambda run: run["random"]["reward"]),
        *preferring("green"),
        *preferring("red"),
        row("configuration maps passed", lambda run: run["maps"]["pass_rate"], ".1%"),
        row(
            "reward kept with shifted colours and floor",
            lambda run: run["random-shifted"]["reward"] / run["random"]["reward"],
            ".1%",
        ),
        row("reward on `dark`, never trained on it", lambda run: run["dark"]["reward"]),
    ]
    return _section(f"After {runs[0]['train_steps']:,} steps", ["Measure", "Estimate", "Each seed"], rows)


def _peers_section(agents: Agents) -> str:
    marks = (5000, 10_000, 25_000, 50_000)
    rows = [
        [
            f"`{name}`",
            _reached(runs),
            *(_on_curve(runs, steps) for steps in marks),
            f"{_estimate(_rewards(runs, 'random'))} after {runs[0]['train_steps']:,}",
        ]
        for name in (MAIN, *PEERS)
        if (runs := agents.get(name))
    ]
    header = ["Agent", f"Steps to reach {LEVEL:,} (each seed)", *(f"At {n:,}" for n in marks), "Last"]
    return _section("Against deep RL", header, rows)


def _dark_section(agents: Agents) -> str:
    control = _rewards(agents[NO_MEMORY], "dark")
    rows = [
        [
            f"`{name}`",
            f"{runs[0]['train_steps']:,}",
            _estimate(_rewards(runs, "dark")),
            _estimate(_rewards(runs, "dark") / control, ".2f"),
            _on_curve(runs, agents[NO_MEMORY][0]["train_steps"]),
        ]
        for name, runs in agents.items()
        if list(runs[0]["suites"]) == ["dark"]
    ]
    header = ["Agent", "Training steps", "Reward", "Times no memory's", "On its curve, at equal steps"]
    return _section("Trained on `dark`", header, rows)


def _variants_section(agents: Agents) -> str:
    def curve_means(runs: Sequence[Result]) -> np.ndarray:
        return np.array([curve_of(run)[1].mean() for run in runs])

    rows = []
    for name, runs in agents.items():
        if name in (MAIN, *PEERS) or list(runs[0]["suites"]) != ["random"]:
            continue
        last = _rewards(runs, "random") - _rewards(agents[SHORT], "random")
        throughout = curve_means(runs) - curve_means(agents[SHORT])
        _, low, high = bootstrap_interval(throughout)
        verdict = "better" if low > 0 else "worse" if high < 0 else "no clear effect"
        compared = [_estimate(last, "+,.0f"), _estimate(throughout, "+,.0f"), verdict]
        rows.append(
            [f"`{name}`", _estimate(_rewards(runs, "random")), *([""] * 3 if name == SHORT else compared)]
        )
    header = ["Agent", "Reward", f"Less `{SHORT}`'s", f"Mean of its curve, less `{SHORT}`'s", "By its curve"]
    return _section(f"One change each, after {agents[SHORT][0]['train_steps']:,} steps", header, rows)


def _own_task_section(agents: Agents) -> str:
    rows = [
        [f"`{name}`", suite, f"{totals['steps']:,}", _estimate(_rewards(runs, suite))]
        for name, runs in agents.items()
        for suite, totals in runs[0]["suites"].items()
        if "green" not in totals
    ]
    return _section("Another project's task", ["Agent", "Played", "Steps played", "Reward"], rows)


def summary(results: Sequence[Result]) -> str:
    """Markdown."""
    agents, seeds = _by_agent(results), len({run["seed"] for run in results})
    return "".join(
        [
            f"# `tem-value`\n\nInterquartile means of {seeds} seeds, with 95% bootstrap intervals.\n",
            f"Reward in an arena is per {PER_STEPS:,} steps. Differences and ratios are paired by seed.\n",
            _main_section(agents[MAIN]) if MAIN in agents else "",
            _peers_section(agents),
            _dark_section(agents) if NO_MEMORY in agents else "",
            _variants_section(agents) if SHORT in agents else "",
            _own_task_section(agents),
        ]
    )


def curve_figure(results: Sequence[Result]) -> bytes:
    """A PNG of the learning curves of the agent and its peers."""
    agents = {name: runs for name, runs in _by_agent(results).items() if name in (MAIN, *PEERS)}
    colours = style.agent_colours(list(agents))
    with style.report_style():
        figure = style.new_figure(3.2)
        axes = figure.subplots()
        for name, runs in agents.items():
            rewards = np.array([curve_of(run)[1] for run in runs])
            style.plot_seeds(axes, curve_of(runs[0])[0], rewards, colours[name], name)
        axes.axhline(LEVEL, color=style.GREY, linestyle=":", label=f"{LEVEL:,}")
        axes.set(xlabel="training steps", ylabel="reward per 100,000 steps", xscale="log")
        axes.xaxis.set_major_locator(FixedLocator([2500, 5000, 10_000, 25_000, 50_000, 100_000, 200_000]))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
        axes.set_title("Learning curves: interquartile mean, in a band from the worst seed to the best")
        axes.grid(axis="y", alpha=0.3)
        figure.legend(loc="outside right center")
        return style.png_of(figure)
