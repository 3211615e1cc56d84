"""Tables of which arenas were passed, with intervals that resample tasks and so need only one seed."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from episodic_aif.arena.competition import competition_task
from episodic_aif.evaluation.report.content import Bootstrap, Cell, Number, Table
from episodic_aif.evaluation.report.scores import Scores, file_name

Rates = Mapping[str, float]  # an agent's pass rate in each arena

METHOD = (
    "An arena counts as the share of its trials and seeds that passed. Intervals resample tasks, with the "
    "variants of a competition task together: they allow for the choice of tasks, and not for that of seeds. "
    "Where all of a few tasks end alike, the interval has no width, and says nothing."
)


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


def rate(bootstrap: Bootstrap, own: Rates, arenas: Collection[str]) -> Cell:
    played = [arena for arena in arenas if arena in own]
    return bootstrap.over_tasks([own[arena] for arena in played], list(map(task_of, played)))


def lead(bootstrap: Bootstrap, own: Rates, theirs: Rates, arenas: Collection[str]) -> Cell:
    """Paired by arena, in those that both played."""
    both = [arena for arena in arenas if arena in own and arena in theirs]
    leads = [own[arena] - theirs[arena] for arena in both]
    return bootstrap.over_tasks(leads, list(map(task_of, both)), signed=True)


def arena_tables(scores: Scores, suite: str) -> list[Table]:
    """None for agents whose episodes were not kept."""
    (rates, categories), bootstrap = scores.arenas(suite), scores.bootstrap
    if not rates:
        return []
    name, agents = file_name(suite, scores.suites), list(rates)
    rows = [
        [group, Number(len(arenas), "count"), *(rate(bootstrap, own, arenas) for own in rates.values())]
        for group, arenas in groups(categories)
    ]
    tables = [
        Table(f"categories_{name}", "Passed, by category", METHOD, ["Category", "Arenas", *agents], rows)
    ]

    sides = wholes(categories)
    rows = [
        [
            agent,
            control,
            *(lead(bootstrap, rates[agent], rates[control], arenas) for arenas in sides.values()),
        ]
        for agent in agents
        if (control := scores.control(agent, agents))
    ]
    note = "The agent's pass rate less its control's, in percentage points. Intervals resample tasks."
    header = ["Agent", "Control", *(f"Lead: {side}" for side in sides)]
    return tables + [
        Table(f"arena_differences_{name}", "Differences, paired by arena", note, header, rows)
    ] * bool(rows)
