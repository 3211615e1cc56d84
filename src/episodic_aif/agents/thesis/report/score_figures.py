"""Figures of what the agents scored."""

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from episodic_aif.agents.store import BASELINES
from episodic_aif.agents.thesis.report.pairs import AGENTS
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.colours import agent_colours
from episodic_aif.evaluation.report.content import Picture
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.style import files_of, new_figure, plot_seeds, seeds_note


def _players(scores: Scores) -> dict[str, str]:
    """The colours of those that played the random suite by steps."""
    colours = agent_colours(scores.entries)
    return {agent: colours[agent] for agent in scores.agents() if scores.suites["random"].by_steps}


def reward_curves(scores: Scores) -> Picture | None:
    colours = _players(scores)
    if not any(scores.ancestor(agent) in AGENTS for agent in colours):
        return None
    figure = new_figure(3.5)
    axes = figure.subplots()
    for agent, colour in colours.items():
        plot_seeds(axes, *scores.running_reward(agent), colour, agent, "--" if agent in BASELINES else "-")
    axes.set(xlabel="arena steps", ylabel="cumulative reward")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.grid(axis="y", color="0.92")
    figure.legend(loc="outside right center")
    caption = (
        "The random suite, as it is played. Nothing is learned meanwhile, so the slope is the skill."
        + seeds_note(len(scores.seeds))
    )
    return Picture("reward_curves", "Reward against steps", caption, files_of(figure, "svg"))


def counts_by_colour(scores: Scores) -> Picture | None:
    if not (colours := _players(scores)):
        return None
    figure = new_figure(1.0 + 0.3 * len(colours))
    panels = figure.subplots(1, len(COLOURS), sharey=True, gridspec_kw={"wspace": 0.07})
    for axes, sphere in zip(panels, COLOURS, strict=True):
        most = 1
        for row, (agent, colour) in enumerate(colours.items()):
            counts = [run[sphere] for run in scores.runs(agent).values()]
            middle, most = np.mean(counts), max(most, *counts)
            axes.barh(row, middle, color=colour, height=0.7)
            if len(counts) > 1:
                axes.scatter(counts, [row] * len(counts), 12, "white", edgecolors="k", lw=0.6, clip_on=False)
            beside = {"xytext": (5, 0), "textcoords": "offset points", "va": "center", "size": 8.5}
            axes.annotate(f"{middle:,.0f}", (max(counts), row), **beside)
        axes.set(title=sphere.capitalize(), xlabel="spheres eaten", xlim=(0, 1.22 * most))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.tick_params(axis="y", length=0, pad=6)
    panels[0].set_yticks(range(len(colours)), list(colours))
    panels[0].invert_yaxis()
    seeds = " Bars and numbers are means, and dots are seeds." * (len(scores.seeds) > 1)
    caption = (
        f"On the random suite. Each panel has its own scale.{seeds} Read reds against the other two: an "
        "agent that roams more meets more of all three."
    )
    return Picture("counts_by_colour", "Spheres eaten, by colour", caption, files_of(figure, "svg"))


def map_table(scores: Scores) -> Picture | None:
    by_agent, categories = scores.arenas("maps")
    if not by_agent or scores.suites["maps"].arenas != "maps":
        return None
    agents, maps = list(by_agent), list(categories)
    rates = np.array([[np.mean([*own[key].values()]) for key in maps] for own in by_agent.values()])
    tasks, _, variants = zip(*(key.partition("/") for key in maps), strict=True)

    figure = new_figure(0.9 + 0.32 * len(agents))
    axes = figure.subplots()
    axes.imshow(rates, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (row, column), rate in np.ndenumerate(rates):
        shade = "white" if rate > 0.6 else "black"
        axes.text(column, row, f"{100 * rate:.0f}", ha="center", va="center", size=8.5, color=shade)
    axes.set_yticks(range(len(agents)), agents)
    axes.set_xticks(range(len(maps)), variants)
    columns = {task: np.flatnonzero(np.array(tasks) == task) for task in tasks}
    heading = axes.secondary_xaxis("top")
    heading.set_xticks([each.mean() for each in columns.values()], list(columns), size=9)
    for each in list(columns.values())[1:]:
        axes.axvline(each[0] - 0.5, color="white", linewidth=4)
    for part in (axes, heading):
        part.tick_params(length=0)
        part.spines[:].set_visible(False)
    caption = (
        f"The percentage of trials passed{', over all seeds' * (len(scores.seeds) > 1)}, in the three maps "
        "of each task. The thesis's layouts are lost, so these are rebuilt from its table of sizes and "
        "distances. The exploration maps begin with the sphere out of view: that is where the thesis expects "
        "planning over memories to show."
    )
    return Picture("maps", "Configuration maps", caption, files_of(figure, "svg"))
