"""Putting the report together, and writing its files."""

import base64
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from episodic_aif import storage
from episodic_aif.evaluation.report import frame_figures, score_figures, tables, training_figures
from episodic_aif.evaluation.report.claims import judge_claims
from episodic_aif.evaluation.report.measures import EmptyViews, Measures, measure
from episodic_aif.evaluation.report.scores import Scores, Suite, pass_rate, reward
from episodic_aif.evaluation.report.style import Picture, report_style
from episodic_aif.evaluation.report.training_run import TrainingRun
from episodic_aif.evaluation.report.verdicts import LEAST_SEEDS, Bootstrap, Claim, interval_of


class Report(NamedTuple):
    claims: list[Claim]
    metrics: dict[str, Any]  # as in metrics.json


def write_report(
    folder: Path,
    scores: Scores,
    load_run: Callable[[int], TrainingRun],
    settings: Mapping[str, Any],
    bootstrap: Bootstrap,
) -> Report:
    """`load_run` is asked for one seed at a time, so that memory does not grow with their number."""
    first, *others = scores.seeds
    run = load_run(first)
    own, views = measure(run, first)
    measures = {first: own} | {seed: measure(load_run(seed), seed)[0] for seed in others}
    with report_style():
        sections = _sections(scores, measures, run, views, bootstrap)
    claims = judge_claims(scores, measures, bootstrap)
    metrics = _metrics(scores, claims, bootstrap)

    shown = [item for items in sections.values() for item in items]
    for picture in shown:
        if isinstance(picture, Picture):
            with storage.replacing(folder / "figures" / f"{picture.name}.png") as temporary:
                temporary.write_bytes(picture.png)
    context = {
        "seeds": scores.seeds,
        "bootstrap": bootstrap,
        "least_seeds": LEAST_SEEDS,
        "scores": tables.score_table(scores, bootstrap),
        "claims": tables.claim_rows(claims, bootstrap),
        "sections": sections,
        "settings": {key: json.dumps(value, ensure_ascii=False) for key, value in sorted(settings.items())},
    }
    texts = {
        "scores.csv": scores.table_csv(),
        "reward_curves.csv": scores.curves_csv(),
        "metrics.json": json.dumps(metrics, indent=1, allow_nan=False) + "\n",
        "summary.md": _render("summary.md", context),
        "report.html": _render("report.html", context),
    }
    for name, text in texts.items():
        storage.write_text(folder / name, text)
    verdicts = {"claims": {claim.key: claim.as_json() for claim in claims}}
    storage.save_json(folder / "claims.json", "set of verdicts", bootstrap._asdict() | verdicts)
    return Report(claims, metrics)


def _sections(
    scores: Scores,
    measures: Mapping[int, Measures],
    run: TrainingRun,
    views: EmptyViews | None,
    bootstrap: Bootstrap,
) -> dict[str, list[Picture | tables.Table]]:
    """Whatever this run leaves undefined is left out."""
    seeds = list(measures.values())
    sections: dict[str, list[Picture | tables.Table | None]] = {
        "Behaviour": [
            score_figures.reward_curves(scores),
            score_figures.counts_by_colour(scores),
            score_figures.map_table(scores),
        ],
        "Prioritised replay": [
            frame_figures.sorted_buffer(run),
            training_figures.spheres_by_priority(seeds),
            training_figures.drawn_batch(seeds),
            frame_figures.reconstructions(run),
            frame_figures.one_step_rollouts(run),
        ],
        "Episodic memory": [
            frame_figures.sub_sequences(run),
            training_figures.memory_gaps(seeds),
            frame_figures.tem_rollouts(run),
            frame_figures.imagined_objects(views),
            tables.gain_table(measures, bootstrap),
        ],
        "The fitted G": [training_figures.fitted_g(seeds), tables.fit_table(measures)],
    }
    return {title: [item for item in items if item] for title, items in sections.items() if any(items)}


def _metrics(scores: Scores, claims: list[Claim], bootstrap: Bootstrap) -> dict[str, Any]:
    def by_agent(of: Callable[[Suite], float], suite: str) -> dict[str, dict[str, float]]:
        values = {agent: scores.measure(agent, of, suite) for agent in scores.agents(suite)}
        return {agent: interval_of(own, bootstrap.estimate(own)) for agent, own in values.items()}

    effects = {
        claim.key: {
            part.key: interval_of(part.by_seed, part.estimate) for part in claim.parts if part.by_seed
        }
        for claim in claims
    }
    metrics = {"reward": by_agent(reward, "random"), "maps_pass_rate": by_agent(pass_rate, "maps"), **effects}
    return {name: group for name, group in metrics.items() if group}


def _render(template: str, context: Mapping[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=template.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["cell"] = lambda text: re.sub(r"[\\`*_|<>&]|(?<=\])\(", r"\\\g<0>", text)
    return environment.get_template(f"{template}.jinja").render(context)
