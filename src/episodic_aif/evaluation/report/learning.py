"""Learning curves: each control with the agents that are compared with it, as a figure and a table."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from episodic_aif.agents.own import is_own
from episodic_aif.evaluation.colours import GREY, agent_colours
from episodic_aif.evaluation.report.content import BySeed, Cell, Picture, Table
from episodic_aif.evaluation.report.scores import Scores, file_name
from episodic_aif.evaluation.report.style import files_of, new_figure, plot_seeds, seeds_note

PER_STEPS = 100_000
POINTS_IN_A_ROW = 3
MOST_BANDS = 4  # in one figure; more would hide each other
MARKS = (0.1, 0.2, 0.5, 1)  # of the control's training, at which the table reads the curves

Curve = dict[int, float]  # by training steps: the reward per 100,000 steps
Curves = dict[str, dict[int, Curve]]  # by agent and seed


def steps_to_reach(curve: Curve, level: float) -> int | None:
    """The first of three points in a row above the level."""
    steps, above = list(curve), [value > level for value in curve.values()]
    starts = range(len(steps) - POINTS_IN_A_ROW + 1)
    return next((steps[k] for k in starts if all(above[k : k + POINTS_IN_A_ROW])), None)


def learning_section(scores: Scores) -> list[Picture | Table]:
    curves: Curves = defaultdict(lambda: defaultdict(dict))
    for point in scores.curves:
        curves[point["agent"]][point["seed"]][point["train_steps"]] = (
            point["reward"] * PER_STEPS / point["steps"]
        )
    everyone = list(scores.entries)
    groups = {
        head: [a for a in everyone if a in curves and head in (a, scores.control(a, everyone))]
        for head in everyone
    }
    items, shown = list[Picture | Table](), list[set[str]]()
    for head, agents in groups.items():
        if (
            agents
            and set(agents) not in shown
            and not any(set(agents) < set(other) for other in groups.values())
        ):
            name = f"learning_curves_{file_name(head, everyone)}" if shown else "learning_curves"
            shown.append(set(agents))
            own = {agent: _aligned(curves[agent]) for agent in agents}
            ends = [np.mean([[*curve.values()][-1] for curve in each.values()]) for each in own.values()]
            level = (
                float(f"{0.75 * max(ends):.2g}") if scores.settings.level is None else scores.settings.level
            )
            items += [
                _figure(name, scores, own, level),
                _table(name, scores, head, own, level),
            ]
    return items


def _aligned(by_seed: Mapping[int, Curve]) -> dict[int, Curve]:
    """A user's seeds may log at different steps. They are read at those of the one that stops first."""
    points = list(min(by_seed.values(), key=max))
    return {
        seed: dict(zip(points, np.interp(points, list(curve), list(curve.values())).tolist(), strict=True))
        for seed, curve in by_seed.items()
    }


def _figure(name: str, scores: Scores, curves: Curves, level: float) -> Picture:
    colours = agent_colours(scores.entries)
    if len({colours[agent] for agent in curves}) < len(curves):  # more agents than the palette has colours
        colours = agent_colours(curves)
    figure = new_figure(3.4)
    axes = figure.subplots()
    for agent, by_seed in curves.items():
        steps = list(next(iter(by_seed.values())))
        rewards = np.array([[curve[at] for at in steps] for curve in by_seed.values()])
        if len(curves) > MOST_BANDS:
            rewards = rewards.mean(0)[None]
        plot_seeds(axes, np.array(steps), rewards, colours[agent], agent)
    axes.axhline(level, color=GREY, linestyle=":", label=f"{level:,.7g}")
    axes.set(xlabel="training steps", ylabel=f"reward per {PER_STEPS:,} steps")
    if axes.dataLim.x1 > 20 * axes.dataLim.x0 > 0:
        axes.set_xscale("log")
        axes.xaxis.get_major_locator().set_params(subs=(1, 2.5, 5))  # type: ignore[call-arg]
        axes.minorticks_off()
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.7g}")
    axes.grid(axis="y", color="0.92")
    figure.legend(axes.lines, [*curves, f"level: {level:,.7g}"], loc="outside right center")
    users = [agent for agent in curves if is_own(scores.ancestor(agent))]
    caption = "The dotted line is the level that the table below refers to."
    if users:
        caption += f" The points of {', '.join(users)} are those that the user's code logged."
    if len(users) < len(curves):
        caption += (
            f" Each {'other ' * bool(users)}point is played in arenas like those that the agent trains in, "
            "without learning from them."
        )
    if (seeds := max(map(len, curves.values()))) > 1:
        caption += seeds_note(seeds) if len(curves) <= MOST_BANDS else " Lines are means."
    return Picture(
        name,
        f"Learning curves: {', '.join(list(curves)[:4])}{', ...' * (len(curves) > 4)}",
        caption,
        files_of(figure, "svg", "pdf"),
    )


def _table(name: str, scores: Scores, head: str, curves: Curves, level: float) -> Table:
    over_seeds = scores.intervals.over_seeds
    points = sorted({steps for by_seed in curves.values() for curve in by_seed.values() for steps in curve})
    span = max(scores.train_steps(head).values()) or points[-1]
    marks = sorted({points[np.abs(np.subtract(points, share * span)).argmin()] for share in MARKS})

    def row(agent: str, by_seed: dict[int, Curve]) -> list[Cell]:
        reached = {seed: steps_to_reach(curve, level) for seed, curve in by_seed.items()}
        found: BySeed = {seed: steps for seed, steps in reached.items() if steps is not None}
        every, some = len(found) == len(by_seed), f"{len(found)} of {len(by_seed)} seeds do"
        return [
            agent,
            over_seeds(found, "count") if every else some if found else "not reached",
            *(
                over_seeds({s: curve[at] for s, curve in by_seed.items() if at in curve}, "count")
                for at in marks
            ),
            over_seeds(_mean_lead(by_seed, curves.get(head, {})), "count", signed=True)
            if agent != head
            else "",
        ]

    reach, lead = f"Steps to reach {level:,.7g}", f"Mean lead over {head}"
    meanings = {
        reach: "Training steps until the first of three points in a row above that level.",
        "At …": f"The reward per {PER_STEPS:,} steps, after so many training steps.",
        lead: "The mean difference over the points that both curves have, paired by seed.",
    }
    header = ["Agent", reach, *(f"At {at:,}" for at in marks), lead]
    rows = [row(*each) for each in curves.items()]
    return Table(name, "Read from those curves", "", header, rows, meanings).without_blanks()


def _mean_lead(own: Mapping[int, Curve], theirs: Mapping[int, Curve]) -> BySeed:
    return {
        seed: np.mean([curve[at] - theirs[seed][at] for at in shared]).item()
        for seed, curve in own.items()
        if seed in theirs and (shared := [at for at in curve if at in theirs[seed]])
    }
