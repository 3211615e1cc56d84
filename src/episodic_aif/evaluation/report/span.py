"""The tests of memory span: each agent's forgetting curve, and its span."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile
from statistics import fmean, median_low

import numpy as np
from matplotlib.artist import Artist

from episodic_aif.arena.tasks.span import CHANCE, TESTS
from episodic_aif.evaluation.colours import GREY, agent_colours
from episodic_aif.evaluation.report.content import BySeed, Cell, Finding, Number, Picture, Table
from episodic_aif.evaluation.report.scores import Scores, file_name
from episodic_aif.evaluation.report.style import files_of, new_figure, plot_seeds, seeds_note

CRITERION = 0.8
ROUNDING = 1e-9
MEANING = (
    f"The longest delay, in steps, up to which it was right in {CRITERION:.0%} of tasks at every delay. "
    "With several seeds, the middle seed's."
)

Curve = dict[int, BySeed]  # the share of right choices, by delay
Curves = dict[str, dict[str, Curve]]  # by test and agent


def span_of(right: Mapping[int, float]) -> int:
    """From the share of right choices at each delay. It is 0 if the shortest is failed."""
    return max(takewhile(lambda delay: right[delay] >= CRITERION - ROUNDING, sorted(right)), default=0)


def spans_by_test(right: Mapping[str, float]) -> dict[str, int]:
    """From the pass rates of categories such as `match/1000`."""
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for category, share in right.items():
        test, _, delay = category.partition("/")
        curves[test][int(delay)] = share
    return {test: span_of(curve) for test, curve in curves.items()}


def span_section(scores: Scores, suite: str) -> list[Table | Picture | None]:
    curves = _curves(scores, suite)
    return [_figure(scores, suite, curves), _table(scores, suite, curves)] if curves else []


def span_findings(scores: Scores) -> list[Finding]:
    found = []
    for suite in (suite for suite, settings in scores.suites.items() if settings.of_span):
        sentences = [
            f"{TESTS[test]}: {'; '.join(f'{agent} {_span(curve)}' for agent, curve in agents.items())}."
            for test, agents in _curves(scores, suite).items()
        ]
        title = f"On the suite {suite}, the span (the longest delay with {CRITERION:.0%} right, in steps):"
        found += [(title, " ".join(sentences))] if sentences else []
    return found


def _curves(scores: Scores, suite: str) -> Curves:
    rates, categories = scores.arenas(suite)
    results: dict[tuple[str, str, int], list[BySeed]] = defaultdict(list)
    for agent, own in rates.items():
        for arena, by_seed in own.items():
            test, _, delay = categories[arena].partition("/")
            results[test, agent, int(delay)].append(by_seed)
    curves: Curves = defaultdict(lambda: defaultdict(dict))
    for (test, agent, steps), tasks in results.items():
        curves[test][agent][steps] = {seed: fmean(task[seed] for task in tasks) for seed in tasks[0]}
    return curves


def _seeds(curve: Curve) -> Iterable[int]:
    return next(iter(curve.values()))


def _span(curve: Curve) -> Number:
    """Only the delays that were played can be a span, so seeds give a range of them and no interval."""
    spans = [span_of({delay: right[seed] for delay, right in curve.items()}) for seed in _seeds(curve)]
    remarks = [f"seeds from {min(spans):,} to {max(spans):,}"] if min(spans) < max(spans) else []
    remarks += ["the longest tried"] if median_low(spans) == max(curve) else []
    return Number(median_low(spans), "count", remark=", ".join(remarks))


def _table(scores: Scores, suite: str, curves: Curves) -> Table:
    delays = sorted({delay for agents in curves.values() for curve in agents.values() for delay in curve})
    rows: list[list[Cell]] = [
        [
            f"{agent}, {TESTS[test].lower()}",
            _span(curve),
            *(scores.intervals.over_seeds(curve.get(delay, {}), "share") for delay in delays),
        ]
        for test, agents in curves.items()
        for agent, curve in agents.items()
    ]
    note = f"The share of right choices after each delay. Chance is {CHANCE:.0%}, and not choosing is wrong."
    header = ["Agent and test", "Span", *(f"{delay:,} steps" for delay in delays)]
    return Table(
        f"span_{file_name(suite, scores.suites)}", "Memory span", note, header, rows, {"Span": MEANING}
    )


def _figure(scores: Scores, suite: str, curves: Curves) -> Picture:
    figure, colours, lines = new_figure(3.3), agent_colours(scores.entries), dict[str, Artist]()
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, (test, agents) in zip(panels, curves.items(), strict=True):
        for agent, curve in agents.items():
            delays = sorted(curve)
            right = np.array([[curve[delay][seed] for delay in delays] for seed in _seeds(curve)])
            plot_seeds(axes, np.array(delays), right, colours[agent], agent)
        axes.axhline(CHANCE, color=GREY, linestyle="--", linewidth=1, label="chance")
        axes.axhline(
            CRITERION, color=GREY, linestyle=":", linewidth=1, label=f"{CRITERION:.0%}, for the span"
        )
        axes.set(title=TESTS[test], xlabel="Delay, in steps", xscale="log", ylim=(-0.03, 1.03))
        axes.set_xticks(delays, [f"{delay:,}" for delay in delays], size=8)
        axes.minorticks_off()
        lines |= {str(line.get_label()): line for line in axes.get_lines()}
    panels[0].set_ylabel("Right choices")
    panels[0].yaxis.set_major_formatter("{x:.0%}")
    figure.legend(handles=lines.values(), loc="outside upper center", ncols=min(len(lines), 5))
    seeds = max(len(scores.runs(agent, suite)) for agent in scores.agents(suite))
    caption = f"An agent that forgets falls to chance, or below it if it fails to choose.{seeds_note(seeds)}"
    name = f"forgetting_{file_name(suite, scores.suites)}"
    return Picture(name, "The forgetting curve", caption, files_of(figure, "svg", "pdf"))
