"""The figure of one suite: a bar for each agent."""

from episodic_aif.evaluation.colours import agent_colours
from episodic_aif.evaluation.report.content import Picture, middle
from episodic_aif.evaluation.report.scores import Scores, file_name
from episodic_aif.evaluation.report.style import files_of, new_figure
from episodic_aif.evaluation.report.suite_tables import headline


def suite_figure(scores: Scores, suite: str) -> Picture | None:
    agents, colours = scores.agents(suite), agent_colours(scores.entries)
    if len(agents) < 2:
        return None
    name, of, unit = headline(scores, suite)
    figure = new_figure(0.9 + 0.28 * len(agents))
    axes = figure.subplots()
    for row, agent in enumerate(agents):
        by_seed = scores.measure(agent, of, suite)
        values = list(by_seed.values())
        axes.barh(row, sum(values) / len(values), color=colours[agent], height=0.7)
        if len(values) > 1:
            axes.scatter(values, [row] * len(values), 12, "white", edgecolors="k", lw=0.6, clip_on=False)
        label, end = str(middle(by_seed, unit)), (max(0, *values), row)
        axes.annotate(label, end, (5, 0), textcoords="offset points", va="center", size=8.5)
    axes.set_yticks(range(len(agents)), agents)
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0, pad=6)
    axes.set_xlabel(f"{name} on {suite}")
    axes.xaxis.set_major_formatter("{x:.0%}" if unit == "share" else "{x:,.7g}")
    if unit == "share":
        axes.set_xlim(0, 1)
    several = any(len(scores.runs(agent, suite)) > 1 for agent in agents)
    caption = "Bars and numbers are means, and dots are seeds." if several else "One seed of each."
    return Picture(
        f"scores_{file_name(suite, scores.suites)}",
        f"{name.capitalize()}, by agent",
        caption,
        files_of(figure, "svg", "pdf"),
    )
