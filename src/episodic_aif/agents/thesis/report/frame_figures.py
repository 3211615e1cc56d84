"""Figures made of one seed's frames. A rule picks every example, and its caption gives the rule."""

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from episodic_aif.agents.thesis.pictures import action_names
from episodic_aif.agents.thesis.report.detector import Detector
from episodic_aif.agents.thesis.report.measures import from_empty_views
from episodic_aif.agents.thesis.report.rollouts import Rollouts
from episodic_aif.agents.thesis.report.training_run import TrainingRun
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES, JumpGateSettings
from episodic_aif.evaluation.colours import BLACK, GREY, RED
from episodic_aif.evaluation.report.content import Picture
from episodic_aif.evaluation.report.style import files_of, new_figure, show_frames

COLUMNS = 12
STEPS = 3  # of a rollout that is shown
SHOWN_ACTIONS = 3
EXAMPLE_RANKS = (0.75, 0.5)  # by how much there is to see
EPISODE_RANKS = (0.5, 0.8)  # by length


def _spread(count: int, among: int) -> np.ndarray:
    """Up to `count` distinct indices at even intervals, from the first to the last."""
    return np.unique(np.linspace(0, among - 1, count).round().astype(int))


def _content(frames: np.ndarray, detector: Detector | None) -> np.ndarray:
    """How much there is to see in each frame, [..., H, W, 3] -> [...]: spheres, or else contrast."""
    return detector.share(frames) if detector else frames.std((-3, -2)).mean(-1)


def sorted_buffer(run: TrainingRun) -> Picture | None:
    if not run.buffer or not run.rollouts:
        return None
    frames, free_energies = run.buffer
    tenth = max(1, len(frames) // 10)
    orders = np.argsort(free_energies.T, axis=1, kind="stable")  # [3, B]
    middle = (len(frames) - tenth) // 2
    groups = {"Lowest tenth": (0, 3), "Middle tenth": (middle, 3), "Highest tenth": (len(frames) - tenth, 7)}
    figure = new_figure(2.2)
    panels = figure.subplots(1, len(groups), width_ratios=[count for _, count in groups.values()])
    for axes, (title, (start, count)) in zip(panels, groups.items(), strict=True):
        show_frames(
            axes, frames[orders[:, start + _spread(count, tenth)]], FREE_ENERGIES * (axes is panels[0])
        )
        axes.set_title(title)
    caption = (
        "Each row sorts the buffer by one free energy, rising to the right, and shows frames at even ranks. "
        "The thesis found objects at the right of the transition row, and walls at the right of the others."
    )
    return Picture("sorted_buffer", "The buffer sorted by each free energy", caption, files_of(figure))


def reconstructions(run: TrainingRun, detector: Detector | None) -> Picture | None:
    if not run.rollouts:
        return None
    true = next(iter(run.rollouts.values())).true[:, 0]
    content = _content(true, detector)
    order = np.argsort(-content, kind="stable")[: max(COLUMNS, np.count_nonzero(content) + 1)]
    shown = order[_spread(COLUMNS, len(order))]
    rows = {"true": true[shown]}
    rows |= {name: each.imagined[shown, 0] for name, each in run.rollouts.items() if name != "TEM"}
    figure = new_figure(0.75 * len(rows))
    show_frames(figure.subplots(), np.stack(list(rows.values())), list(rows))
    caption = (
        "Frames of new episodes at even ranks, from the most in view to the least. Look for things that a "
        "model drops or recolours, the small ones above all: an agent cannot steer at what it cannot decode."
    )
    return Picture("reconstructions", "Reconstructions", caption, files_of(figure))


def _example(rollouts: Rollouts, action: int, rank: float, detector: Detector | None) -> int | None:
    """Among those that hold the action, and have something to see at the start and after one step."""
    content = _content(rollouts.true[:, : 1 + STEPS], detector)
    held = (rollouts.actions[:, :STEPS] == action).all(1) & rollouts.lasted[:, STEPS]
    rows = np.flatnonzero(held & (content[:, :2] > 0).all(1))
    return rows[np.argsort(content[rows].sum(1), kind="stable")[int(rank * len(rows))]] if len(rows) else None


def beside_truth(run: TrainingRun, model: str, detector: Detector | None) -> Picture | None:
    if model not in run.rollouts:
        return None
    rollouts, names = run.rollouts[model], action_names(run.task)
    actions = (3, 2, 1) if run.task.actions == "full" else range(min(SHOWN_ACTIONS, len(names)))
    if all(_example(rollouts, action, 0, detector) is None for action in actions):
        return None
    figure = new_figure(0.25 + 1.6 * len(EXAMPLE_RANKS))
    for line, rank in zip(figure.subplots(len(EXAMPLE_RANKS), len(actions)), EXAMPLE_RANKS, strict=True):
        labels = ["true", "imagined"]  # beside the first example of each line
        for axes, action in zip(line, actions, strict=True):
            axes.set_title(names[action].capitalize() * (rank == EXAMPLE_RANKS[0]))
            if (row := _example(rollouts, action, rank, detector)) is None:
                axes.set_axis_off()
                continue
            frames = np.stack([rollouts.true[row], rollouts.imagined[row]])[:, : 1 + STEPS]
            columns = ["start", *(f"step {step}" for step in rollouts.steps[row, 1 : 1 + STEPS])]
            show_frames(axes, frames, labels, columns)
            labels = []
    unit = "jump" if model == "TEM" else "decision"
    caption = (
        f"What the {model} model imagines from the first frame alone, if one action is held for {STEPS} "
        f"{unit}s. Each true frame above is from the very step at which the model says that {unit} ends. The "
        "rows are at the upper quartile and the median by what is in view, whatever the model made of them."
    )
    name, title = ("tem_rollouts", "Imagined jumps") if model == "TEM" else ("rollouts", "Imagined decisions")
    return Picture(name, f"{title} beside the true frames", caption, files_of(figure))


def _rule(gate: JumpGateSettings) -> str:
    if gate.rule:
        return f"The rule {gate.rule} chose them."
    falls = gate.decay < 1 and gate.floor < 1
    wait = ", and that threshold falls with each decision since the last" * falls
    return f"A surprise of over {gate.threshold:.3g} nats makes one{wait}, within a jump's bounds on length."


def sub_sequences(run: TrainingRun, gate: JumpGateSettings) -> Picture | None:
    if not (trace := run.trace) or not run.rollouts:
        return None
    decisions, arenas = trace.frames.shape[:2]
    episodes = [
        (span, arena)
        for arena in range(arenas)
        for span in np.split(np.arange(decisions), np.flatnonzero(trace.first[:decisions, arena])[1:])
    ]
    episodes.sort(key=lambda episode: len(episode[0]))
    shown = [episodes[place] for place in sorted({int(rank * len(episodes)) for rank in EPISODE_RANKS})]
    figure = new_figure(0.3 + 2.5 * len(shown))
    panels = figure.subplots(2 * len(shown), height_ratios=[1.6, 1] * len(shown))
    for chart, strip, states in zip(panels[::2], panels[1::2], shown, strict=True):
        surprise, memories = trace.surprise[states], np.flatnonzero(trace.is_memory[states])
        pictured = memories[_spread(COLUMNS, len(memories))]
        chart.plot(surprise, color=GREY, linewidth=1, label="every decision")
        chart.plot(
            memories, surprise[memories], "o", color=RED, markersize=3.5, label="memory", clip_on=False
        )
        ring = {"color": BLACK, "markerfacecolor": "none", "markersize": 7, "markeredgewidth": 0.7}
        chart.plot(pictured, surprise[pictured], "o", label="shown below", clip_on=False, **ring)
        chart.set(title=f"{len(memories)} memories in {len(surprise)} decisions", ylim=0)
        chart.set(ylabel="transition KL\n(nats)")
        chart.xaxis.set_major_locator(MaxNLocator(integer=True))
        frames = np.full((1, COLUMNS, *trace.frames.shape[2:]), 255, np.uint8)
        frames[0, : len(pictured)] = trace.frames[states][pictured]
        show_frames(strip, frames, columns=[f"at {time}" for time in pictured])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    caption = (
        f"An episode of middling length{' and a long one' * (len(shown) > 1)}: the surprise at each decision "
        "(the transition KL, by how much the frame corrected the model's prediction), and the moments that "
        f"became memories. {_rule(gate)} The thesis expects memories to crowd where a sphere comes into "
        "view or looms, and to thin out in empty space."
    )
    return Picture("sub_sequences", "Which moments became memories", caption, files_of(figure))


def imagined_objects(run: TrainingRun, detector: Detector | None) -> Picture | None:
    if not detector or "TEM" not in run.rollouts or not (views := from_empty_views(run.rollouts, detector)):
        return None
    gained = detector.shows_sphere(views["TEM"].drawn).max(1)
    shown = np.r_[np.flatnonzero(gained)[:3], np.flatnonzero(~gained)][:4]
    rows, picked = (len(shown) + 1) // 2, int(gained[shown].sum())
    figure = new_figure(1.7 * rows)
    panels = figure.subplots(rows, 2, squeeze=False)
    for axes in panels.flat[len(shown) :]:
        axes.set_axis_off()
    for axes, row in zip(panels.flat, shown, strict=False):
        frames = np.stack([each.drawn[row] for each in views.values()])
        actions = [action_names(run.task)[action].replace(" ", "\n") for action in views["TEM"].actions[row]]
        show_frames(axes, frames, list(views), ["start", *actions])
        for line, column in np.argwhere(detector.shows_sphere(frames)):
            outline = Rectangle(
                (column - 0.46, line - 0.46), 0.92, 0.92, fill=False, color=BLACK, linewidth=1.8
            )
            axes.add_patch(outline)
    caption = (
        "Rollouts drawn from empty views, under the same random actions. A black outline "
        "marks a frame in which a sphere was detected. "
        + (
            f"TEM gained one in the first {picked}, which were picked for that"
            if picked
            else "TEM gained none here"
        )
        + ". The rates are in the table."
    )
    return Picture("imagined_objects", "Imagined objects", caption, files_of(figure))
