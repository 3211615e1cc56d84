"""Our agents beside other people's, on the same arenas. Only rates and differences leave their file."""

import csv
from collections.abc import Collection
from pathlib import Path

import numpy as np

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report.arena_tables import METHOD, Rates, groups, lead, rate, wholes
from episodic_aif.evaluation.report.content import Cell, Number, Supplement, Table
from episodic_aif.evaluation.report.scores import Scores, file_name
from episodic_aif.evaluation.settings import SuiteSettings

NOT_AGENTS = ("arena", "pass_mark")


def read_published(suite: SuiteSettings) -> dict[str, dict[str, float]]:
    """By agent and arena. An agent is a column that holds only blanks and numbers from 0 to 1."""
    path = Path(str(suite.published)).expanduser()
    with storage.reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            header, *lines = [[cell.strip() for cell in line] for line in csv.reader(file) if any(line)] or [
                []
            ]
        except csv.Error as error:
            raise ValueError(error) from error
    if "arena" not in header or len(set(header)) < len(header):
        raise UserError(f"{path} needs a column named arena and one for each agent, separated by commas")
    rows = [dict(zip(header, line, strict=False)) for line in lines]
    if len({row.get("arena") for row in rows}) < len(rows):
        raise UserError(f"{path} lists an arena twice")
    columns = {name: _rates(rows, name) for name in header if name not in NOT_AGENTS}
    agents = {name: rates for name, rates in columns.items() if rates}
    if unusable := [name for name in suite.published_agents or () if name not in agents]:
        raise UserError(f"{path} has no column {unusable[0]} of results from 0 to 1")
    if not agents:
        raise UserError(f"{path} has no column of results from 0 to 1")
    return {name: agents[name] for name in suite.published_agents or agents}


def _rates(rows: list[dict[str, str]], column: str) -> dict[str, float]:
    try:
        rates = {row.get("arena", ""): float(row[column]) for row in rows if row.get(column)}
    except ValueError:
        return {}
    return rates if all(0 <= value <= 1 for value in rates.values()) else {}


def comparisons(scores: Scores) -> dict[str, Supplement]:
    """For each suite that names a file of published results."""
    suites = [name for name, suite in scores.suites.items() if suite.published]
    return {f"published {suite}": _beside_published(scores, suite) for suite in suites}


def _beside_published(scores: Scores, suite: str) -> Supplement:
    settings, bootstrap = scores.suites[suite], scores.bootstrap
    (ours, categories), others = scores.arenas(suite), read_published(settings)
    categories = {
        arena: name for arena, name in categories.items() if any(arena in each for each in others.values())
    }
    if not categories:
        raise UserError(f"{settings.published} names none of the arenas of {suite}")
    complete = {name: rates for name, rates in others.items() if categories.keys() <= rates.keys()}
    source = (
        f"Source of the published results: {settings.published_source or Path(str(settings.published)).name}."
    )
    name, first, grouped = file_name(suite, scores.suites), next(iter(ours)), groups(categories)

    rates = [
        [group, Number(len(arenas), "count"), *(rate(bootstrap, each, arenas) for each in ours.values())]
        + [Number(np.mean([each[arena] for arena in arenas]).item(), "share") for each in complete.values()]
        for group, arenas in grouped
    ]
    leads = [
        [group, *(lead(bootstrap, ours[first], theirs, arenas) for theirs in complete.values())]
        for group, arenas in grouped
    ]
    sides = wholes(categories)
    pairs = [
        [agent, other, *_agreement(own, theirs, categories)]
        + [lead(bootstrap, own, theirs, arenas) for arenas in sides.values()]
        for agent, own in ours.items()
        for other, theirs in others.items()
    ]
    tables = [
        Table(
            f"published_rates_{name}",
            "Passed, on the same arenas",
            f"{METHOD} {source}",
            ["Category", "Arenas", *ours, *(f"{other} (published)" for other in complete)],
            rates,
        ),
        Table(
            f"published_pairs_{name}",
            "Agreement, and leads paired by arena",
            "Agreement is the chance that an episode of each ends the same way in an arena. A lead is "
            f"our pass rate less theirs, in percentage points, on the arenas that both played. {source}",
            ["Agent", "Published", "Arenas", "Agreement", *(f"Lead: {side}" for side in sides)],
            pairs,
        ),
        Table(
            f"published_leads_{name}",
            f"The lead of {first}, by category",
            f"In percentage points, paired by arena. {source}",
            ["Category", *(f"over {other}" for other in complete)],
            leads,
        ),
    ]
    return Supplement(list(ours), {f"Suite {suite}": list(tables if complete else tables[:2])})


def _agreement(own: Rates, theirs: Rates, arenas: Collection[str]) -> list[Cell]:
    both = [(own[arena], theirs[arena]) for arena in arenas if arena in own and arena in theirs]
    same = [p * q + (1 - p) * (1 - q) for p, q in both]
    return [Number(len(both), "count"), Number(np.mean(same).item(), "share") if both else ""]
