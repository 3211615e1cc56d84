"""Tables of which arenas were passed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

from episodic_aif.arena.competition import competition_task
from episodic_aif.evaluation.report.content import Cell, Intervals, Number, Table, difference
from episodic_aif.evaluation.report.scores import Rates, Scores, file_name
from episodic_aif.evaluation.report.suite_tables import CONTROL

CATEGORY = "A group of the suite's arenas. The row “all” has every one."
SPLIT = {
    "design tasks": "The competition's tasks that may be looked at while an agent is designed.",
    "tasks set aside": "The third of the competition's tasks that is kept for testing alone.",
}


def lead_columns(sides: Collection[str], meaning: str) -> dict[str, str]:
    """The heading of the lead on each of `wholes`, and what it means."""
    return {
        f"Lead: {side}": f"The same, in {SPLIT[side].replace('The', 'the', 1)}" if side in SPLIT else meaning
        for side in sides
    }


def task_of(arena: str) -> str:
    """The variants of a competition task are one task, and any other arena is its own."""
    return arena.rpartition("-")[0] if competition_task(arena) else arena


def wholes(arenas: Collection[str]) -> dict[str, list[str]]:
    """All arenas and, if some are set aside, each side of that split."""
    aside = {arena for arena in arenas if (task := competition_task(arena)) and task.set_aside}
    split = {"design tasks": [a for a in arenas if a not in aside], "tasks set aside": sorted(aside)}
    return {"all": list(arenas)} | (split if all(split.values()) else {})


def groups(categories: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    """The wholes, and then each category, with their arenas."""
    members = defaultdict(list)
    for arena, category in categories.items():
        members[category or "no category"].append(arena)
    return [*wholes(categories).items(), *(members.items() if any(categories.values()) else ())]


def rate(intervals: Intervals, own: Rates, arenas: Collection[str]) -> Cell:
    terms = [(task_of(arena), *each, 1) for arena in arenas for each in own.get(arena, {}).items()]
    return intervals.pooled(terms, "share")


def lead(intervals: Intervals, own: Rates, theirs: Rates, arenas: Collection[str]) -> Cell:
    """Paired by arena, in those that both played, and by seed too if they share several."""
    both = [arena for arena in arenas if arena in own and arena in theirs]
    terms = [(task_of(a), *each, 1) for a in both for each in difference(own[a], theirs[a]).items()]
    if len({seed for _, seed, _, _ in terms}) < 2:
        terms = [(task_of(a), 0, fmean(own[a].values()) - fmean(theirs[a].values()), 1) for a in both]
    return intervals.pooled(terms, "share", signed=True)


def arena_tables(scores: Scores, suite: str) -> list[Table]:
    """None for agents whose episodes were not kept."""
    (rates, categories), intervals = scores.arenas(suite), scores.intervals
    if not rates:
        return []
    name, agents = file_name(suite, scores.suites), list(rates)
    rows = [
        [group, Number(len(arenas), "count"), *(rate(intervals, own, arenas) for own in rates.values())]
        for group, arenas in groups(categories)
    ]
    meanings = {"Category": CATEGORY, "Arenas": "How many it holds. Each agent's pass rate in them follows."}
    header = [*meanings, *agents]
    sides = wholes(categories)
    meanings |= {side: SPLIT[side] for side in sides if side in SPLIT}
    tables = [Table(f"categories_{name}", "Passed, by category", "", header, rows, meanings)]

    rows = [
        [
            agent,
            control,
            *(lead(intervals, rates[agent], rates[control], arenas) for arenas in sides.values()),
        ]
        for agent in agents
        if (control := scores.control(agent, agents))
    ]
    if rows:
        meaning = "The agent's pass rate less its control's over all arenas, in percentage points."
        meanings = {"Control": CONTROL} | lead_columns(sides, meaning)
        title, note = "Differences, paired by arena", "Each is worked out within an arena, and then averaged."
        tables.append(Table(f"arena_differences_{name}", title, note, ["Agent", *meanings], rows, meanings))
    return tables
