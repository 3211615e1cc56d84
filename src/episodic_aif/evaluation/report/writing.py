"""Putting a report together, and writing its files."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from episodic_aif import storage
from episodic_aif.evaluation.colours import agent_colours
from episodic_aif.evaluation.report import record, suite_tables, wording
from episodic_aif.evaluation.report.arena_tables import arena_tables
from episodic_aif.evaluation.report.content import (
    Cell,
    Picture,
    Sections,
    Supplement,
    Table,
    interval_of,
    present,
)
from episodic_aif.evaluation.report.findings import findings
from episodic_aif.evaluation.report.formats import table_csv, table_latex
from episodic_aif.evaluation.report.learning import learning_section
from episodic_aif.evaluation.report.memory import memory_summary, memory_tables
from episodic_aif.evaluation.report.paths import Gallery
from episodic_aif.evaluation.report.published import comparisons
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.span import span_findings, span_section
from episodic_aif.evaluation.report.style import report_style
from episodic_aif.evaluation.report.suite_figure import suite_figure
from episodic_aif.evaluation.report.visits import visit_section

MOST_ROWS = 200  # of a table on the page; its CSV and LaTeX files have them all
MOST_COLUMNS = 9  # that fit a laptop; a wider table is shown in parts

Files = dict[str, str | bytes]  # by path below the report's folder


def write_run(
    folder: Path, scores: Scores, supplements: Mapping[str, Supplement], galleries: Sequence[Gallery]
) -> None:
    """The report of a fresh run. Its pages hold their figures, so each can be sent by itself."""
    supplements = {**supplements, **comparisons(scores)}
    more = {
        **scores.episode_files(),
        "reward_curves.csv": scores.running_csv(),
        "paths.html": _render("paths.html", {"galleries": galleries}),
    }
    storage.make_folder(folder / "figures")  # DVC plots it, even when it is empty
    write_files(folder, report_files(scores, supplements, paths_link=True) | more)
    record.save(folder, scores, supplements)


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        with storage.replacing(folder / name) as temporary:
            data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
            temporary.write_bytes(data)


def report_files(
    scores: Scores,
    supplements: Mapping[str, Supplement],
    *,
    galleries: Sequence[Gallery] = (),
    paths_link: bool = False,
) -> Files:
    """All that is computed from the three tables, for a fresh run and a published one alike."""
    verdicts, remembered = memory_summary(scores)
    sections, files = present({"Memory": [verdicts]}) | _sections(scores, supplements), Files()
    for item in (item for items in sections.values() for item in items):
        if isinstance(item, Table):
            files[f"tables/{item.name}.csv"] = table_csv(item)
            files[f"tables/{item.name}.tex"] = table_latex(item)
        else:
            files |= {f"figures/{item.name}.{suffix}": content for suffix, content in item.files.items()}
    context = {
        "seeds": scores.seeds,
        "intervals": scores.intervals,
        "sections": sections,
        "judged": [each for each in supplements.values() if each.claims],
        "findings": span_findings(scores) + remembered + findings(scores, supplements),
        "entries": scores.entries,
        "about": {agent: wording.about_agent(scores, agent) for agent in scores.entries},
        "colours": agent_colours(scores.entries),
        "suites": scores.suites,
        "introductions": {f"Suite {suite}": wording.about_suite(scores, suite) for suite in scores.suites}
        | {title: text for each in supplements.values() for title, text in each.introductions.items()},
        "terms": {},
        "galleries": galleries,
        "paths_link": paths_link,
        "most_rows": MOST_ROWS,
        "most_columns": MOST_COLUMNS,
    }
    context["terms"] = wording.terms_in(_render("summary.md", context))
    return files | {
        "scores.csv": scores.scores_csv(),
        "curves.csv": scores.curves_csv(),
        "metrics.json": json.dumps(metrics_of(scores, supplements), indent=1, allow_nan=False) + "\n",
        "summary.md": _render("summary.md", context),
        "report.html": _render("report.html", context),
    }


def _sections(scores: Scores, supplements: Mapping[str, Supplement]) -> Sections:
    with report_style():
        by_suite = {f"Suite {suite}": _suite_section(scores, suite) for suite in scores.suites}
        overview = suite_tables.overview(scores) if len(scores.rows) > 1 else None
        sections = present({"Scores": [overview], **by_suite, "Learning": learning_section(scores)})
    for supplement in supplements.values():
        for title, items in supplement.sections.items():
            sections[title] = [*items, *sections.get(title, ())]
    return sections | {"Origin": [_origins(scores)]}


def _suite_section(scores: Scores, suite: str) -> list[Table | Picture | None]:
    tables = [suite_tables.totals(scores, suite), suite_tables.differences(scores, suite)]
    tables += arena_tables(scores, suite)
    details = [replace(table, folded=True) for table in tables if table]
    if scores.suites[suite].of_span:
        return [*span_section(scores, suite), *details]
    if scores.of_memory(suite):
        return [*memory_tables(scores, suite), *visit_section(scores, suite), *details]
    return [suite_figure(scores, suite), *tables, *visit_section(scores, suite)]


def _origins(scores: Scores) -> Table:
    agents: dict[tuple[str, ...], list[str]] = {}
    for agent, entry in scores.entries.items():
        named = {agent: entry.origin}
        if entry.carried_seeds:
            named = {
                f"{agent} (seed {seed})": entry.origin_of(seed) for seed in sorted(scores.seeds_of(agent))
            }
        for who, origin in named.items():
            versions = ", ".join(f"{name} {version}" for name, version in origin.versions.items())
            made_by = origin.arena, origin.commit, origin.project_commit, origin.processor, versions
            agents.setdefault(made_by, []).append(who)
    meanings = {
        "Arena": "The release whose arena they played in. Agents of different ones are never compared.",
        "Commit": "Of episodic-aif. It ends in -dirty if the source had been edited since.",
        "Project's commit": "Of the repository that holds the experiment.",
    }
    header = ["Agents", *meanings, "Processor", "Versions"]
    note = "Processors round differently, and training amplifies that as if it were another seed."
    rows: list[list[Cell]] = [[", ".join(names), *origin] for origin, names in agents.items()]
    return Table("origin", "What made these results", note, header, rows, meanings).without_blanks()


def metrics_of(scores: Scores, supplements: Mapping[str, Supplement]) -> dict[str, Any]:
    """Each suite's headline by agent: `reward` for the random suite, else SUITE_reward or SUITE_pass_rate."""
    metrics: dict[str, Any] = {}
    for suite, settings in scores.suites.items():
        of = suite_tables.headline(scores, suite)[1]
        key = f"{suite}_{'reward' if settings.by_steps else 'pass_rate'}"
        key = "reward" if key == "random_reward" else key
        values = {agent: scores.measure(agent, of, suite) for agent in scores.agents(suite)}
        metrics[key] = {agent: interval_of(scores.intervals.estimate(own)) for agent, own in values.items()}
    return metrics | {key: group for each in supplements.values() for key, group in each.metrics.items()}


def _render(template: str, context: Mapping[str, Any]) -> str:
    return _templates(escaped=template.endswith(".html")).get_template(f"{template}.jinja").render(context)


@cache
def _templates(*, escaped: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    environment.filters["cell"] = lambda cell: re.sub(
        r"[\\`*_|<>&]|(?<=\])\(", r"\\\g<0>", " ".join(str(cell).splitlines())
    )
    return environment
