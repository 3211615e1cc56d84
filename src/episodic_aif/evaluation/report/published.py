"""Our agents beside other people's, on the same arenas. Only rates and differences leave their file."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from episodic_aif.evaluation.published_results import read_published
from episodic_aif.evaluation.report.arena_tables import ASIDE, groups, lead, rates_table, wholes
from episodic_aif.evaluation.report.content import Cell, Finding, Number, Supplement, Table, in_points
from episodic_aif.evaluation.report.scores import Rates, Scores, file_name


def comparisons(scores: Scores, file: Path | None = None) -> dict[str, Supplement]:
    """For each suite that names a file of published results. `file` takes the place of those."""
    suites = [name for name, suite in scores.suites.items() if suite.published and scores.arenas(name)[0]]
    return {f"published {suite}": _beside_published(scores, suite, file) for suite in suites}


def _beside_published(scores: Scores, suite: str, file: Path | None) -> Supplement:
    settings, (ours, categories) = scores.suites[suite], scores.arenas(suite)
    found = read_published(settings.model_copy(update={"published": file or settings.published}), categories)
    labels = {name: f"{label} ({name})" for name, label in settings.published_labels.items()}
    others = {labels.get(k, k): {arena: {0: x} for arena, x in own.items()} for k, own in found.rates.items()}
    known = set().union(*others.values())
    shared = {arena: category for arena, category in categories.items() if arena in known}
    name, first, sides = file_name(suite, scores.suites), next(iter(ours)), wholes(shared)

    simulators = (
        f"They played in different simulators: {first} in this project's own arena, and agents published "
        "for Animal-AI in its Unity player."
    ) * (not scores.entries[first].settings.get("arena.player"))
    credit = settings.published_source or Path(str(settings.published)).name
    notes = [simulators, f"Source of the published results: {credit}.", *found.remarks]
    if missing := len(categories) - len(shared):
        notes.append(f"{missing:,} of the suite's {len(categories):,} arenas have none, and are left out.")
    rates = rates_table(f"published_rates_{name}", scores, {first: ours[first]}, shared)
    rates.header.extend(f"{settings.published_labels.get(each, each)} (published)" for each in found.rates)
    for row, (_, arenas) in zip(rates.rows, groups(shared), strict=True):
        row.extend(_published_rate(theirs, arenas) for theirs in others.values())

    rows = []
    for (agent, own), (other, theirs) in product(ours.items(), others.items()):
        leads = [lead(scores.intervals, own, theirs, arenas) for arenas in sides.values()]
        rows.append([agent, other, *_agreement(own, theirs), *leads])
    meanings = {
        "Published": "Someone else's agent. It has one run, so the intervals are over tasks.",
        "Arenas": "How many both played.",
        "Agreement": "The chance that an episode of each ends the same way in one of them.",
    } | {f"Lead: {side}": "Our agent's pass rate less theirs in those arenas, in points." for side in sides}
    rates = replace(rates, title=f"{first} beside published agents", note=" ".join(notes))
    header, folded = ["Agent", *meanings], len(ours) > 1
    pairs = Table(f"published_pairs_{name}", "Leads over them", "", header, rows, meanings, folded)
    title, text = _finding(scores, first, ours[first], others)
    finding = f"On the suite {suite}, {title}", f"{text} {simulators}"
    return Supplement(list(ours), {f"Suite {suite}": [rates, pairs]}, findings=[finding])


def _finding(scores: Scores, agent: str, own: Rates, others: Mapping[str, Rates]) -> Finding:
    """Against the best of those that were published for the most arenas, and in the fair test if any."""
    rival = max(others, key=lambda other: (len(others[other]), _mean(others[other], others[other])))
    sides = wholes([arena for arena in others[rival] if arena in own])
    arenas = sides.get(ASIDE, sides["all"])
    ours, theirs = (Number(_mean(rates, arenas), "share") for rates in (own, others[rival]))
    where = "set aside from design, which are the fair test" if ASIDE in sides else "that both played"
    return f"{agent} passed {ours} where {rival} passed {theirs}.", (
        f"The second is a published result. These are the {len(arenas):,} arenas {where}, and the "
        f"difference is {in_points(lead(scores.intervals, own, others[rival], arenas))}."
    )


def _mean(rates: Rates, arenas: Collection[str]) -> float:
    return fmean(fmean(rates[arena].values()) for arena in arenas)


def _published_rate(rates: Rates, arenas: Collection[str]) -> Cell:
    """It says so if it is not over all the arenas of its row."""
    known = [arena for arena in arenas if arena in rates]
    remark = f"{len(known):,} of the {len(arenas):,}" if len(known) < len(arenas) else ""
    return Number(_mean(rates, known), "share", remark=remark) if known else ""


def _agreement(own: Rates, theirs: Rates) -> list[Cell]:
    both = [(_mean(own, [arena]), _mean(theirs, [arena])) for arena in theirs if arena in own]
    same = [p * q + (1 - p) * (1 - q) for p, q in both]
    return [Number(len(both), "count"), Number(fmean(same), "share") if both else ""]
