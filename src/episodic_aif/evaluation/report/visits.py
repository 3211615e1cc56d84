"""Steps against visit, for a suite of merged arenas: an agent that remembers gets quicker."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from episodic_aif.evaluation.colours import agent_colours
from episodic_aif.evaluation.report.content import Cell, Number, Picture, Table
from episodic_aif.evaluation.report.scores import Scores, file_name
from episodic_aif.evaluation.report.style import files_of, new_figure
from episodic_aif.evaluation.statistics import mean_interval

PANELS_ACROSS, MOST_PANELS = 3, 24
PANEL_HEIGHT = 2.2  # inches
HEADROOM = 1.5  # times the highest mean, past which a wide band is cut off
NO_CATEGORY = "merged arenas"


class Point(NamedTuple):
    episodes: int  # that reached the visit
    steps: Number


Curves = dict[str, dict[str, dict[int, Point]]]  # by category, agent and visit


def visit_section(scores: Scores, suite: str) -> list[Picture | Table]:
    curves = visit_curves(scores, suite)
    if not curves:
        return []
    name = f"visits_{file_name(suite, scores.suites)}"
    return [_figure(name, curves, agent_colours(scores.entries)), _table(name, curves)]


def visit_curves(scores: Scores, suite: str) -> Curves:
    steps: dict[tuple[str, str, int], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for agent, played, _, arena, _, visit, _, taken, *_, visits, category in scores.visits:
        if played == suite and visits > 1:
            steps[category or NO_CATEGORY, agent, visit][arena].append(taken)
    curves: Curves = {}
    for (category, agent, visit), by_arena in steps.items():
        point = Point(sum(map(len, by_arena.values())), _mean(list(by_arena.values()), scores))
        curves.setdefault(category, {}).setdefault(agent, {})[visit] = point
    return curves


def _mean(by_arena: Sequence[Sequence[int]], scores: Scores) -> Number:
    """An arena's episodes are alike, so the arenas are the sample wherever there are several."""
    sample = np.array([np.mean(own) for own in by_arena] if len(by_arena) > 1 else by_arena[0], float)
    mean, low, high = mean_interval(sample, scores.settings.confidence)
    return Number(mean, "count", None if low is None or high is None else (max(low, 0.0), high))


def _figure(name: str, curves: Curves, colours: Mapping[str, str]) -> Picture:
    shown = list(curves)[:MOST_PANELS]
    across, rows = min(len(shown), PANELS_ACROSS), math.ceil(len(shown) / PANELS_ACROSS)
    figure = new_figure(1 + PANEL_HEIGHT * rows)
    lines = {}
    for place, category in enumerate(shown, start=1):
        axes = figure.add_subplot(rows, across, place)
        for agent, curve in curves[category].items():
            visits, steps = list(curve), [point.steps for point in curve.values()]
            low, high = np.array([each.interval or (each.value, each.value) for each in steps]).T
            axes.fill_between(visits, low, high, color=colours[agent], alpha=0.15, linewidth=0)
            means = [each.value for each in steps]
            (lines[agent],) = axes.plot(visits, means, "o-", color=colours[agent], markersize=3.5)
        highest = max(point.steps.value for curve in curves[category].values() for point in curve.values())
        top = min(1.05 * axes.dataLim.y1, HEADROOM * highest)
        axes.set(title=category, xlabel="visit", ylabel="steps", ylim=(0, top))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y", color="0.92")
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=min(len(lines), 5))
    caption = (
        "Each arena of an episode of merged arenas is a visit. An agent that remembers takes fewer steps "
        "when it comes back. Lines are means and bands are their intervals, as in the table below."
    )
    if len(curves) > len(shown):
        caption += f" These are the first {len(shown)} of {len(curves):,} categories."
    return Picture(name, "Steps, by visit", caption, files_of(figure, "svg", "pdf"))


def _table(name: str, curves: Curves) -> Table:
    rows: list[list[Cell]] = [
        [category, agent, Number(visit, "count"), Number(point.episodes, "count"), point.steps]
        for category, by_agent in curves.items()
        for agent, curve in by_agent.items()
        for visit, point in curve.items()
    ]
    meanings = {
        "Visit": "Its place in the episode, from 1.",
        "Reached": "The episodes that came this far, with all seeds pooled.",
        "Steps": "The mean over arenas, with Student's interval; with one arena, over its episodes.",
    }
    note = (
        "A visit that is failed counts with the steps that it took, and ends its episode. So where fewer "
        "episodes reach the later visits, those that do are the ones that went well."
    )
    return Table(name, "Those steps as a table", note, ["Category", "Agent", *meanings], rows, meanings, True)
