"""Tables of what the agents scored on each suite, with intervals over the training seeds."""

from collections.abc import Callable
from functools import partial

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.report.content import BySeed, Cell, Table, Unit, difference, middle, ratio
from episodic_aif.evaluation.report.scores import (
    Row,
    Scores,
    file_name,
    imagined_per_step,
    pass_rate,
    reward,
    share_of_meals,
)


def headline(scores: Scores, suite: str) -> tuple[str, Callable[[Row], float | None], Unit]:
    """What a suite is judged by: its name, how it is read from a row, and its unit."""
    if scores.suites[suite].by_steps:
        return "reward", reward, _reward_unit(scores, suite)
    return "passed", pass_rate, "share"


def _reward_unit(scores: Scores, suite: str) -> Unit:
    return (
        "count"
        if max(abs(row["reward"]) for row in scores.rows if row["suite"] == suite) >= 100
        else "number"
    )


def overview(scores: Scores) -> Table:
    measures = {suite: headline(scores, suite) for suite in scores.suites}
    rows = [
        [
            agent,
            middle(scores.train_steps(agent), "count"),
            *(
                scores.bootstrap.over_seeds(scores.measure(agent, of, suite), unit)
                for suite, (_, of, unit) in measures.items()
            ),
        ]
        for agent in scores.entries
    ]
    header = ["Agent", "Training steps", *(f"{suite}: {name}" for suite, (name, _, _) in measures.items())]
    note = (
        "Reward is the total over a suite's steps. Passed is the share of episodes that reach the pass mark."
    )
    return Table("scores", "By suite", note, header, rows)


def totals(scores: Scores, suite: str) -> Table:
    settings, over_seeds = scores.suites[suite], scores.bootstrap.over_seeds
    preferred = [colour for colour, weight in (settings.prefer or {}).items() if weight > 0]
    plain = settings.model_copy(update={"shift": 0})
    unshifted = next(
        (name for name, other in scores.suites.items() if settings.shift and other == plain), None
    )

    def row(agent: str) -> list[Cell]:
        def each(of: Callable[[Row], float | None], on: str = suite) -> BySeed:
            return scores.measure(agent, of, on)

        judged_by = headline(scores, suite)[1]
        imagined = each(imagined_per_step)
        return [
            agent,
            over_seeds(each(pass_rate), "share"),
            over_seeds(each(reward), _reward_unit(scores, suite)),
            over_seeds(ratio(each(judged_by), each(judged_by, unshifted)), "share") if unshifted else "",
            *(middle(each(partial(_cell, name)), "count") for name in COLOURS),
            over_seeds(each(partial(share_of_meals, colours=preferred)), "share") if preferred else "",
            *(middle(each(partial(_cell, name)), "count") for name in ("episodes", "steps")),
            middle(imagined, "number") if any(imagined.values()) else "",
        ]

    header = ["Agent", "Passed", "Reward", f"Share of its score on {unshifted}", "Green", "Yellow", "Red"]
    header += ["Preferred share of meals", "Episodes", "Steps", "Imagined steps per step"]
    rows = [row(agent) for agent in scores.agents(suite)]
    return Table(
        f"totals_{file_name(suite, scores.suites)}", "Totals", _note(scores, suite), header, rows
    ).without_blanks()


def _note(scores: Scores, suite: str) -> str:
    """How it was played, and whose trials only repeated each other."""
    if all(row.get("green") is None for row in scores.rows if row["suite"] == suite):
        return "The Gymnasium environment that the agent learned."
    settings, repeats = scores.suites[suite], scores.repeats.get(suite, {})
    chosen = settings.model_dump(exclude_defaults=True) | {"rules": settings.rules}
    note = (
        "; ".join(f"{key}: {value}" for key, value in chosen.items() if not key.startswith("published")) + "."
    )
    for sentence in dict.fromkeys(repeats.values()):
        note += f" {sentence[:-1]} ({', '.join(agent for agent in repeats if repeats[agent] == sentence)})."
    return note


def _cell(column: str, row: Row) -> float | None:
    return row.get(column)


def differences(scores: Scores, suite: str) -> Table | None:
    name, of, unit = headline(scores, suite)
    agents, rows = scores.agents(suite), list[list[Cell]]()
    for agent in agents:
        if control := scores.control(agent, agents):
            own, theirs = (scores.measure(each, of, suite) for each in (agent, control))
            times = ratio(own, theirs) if min(theirs.values()) > 0 else {}
            lead = scores.bootstrap.over_seeds(difference(own, theirs), unit, signed=True)
            rows.append([agent, control, lead, scores.bootstrap.over_seeds(times, "number")])
    note = (
        "Each is worked out within a seed, in which both agents meet the same arenas, and then summarised. "
        "A difference of two shares is in percentage points."
    )
    header = ["Agent", "Control", f"{name.capitalize()}, less the control's", "Times the control's"]
    table = Table(
        f"differences_{file_name(suite, scores.suites)}", "Differences, paired by seed", note, header, rows
    )
    return table.without_blanks() if rows else None
