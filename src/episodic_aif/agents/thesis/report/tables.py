"""The thesis's tables, and its claims as they are shown."""

from collections.abc import Mapping

import numpy as np

from episodic_aif.agents.thesis.report.measures import ROLLOUT_STEPS, Measures
from episodic_aif.agents.thesis.report.rollouts import TRACKED_JUMPS, TRACKING_TOLERANCE
from episodic_aif.agents.thesis.report.training_figures import G_TERMS, MODEL_COLOURS, logged
from episodic_aif.agents.thesis.report.verdicts import LEAST_SEEDS, Claim, Part
from episodic_aif.evaluation.report.content import Cell, Intervals, Judged, Table, middle

UNDEFINED = "n/a"


def part_row(part: Part, intervals: Intervals) -> dict[str, str]:
    seeds = len(part.by_seed)
    bound = f"{part.bound:.0%}" if part.unit == "share" else f"{part.bound:g}"
    if part.verdict != "undecided":
        reason = ""
    elif not seeds:
        reason = "undefined in this run"
    elif seeds >= LEAST_SEEDS and part.estimate and part.estimate.low is None:
        reason = "no interval, as all seeds are equal"
    else:
        reason = f"{seeds} of {LEAST_SEEDS} seeds" if seeds < LEAST_SEEDS else f"interval spans {bound}"
    return {
        "statement": part.statement,
        "effect": part.effect,
        "needs": f"{part.side} {bound}",
        "measured": str(intervals.over_seeds(part.by_seed, part.unit) or UNDEFINED),
        "verdict": part.verdict,
        "reason": reason,  # why it is undecided
    }


def judged(claim: Claim, intervals: Intervals) -> Judged:
    parts = [part_row(part, intervals) for part in claim.parts]
    return Judged(claim.key, claim.statement, claim.method, claim.verdict, parts)


def gain_table(measures: Mapping[int, Measures], intervals: Intervals) -> Table | None:
    defined = {seed: each for seed, each in measures.items() if each.gain_rates}
    if not defined:
        return None
    labels = {
        "one-step": "one-step rollouts",
        "true, one-step": "the true frames over as many steps",
        "TEM": "TEM rollouts",
        "true, TEM": "the true frames at the ends of those jumps",
    }
    rates = [{seed: each.gain_rates[name] for seed, each in defined.items()} for name in labels]
    found, imagined = (
        middle({seed: each.detector[key] for seed, each in measures.items() if key in each.detector}, "share")
        or UNDEFINED
        for key in ("with", "without")
    )
    note = (
        f"From {sum(each.empty_views for each in defined.values()):,} views in all. Gaining more spheres "
        "than the true frames do is no sign of accuracy by itself. The detector goes by colour: it finds a "
        f"sphere in {found} of the reconstructions of frames that show one, and in {imagined} of "
        "those that show none."
    )
    rows: list[list[Cell]] = [
        [label, intervals.over_seeds(rate, "share")]
        for label, rate in zip(labels.values(), rates, strict=True)
    ]
    meanings = {
        "In": "What follows a view that shows no sphere: what truly did, or what a model imagines.",
        "Share": f"The share of those in which a sphere appears within {ROLLOUT_STEPS} imagined steps.",
    }
    return Table("gained_spheres", "Empty views that gain a sphere", note, [*meanings], rows, meanings)


def tracking_table(measures: Mapping[int, Measures], intervals: Intervals) -> Table | None:
    defined = {seed: each.tracked for seed, each in measures.items() if len(each.tracked.get("imagined", ()))}
    if not defined:
        return None
    labels = {"imagined": "the TEM model", "no change": "guessing no change"}
    rows: list[list[Cell]] = [
        [label, intervals.over_seeds({seed: each[name].mean() for seed, each in defined.items()}, "share")]
        for name, label in labels.items()
    ]
    note = f"From {sum(len(each['imagined']) for each in defined.values()):,} spheres, under random actions."
    meanings = {
        "By": "What says where the sphere will be.",
        "Found": f"Of the spheres that stay in view for {TRACKED_JUMPS} jumps, the share then put "
        f"within {TRACKING_TOLERANCE} pixels of their true column, in their own colour.",
    }
    return Table("tracked_spheres", "Spheres that survive imagination", note, [*meanings], rows, meanings)


def fit_table(measures: Mapping[int, Measures]) -> Table | None:
    seeds, rows = list(measures.values()), list[list[Cell]]()
    for model in MODEL_COLOURS:
        errors = [
            [logged(seeds, model, f"fitted_G/{term}_{kind}")[1] for kind in ("rmse", "r2")]
            for term in G_TERMS
        ]
        if all(values.size for pair in errors for values in pair):
            final = [[np.mean(values[:, -1]) for values in pair] for pair in errors]
            rows.append([model, *(f"{rmse:.3g} (R² {r2:z.2f})" for rmse, r2 in final)])
    note = (
        "Root mean square error in nats against the exact G, on fresh samples after the last fit. R² is the "
        "share of the exact term's variance that the fit explains."
    )
    meanings = {
        "Extrinsic": "How far the expected frame is from what the agent prefers.",
        "State information": "What the agent expects to learn about the hidden state.",
        "Parameter information": "What it expects to learn about its own model.",
    }
    header = ["Model", *(term.replace("_", " ").capitalize() for term in G_TERMS)]
    return Table("fitted_g", "Final error of the fitted G", note, header, rows, meanings) if rows else None
