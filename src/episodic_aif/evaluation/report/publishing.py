"""Copying a finished run to a folder of results, beside the agents that it did not train again."""

import gzip
from dataclasses import replace
from pathlib import Path

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report import record
from episodic_aif.evaluation.report.content import Supplement
from episodic_aif.evaluation.report.scores import Row, Scores
from episodic_aif.evaluation.report.writing import report_files, write_files
from episodic_aif.evaluation.settings import SuiteSettings


def publish(report: Path, results: Path) -> tuple[list[str], list[str]]:
    """Returns the agents that were copied, and those that were carried over."""
    if not (report / record.NAME).exists():
        raise UserError(f"{report} holds no finished report: run the pipeline first")
    if results.resolve() == report.resolve():
        raise UserError(f"{results} is the run's own report: name another folder")
    scores, supplements = record.load(report)
    fresh, earlier = list(scores.entries), []
    if (results / record.NAME).exists():
        old, kept = record.load(results)
        earlier = [*results.glob("figures/*"), *results.glob("tables/*")]
        scores = _merged(old, scores, results)
        supplements = {
            name: each for name, each in kept.items() if set(fresh).isdisjoint(each.agents)
        } | supplements
    elif (results / "scores.csv").exists():
        raise UserError(f"{results} holds a scores.csv without its {record.NAME}: name another folder")
    for stale in set(earlier) - set(write_results(results, scores, supplements)):
        if stale.suffix in (".png", ".svg", ".pdf", ".csv", ".tex"):
            stale.unlink()
    carried = [agent for agent in scores.entries if agent not in fresh]
    running = results / "reward_curves.csv"  # it cannot be made again from the three tables
    if not carried:
        storage.write_text(running, (report / running.name).read_text("utf-8"))
    elif running.exists() and set(fresh) & set(running.read_text("utf-8").partition("\n")[0].split(",")):
        running.unlink()
    return fresh, carried


def write_results(folder: Path, scores: Scores, supplements: dict[str, Supplement]) -> list[Path]:
    """Small enough for git: the episodes are packed, and the page links to its figures."""
    marked: list[Row] = [{**row, "commit": scores.entries[row["agent"]].origin.commit} for row in scores.rows]
    scores = replace(
        scores, rows=marked, suites={name: _portable(each) for name, each in scores.suites.items()}
    )
    files = report_files(scores, supplements, embed=False)
    files["scores.csv"] = scores.scores_csv("commit")
    files[record.PACKED_EPISODES] = gzip.compress(scores.episodes_csv().encode(), mtime=0)
    write_files(folder, files)
    record.save(folder, scores, supplements)
    return [folder / name for name in files]


def _portable(suite: SuiteSettings) -> SuiteSettings:
    """Without the folders of one machine."""
    paths = {key: Path(path).name for key in ("arenas", "published") if (path := getattr(suite, key))}
    return suite.model_copy(update=paths)


def _merged(old: Scores, new: Scores, results: Path) -> Scores:
    """All of an agent's rows are replaced, so that none outlives the training that it came from."""
    entries = old.entries | new.entries
    place = {agent: index for index, agent in enumerate(entries)}
    rows = [row for row in old.rows if row["agent"] not in new.entries]
    suites = {name: suite for name, suite in old.suites.items() if any(row["suite"] == name for row in rows)}
    for name in suites.keys() & new.suites.keys():
        was, now = suites[name], _portable(new.suites[name])
        if changed := [
            key for key, value in was if value != getattr(now, key) and not key.startswith("published")
        ]:
            raise UserError(
                f"{results} has results for the suite {name} with other settings ({', '.join(changed)}): "
                "rename the suite, or publish to another folder"
            )
    repeats = {
        suite: {agent: text for agent, text in old.repeats.get(suite, {}).items() if agent not in new.entries}
        | new.repeats.get(suite, {})
        for suite in old.repeats | new.repeats
    }
    level = old.settings.level if new.settings.level is None else new.settings.level
    controls = old.settings.controls | new.settings.controls
    return Scores(
        new.settings.model_copy(update={"level": level, "controls": controls}),
        entries,
        suites | new.suites,
        sorted(rows + new.rows, key=lambda row: place[row["agent"]]),
        sorted(
            [row for row in old.episodes if row[0] not in new.entries] + new.episodes,
            key=lambda row: place[row[0]],
        ),
        sorted(
            [row for row in old.curves if row["agent"] not in new.entries] + new.curves,
            key=lambda row: place[row["agent"]],
        ),
        repeats,
    )
