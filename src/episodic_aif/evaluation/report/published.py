"""Our agents beside other people's, on the same arenas. Only rates and differences leave their file."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from episodic_aif.evaluation.published_results import read_published
from episodic_aif.evaluation.report.arena_tables import (
    CATEGORY,
    groups,
    lead,
    lead_columns,
    rate,
    wholes,
)
from episodic_aif.evaluation.report.content import Cell, Finding, Number, Supplement, Table, in_points
from episodic_aif.evaluation.report.scores import Rates, Scores, file_name

PAIRING = "A published agent has one run, so a lead over it has an interval over tasks, and not seeds."


def comparisons(scores: Scores, file: Path | None = None) -> dict[str, Supplement]:
    """For each suite that names a file of published results. `file` takes the place of those."""
    suites = [name for name, suite in scores.suites.items() if suite.published and scores.arenas(name)[0]]
    return {f"published {suite}": _beside_published(scores, suite, file) for suite in suites}


def _beside_published(scores: Scores, suite: str, file: Path | None) -> Supplement:
    settings, intervals = scores.suites[suite], scores.intervals
    settings = settings.model_copy(update={"published": str(file or settings.published)})
    ours, categories = scores.arenas(suite)
    found = read_published(settings, categories)
    labels = {name: f"{label} ({name})" for name, label in settings.published_labels.items()}
    others = {
        labels.get(name, name): {arena: {0: passed} for arena, passed in each.items()}
        for name, each in found.rates.items()
    }
    known = {arena for each in others.values() for arena in each}
    shared = {arena: category for arena, category in categories.items() if arena in known}
    credit = settings.published_source or Path(str(settings.published)).name
    source, remarks = f"Source of the published results: {credit}.", found.remarks
    if missing := len(categories) - len(shared):
        remarks.append(f"{missing:,} of the suite's {len(categories):,} arenas have none, and are left out.")
    name, first = file_name(suite, scores.suites), next(iter(ours))
    grouped, sides = groups(shared), wholes(shared)
    headings = [f"{settings.published_labels.get(name, name)} (published)" for name in found.rates]

    rates = [
        [group, Number(len(arenas), "count"), *(rate(intervals, each, arenas) for each in ours.values())]
        + [_published_rate(each, arenas) for each in others.values()]
        for group, arenas in grouped
    ]
    pairs = [
        [agent, other, *_agreement(own, theirs, shared)]
        + [lead(intervals, own, theirs, arenas) for arenas in sides.values()]
        for agent, own in ours.items()
        for other, theirs in others.items()
    ]
    leads = [
        [group, *(lead(intervals, ours[first], theirs, arenas) for theirs in others.values())]
        for group, arenas in grouped
    ]
    pair_columns = {
        "Published": "Someone else's agent, whose results were read from a file.",
        "Arenas": "How many both played.",
        "Agreement": "The chance that an episode of each ends the same way in one of them.",
    } | lead_columns(sides, "Our agent's pass rate less theirs in those arenas, in percentage points.")
    tables = [
        Table(
            f"published_rates_{name}",
            "Passed, beside published agents",
            " ".join([PAIRING, source, *remarks]),
            ["Category", "Arenas", *ours, *headings],
            rates,
            {"Category": CATEGORY, "Arenas": "How many of them have a published result. Pass rates follow."},
        ),
        Table(
            f"published_pairs_{name}",
            "Agreement with published agents, and leads paired by arena",
            source,
            ["Agent", *pair_columns],
            pairs,
            pair_columns,
        ),
        Table(
            f"published_leads_{name}",
            f"The lead of {first} over published agents, by category",
            f"Its pass rate less theirs, in percentage points, in the arenas that both played. {source}",
            ["Category", *(f"over {other}" for other in others)],
            leads,
        ),
    ]
    return Supplement(
        list(ours), {f"Suite {suite}": [*tables]}, findings=_findings(scores, suite, ours, others)
    )


def _findings(
    scores: Scores, suite: str, ours: Mapping[str, Rates], others: Mapping[str, Rates]
) -> list[Finding]:
    """Our best agent against the best of those that were published for the most arenas."""
    best = max(ours, key=lambda agent: _mean(ours[agent], ours[agent]))
    rival = max(others, key=lambda agent: (len(others[agent]), _mean(others[agent], others[agent])))
    if not (both := [arena for arena in others[rival] if arena in ours[best]]):
        return []
    own, theirs = (Number(_mean(rates, both), "share") for rates in (ours[best], others[rival]))
    ahead = lead(scores.intervals, ours[best], others[rival], both)
    return [
        (
            f"On the suite {suite}, {best} passed {own} where {rival} passed {theirs}.",
            f"The second is a published result, in the same {len(both):,} arenas. Paired by arena, the "
            f"difference is {in_points(ahead)}.",
        )
    ]


def _mean(rates: Rates, arenas: Collection[str]) -> float:
    return np.mean([np.mean([*rates[arena].values()]) for arena in arenas]).item()


def _published_rate(rates: Rates, arenas: Collection[str]) -> Cell:
    """It says so if it is not over all the arenas of its row."""
    if not (known := [arena for arena in arenas if arena in rates]):
        return ""
    remark = f"{len(known):,} of the {len(arenas):,}" if len(known) < len(arenas) else ""
    return Number(_mean(rates, known), "share", remark=remark)


def _agreement(own: Rates, theirs: Rates, arenas: Collection[str]) -> list[Cell]:
    both = [
        (_mean(own, [arena]), _mean(theirs, [arena])) for arena in arenas if arena in own and arena in theirs
    ]
    same = [p * q + (1 - p) * (1 - q) for p, q in both]
    return [Number(len(both), "count"), Number(np.mean(same).item(), "share") if both else ""]
