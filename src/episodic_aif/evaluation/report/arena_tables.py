"""Tables of which arenas were passed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean

from episodic_aif.arena.competition import competition_task
from episodic_aif.arena.tasks import ABILITIES
from episodic_aif.evaluation.report.content import Cell, Intervals, Number, Table, difference
from episodic_aif.evaluation.report.scores import Rates, Scores, file_name

DESIGN, ASIDE = "design tasks", "tasks set aside"
SPLIT = {
    ASIDE: "The fair test: the third of the competition's tasks that is kept for testing alone.",
    DESIGN: "The competition's other tasks, which may be looked at while an agent is designed.",
}
MOST_CATEGORIES = 15  # in a table that is shown open
_ABILITY = {kind: ability for ability, kinds in ABILITIES.items() for kind in kinds}


def task_of(arena: str) -> str:
    """The variants of a competition task are one task, and any other arena is its own."""
    return arena.rpartition("-")[0] if competition_task(arena) else arena


def wholes(arenas: Collection[str]) -> dict[str, list[str]]:
    """All arenas and, if some are set aside, each side of that split."""
    aside = {arena for arena in arenas if (task := competition_task(arena)) and task.set_aside}
    split = {ASIDE: sorted(aside), DESIGN: [arena for arena in arenas if arena not in aside]}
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


def rates_table(
    name: str, scores: Scores, rates: Mapping[str, Rates], categories: Mapping[str, str]
) -> Table:
    rows = [
        [
            group,
            Number(len(arenas), "count"),
            *(rate(scores.intervals, own, arenas) for own in rates.values()),
        ]
        for group, arenas in groups(categories)
    ]
    meanings = {
        "Category": "A group of the suite's arenas. The row “all” has every one.",
        "Arenas": "How many it holds. Each agent's pass rate in them follows.",
    }
    header, folded = [*meanings, *rates], len(set(categories.values())) > MOST_CATEGORIES
    meanings |= {side: SPLIT[side] for side in wholes(categories) if side in SPLIT}
    return Table(name, "Passed, by category", "", header, rows, meanings, folded)


def arena_tables(scores: Scores, suite: str) -> list[Table]:
    """None for agents whose episodes were not kept. Generated kinds of task are totalled by ability."""
    (rates, categories), name = scores.arenas(suite), file_name(suite, scores.suites)
    tables = [rates_table(f"categories_{name}", scores, rates, categories)] if rates else []
    if len(kinds := set(categories.values())) > MOST_CATEGORIES and kinds <= _ABILITY.keys():
        abilities = {arena: _ABILITY[kind] for arena, kind in categories.items()}
        table = rates_table(f"abilities_{name}", scores, rates, abilities)
        tables.insert(0, replace(table, title="Passed, by ability"))
    return tables
