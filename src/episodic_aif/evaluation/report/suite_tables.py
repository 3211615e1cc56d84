"""Tables of what the agents scored on each suite, with intervals over the training seeds."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.report.arena_tables import SPLIT, lead, wholes
from episodic_aif.evaluation.report.content import BySeed, Cell, Table, Unit, difference, middle, ratio
from episodic_aif.evaluation.report.scores import (
    Rates,
    Row,
    Scores,
    file_name,
    imagined_per_step,
    pass_rate,
    reward,
    share_of_meals,
)

_REWARD = "Summed over all the steps. Food adds to it, and red spheres and passing time take from it."
_PASSED = "The share of episodes whose reward reached the arena's pass mark."


def headline(scores: Scores, suite: str) -> tuple[str, Callable[[Row], float | None], Unit]:
    """What a suite is judged by: its name, how it is read from a row, and its unit."""
    if scores.suites[suite].by_steps:
        return "reward", reward, _reward_unit(scores, suite)
    return "passed", pass_rate, "share"


def _reward_unit(scores: Scores, suite: str) -> Unit:
    largest = max(abs(row["reward"]) for row in scores.rows if row["suite"] == suite)
    return "count" if largest >= 100 else "number"


def score_of(scores: Scores, suite: str, agent: str) -> Cell:
    _, of, unit = headline(scores, suite)
    return scores.intervals.over_seeds(scores.measure(agent, of, suite), unit)


def overview(scores: Scores) -> Table:
    names = {suite: headline(scores, suite)[0] for suite in scores.suites}
    rows = [
        [agent, middle(scores.train_steps(agent), "count"), *(score_of(scores, s, agent) for s in names)]
        for agent in scores.entries
    ]
    header = ["Agent", "Training steps", *(f"{suite}: {name}" for suite, name in names.items())]
    meanings = {"Training steps": "The arena steps that any part of the agent learned from."}
    meanings |= {name: {"reward": _REWARD, "passed": _PASSED}[name] for name in names.values()}
    note = "A blank is a suite that the agent did not play." * any("" in row for row in rows)
    if any(map(scores.of_memory, names)):
        note += " Passing a memory test only means finding the food, which needs no memory."
    return Table("scores", "By suite", note, header, rows, meanings)


def totals(scores: Scores, suite: str) -> Table:
    settings, over_seeds = scores.suites[suite], scores.intervals.over_seeds
    preferred = [colour for colour, weight in (settings.prefer or {}).items() if weight > 0]
    plain = settings.model_copy(update={"shift": 0})
    unshifted = next(
        (name for name, other in scores.suites.items() if settings.shift and other == plain), None
    )

    other_rules = scores.under_other_rules(suite)

    def row(agent: str) -> list[Cell]:
        def each(of: Callable[[Row], float | None], on: str = suite) -> BySeed:
            return scores.measure(agent, of, on)

        judged_by = headline(scores, suite)[1]
        miscounted = scores.entries[agent].counts_finished_arenas and not settings.by_steps
        imagined = {} if miscounted else each(imagined_per_step)
        return [
            agent,
            over_seeds(each(pass_rate), "share"),
            over_seeds(each(reward), _reward_unit(scores, suite)),
            over_seeds(ratio(each(judged_by), each(judged_by, unshifted)), "share") if unshifted else "",
            *(middle(each(methodcaller("get", name)), "count") for name in COLOURS),
            over_seeds(each(partial(share_of_meals, colours=preferred)), "share") if preferred else "",
            *(middle(each(methodcaller("get", name)), "count") for name in ("episodes", "steps")),
            middle(imagined, "number") if any(imagined.values()) else "",
            other_rules.get(agent, ""),
        ]

    meanings = {
        "Passed": _PASSED,
        "Reward": _REWARD if scores.in_arenas(suite) else "The environment's, summed over all the steps.",
        f"Share of its score on {unshifted}": "How much of its score it keeps when the look is shifted.",
        "Green": "Green spheres eaten: food that ends the episode.",
        "Yellow": "Yellow spheres eaten: food that need not end it.",
        "Red": "Red spheres touched, each at a cost.",
        "Preferred share of meals": "Of the spheres eaten, the share in a colour that it was told to prefer.",
        "Episodes": "How many it played with one seed.",
        "Steps": "Arena steps in those episodes.",
        "Imagined steps per step": "The cost of planning: steps of its own model, for each arena step.",
        "Learned under other rules": "The rules that it learned under, where the suite's differ.",
    }
    rows = [row(agent) for agent in scores.agents(suite)]
    name, note = f"totals_{file_name(suite, scores.suites)}", _repeats(scores, suite)
    return Table(name, "Totals", note, ["Agent", *meanings], rows, meanings).without_blanks()


def _repeats(scores: Scores, suite: str) -> str:
    """Whose trials only repeated each other."""
    repeats = scores.repeats.get(suite, {})
    return " ".join(
        f"{sentence[:-1]} ({', '.join(agent for agent in repeats if repeats[agent] == sentence)})."
        for sentence in dict.fromkeys(repeats.values())
    )


def paired(scores: Scores, suite: str, rates: dict[str, Rates], first: str, second: str) -> tuple[str, Cell]:
    """The first agent's lead, and what its interval is over: seeds if there are several, or else arenas."""
    _, of, unit = headline(scores, suite)
    leads = difference(scores.measure(first, of, suite), scores.measure(second, of, suite))
    if len(leads) < 2 and {first, second} <= rates.keys():
        return "arena", lead(scores.intervals, rates[first], rates[second], rates[first])
    return "seed", scores.intervals.over_seeds(leads, unit, signed=True)


def differences(scores: Scores, suite: str) -> Table | None:
    (name, of, unit), (rates, categories) = headline(scores, suite), scores.arenas(suite)
    sides = {side: arenas for side, arenas in wholes(categories).items() if side in SPLIT}
    agents, rows, intervals = scores.agents(suite), list[list[Cell]](), scores.intervals
    for agent in agents:
        if control := scores.control(agent, agents):
            own, theirs = (scores.measure(each, of, suite) for each in (agent, control))
            times = intervals.over_seeds(ratio(own, theirs) if min(theirs.values()) > 0 else {}, "number")
            leads = [lead(intervals, rates.get(agent, {}), rates.get(control, {}), a) for a in sides.values()]
            rows.append([agent, control, paired(scores, suite, rates, agent, control)[1], *leads, times])
    points = ", in percentage points" * (unit == "share")
    meanings = {
        "Control": "The agent that it is compared with, in the same arenas and with the same seeds.",
        f"{name.capitalize()}, less the control's": f"The agent's score minus its control's{points}.",
        **{f"In the {side}": "The same, in those tasks alone." for side in sides},
        "Times the control's": "The agent's score divided by its control's, where that is above zero.",
    }
    file = f"differences_{file_name(suite, scores.suites)}"
    table = Table(file, "Differences", "", ["Agent", *meanings], rows, meanings)
    return table.without_blanks() if rows else None
