"""The tables, as text. The page and the Markdown summary show the same cells."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.report.measures import Measures
from episodic_aif.evaluation.report.scores import BySeed, Scores, imagined_per_step, pass_rate, reward
from episodic_aif.evaluation.report.style import MODEL_COLOURS
from episodic_aif.evaluation.report.training_figures import G_TERMS, logged
from episodic_aif.evaluation.report.verdicts import LEAST_SEEDS, Bootstrap, Claim, Part, Unit
from episodic_aif.evaluation.statistics import interquartile_mean

UNDEFINED = "n/a"


class Table(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def _number(value: float, unit: Unit) -> str:
    if unit == "share":
        return f"{value:z.2%}" if 0 < abs(value) < 0.01 else f"{value:z.1%}"
    return f"{value:z,.2f}" if unit == "number" else f"{value:z,.0f}"


def _middle(values: BySeed, unit: Unit) -> str:
    return _number(float(interquartile_mean(list(values.values()))), unit) if values else UNDEFINED


def _with_interval(values: BySeed, unit: Unit, bootstrap: Bootstrap) -> str:
    estimate = bootstrap.estimate(values)
    if estimate is None or len(values) == 1:
        return _middle(values, unit)
    value, low, high = (_number(number, unit) for number in estimate)
    return f"{value} [{low}, {high}]"


def score_table(scores: Scores, bootstrap: Bootstrap) -> Table:
    rows = [
        [
            agent,
            _with_interval(scores.measure(agent, reward), "count", bootstrap),
            *(_middle(scores.measure(agent, itemgetter(colour)), "count") for colour in COLOURS),
            _with_interval(scores.measure(agent, pass_rate, "maps"), "share", bootstrap),
            _middle(scores.measure(agent, imagined_per_step), "number"),
            _middle(scores.train_steps(agent), "count"),
        ]
        for agent in scores.agents()
    ]
    steps = _middle(scores.measure(scores.agents()[0], itemgetter("steps")), "count")
    note = (
        f"Reward and spheres eaten are totals over {steps} steps of the random suite. The agents random "
        "and follower are yardsticks that learn nothing: random actions, and a script that steers at "
        "yellow and green."
    )
    header = [
        "Agent",
        "Reward",
        "Green",
        "Yellow",
        "Red",
        "Maps passed",
        "Imagined steps per step",
        "Training steps",
    ]
    return Table("Scores", note, header, rows)


class PartRow(NamedTuple):
    statement: str
    effect: str
    needs: str
    measured: str
    verdict: str
    reason: str  # why it is undecided


def part_row(part: Part, bootstrap: Bootstrap) -> PartRow:
    seeds = len(part.by_seed)
    bound = f"{part.bound:.0%}" if part.unit == "share" else f"{part.bound:g}"
    if part.verdict != "undecided":
        reason = ""
    elif not seeds:
        reason = "undefined in this run"
    else:
        reason = f"{seeds} of {LEAST_SEEDS} seeds" if seeds < LEAST_SEEDS else f"interval spans {bound}"
    measured = _with_interval(part.by_seed, part.unit, bootstrap)
    return PartRow(part.statement, part.effect, f"{part.side} {bound}", measured, part.verdict, reason)


def claim_rows(claims: Sequence[Claim], bootstrap: Bootstrap) -> list[tuple[Claim, list[PartRow]]]:
    return [(claim, [part_row(part, bootstrap) for part in claim.parts]) for claim in claims]


def gain_table(measures: Mapping[int, Measures], bootstrap: Bootstrap) -> Table | None:
    defined = {seed: each for seed, each in measures.items() if each.gain_rates}
    if not defined:
        return None
    labels = {"true": "the true frames", "one-step": "one-step rollouts", "TEM": "TEM rollouts"}
    rates = [{seed: each.gain_rates[name] for seed, each in defined.items()} for name in labels]
    found, imagined = (
        _middle(
            {seed: each.detector[key] for seed, each in measures.items() if key in each.detector}, "share"
        )
        for key in ("with", "without")
    )
    note = (
        f"From {sum(each.empty_views for each in defined.values()):,} views in all. Gaining more spheres "
        "than the true frames do is no sign of accuracy by itself. The detector goes by colour: it finds a "
        f"sphere in {found} of the reconstructions of frames that show one, and in {imagined} of "
        "those that show none."
    )
    rows = [
        [label, _with_interval(rate, "share", bootstrap)]
        for label, rate in zip(labels.values(), rates, strict=True)
    ]
    return Table("Empty views that gain a sphere", note, ["In", "Share"], rows)


def fit_table(measures: Mapping[int, Measures]) -> Table | None:
    seeds, rows = list(measures.values()), []
    for model in MODEL_COLOURS:
        errors = [
            [logged(seeds, model, f"fitted_G/{term}_{kind}")[1] for kind in ("rmse", "r2")]
            for term in G_TERMS
        ]
        if all(values.size for pair in errors for values in pair):
            final = [[interquartile_mean(values[:, -1]) for values in pair] for pair in errors]
            rows.append([model, *(f"{rmse:.3g} (R² {r2:z.2f})" for rmse, r2 in final)])
    note = (
        "Root mean square error in nats against the exact G, on fresh samples after the last fit. The total "
        "is the weighted sum that the planners use."
    )
    header = ["Model", *(term.replace("_", " ").capitalize() for term in G_TERMS)]
    return Table("Final error of the fitted G", note, header, rows) if rows else None
