"""Copying a finished run to a folder of results, beside the agents that it did not train again."""

import gzip
import hashlib
import os
import re
from contextlib import chdir
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.csv_files import read_csv
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report import record
from episodic_aif.evaluation.report.content import Supplement
from episodic_aif.evaluation.report.folder import SharedFolder
from episodic_aif.evaluation.report.formats import csv_rows
from episodic_aif.evaluation.report.merging import with_other_agents, with_other_seeds
from episodic_aif.evaluation.report.published import comparisons
from episodic_aif.evaluation.report.scores import Row, Scores
from episodic_aif.evaluation.report.writing import report_files, write_files

_READ_BACK = (record.NAME, "scores.csv", "curves.csv", record.PACKED_EPISODES, record.PACKED_VISITS)
_RUNNING = "reward_curves.csv"  # it cannot be made again from those
_FOR_PAPERS = re.compile(r"tables/.*|.*\.(svg|pdf)")  # no page links to these
_APART = " (arena of {})"
# The folders of a path that leaves the project, at the start of a value or of a word in it.
_FOLDERS = re.compile(r"""(?<![^\s=,'"])(file:|sqlite:|[A-Za-z]:|~\w*|\.\.)?[/\\](.*[/\\])?(?=[^\s/\\])""")

Supplements = dict[str, Supplement]


def publish(
    report: Path, results: Path, *, overwrite: bool = False, add_seeds: bool = False, project: Path = Path()
) -> tuple[list[str], list[str]]:
    """Returns the agents that were copied, and those that were carried over."""
    if not (report / record.NAME).exists():
        raise UserError(f"{report} holds no finished report: run the pipeline first")
    if results.resolve().is_relative_to(report.resolve()):
        raise UserError(f"each run rewrites {report}: name a folder outside it")
    scores, supplements = record.load(report)
    fresh, experiment = list(scores.entries), _experiment(report, results)
    seeds, suites_with_paths = scores.seeds, dict(scores.suites)
    _without_paths(scores)
    folder, owners = SharedFolder(results, "eaif publish", _READ_BACK), {}
    seeds_joined = False
    with folder.opened():
        folder.refuse_clashes(_READ_BACK)
        if (results / record.NAME).exists():
            old, kept = _read_back(folder)
            if add_seeds:
                scores = with_other_seeds(old, scores, results)
                seeds_joined = scores.seeds != seeds
            if seeds_joined:
                with chdir(project):  # from where a suite names its file of published results
                    compared = comparisons(replace(scores, suites=suites_with_paths))
                supplements = {name: _marked(each, seeds) for name, each in supplements.items()} | compared
            if not overwrite:
                owners = {agent: _sharers(agent, old, scores, experiment) for agent in fresh}
            kept = {name: each for name, each in kept.items() if set(fresh).isdisjoint(each.agents)}
            _set_apart(old, kept, scores.entries[fresh[0]].origin.arena)
            scores, supplements = with_other_agents(old, scores, results), kept | supplements
        elif (results / "scores.csv").exists():
            _refuse_to_lose_rows(results, fresh)
        for agent in fresh:
            experiments = sorted({experiment, *owners.get(agent, ())})
            scores.entries[agent] = scores.entries[agent].model_copy(update={"experiments": experiments})
        carried = [agent for agent in scores.entries if agent not in fresh]
        running = _kept_curves(folder, fresh) if carried or seeds_joined else report / _RUNNING
        _write(folder, scores, supplements, running)
    return fresh, carried


def redraw(results: Path, *, for_papers: bool = True, published: Path | None = None) -> None:
    """Make a published folder's tables, figures and pages again, from the rows that it holds."""
    if not (results / record.PACKED_EPISODES).exists():
        raise UserError(f"{results} is not a folder that `eaif publish` wrote")
    folder = SharedFolder(results, "eaif publish", _READ_BACK)
    with folder.opened():
        scores, supplements = _read_back(folder)
        newest = max(entry.origin.arena for entry in scores.entries.values())
        _set_apart(scores, supplements, newest)
        supplements |= comparisons(scores, published) if published else {}
        _write(folder, scores, supplements, _kept_curves(folder, []), for_papers=for_papers)


def _experiment(report: Path, results: Path) -> str:
    """An experiment is known by the way to it from the results, which is the same in every clone."""
    same_drive = report.resolve().drive == results.resolve().drive
    way = Path(os.path.relpath(report.resolve(), results.resolve())) if same_drive else report.resolve()
    return hashlib.sha256(os.fsencode(way.as_posix())).hexdigest()[:8]


def _sharers(agent: str, old: Scores, new: Scores, experiment: str) -> list[str]:
    """The other experiments that published this agent. It refuses unless the run repeats all their rows."""
    was, now = old.entries.get(agent), new.entries[agent]
    if not was or was.experiments == [experiment]:
        return []
    # Before release 0.3 no experiment was recorded: the same agent, suite and seed are taken for this one's.
    unknown = not was.experiments and (was.like, was.change) == (now.like, now.change)
    keys = ("agent", "suite", "seed", *([] if unknown else ["train_steps", "steps", "reward", "pass_rate"]))
    repeated = [[row[key] for key in keys] for row in new.rows]
    if lost := [row for row in old.rows if row["agent"] == agent and [row[k] for k in keys] not in repeated]:
        suites, seeds = (", ".join(dict.fromkeys(str(row[key]) for row in lost)) for key in ("suite", "seed"))
        raise UserError(
            f"this would delete another experiment's rows for {agent} (suites {suites}; seeds {seeds}). "
            "Nothing was changed: rename the agent, name another folder, or pass --replace"
        )
    return was.experiments


def _marked(part: Supplement, seeds: list[int]) -> Supplement:
    """A family's own part needs the training runs, which a published folder does not hold."""
    which = f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
    titles = [*part.sections, *["the claims"] * bool(part.claims)]
    notice = f"Some parts are of {which} alone.", f"They need the training runs: {'; '.join(titles)}."
    return replace(part, findings=[*part.findings, notice])


def _set_apart(scores: Scores, supplements: Supplements, arena: str) -> None:
    """Rows from another release's arena move to suites of their own, so that nothing ranks them together."""
    moved: dict[tuple[str, str], str] = {}
    for place, row in enumerate(scores.rows):
        agent, suite, own = row["agent"], row["suite"], scores.entries[row["agent"]].origin.arena
        if own != arena and row["green"] is not None and not suite.endswith(_APART.format(own)):
            moved[agent, suite] = name = suite + _APART.format(own)
            scores.rows[place], scores.suites[name] = {**row, "suite": name}, scores.suites[suite]
            if repeats := scores.repeats.get(suite, {}).pop(agent, None):
                scores.repeats.setdefault(name, {})[agent] = repeats
    for table in (scores.episodes, scores.visits):
        table[:] = [[agent, moved.get((agent, suite), suite), *rest] for agent, suite, *rest in table]
    scores.suites = {name: suite for name, suite in scores.suites.items() if scores.agents(name)}
    scores.digests = {name: digest for name, digest in scores.digests.items() if name in scores.suites}
    for part, ((agent, suite), name) in product(supplements.values(), moved.items()):
        if agent in part.agents and f"Suite {suite}" in part.sections:
            part.sections[f"Suite {name}"] = part.sections.pop(f"Suite {suite}")


def _without_paths(scores: Scores) -> None:
    """Of a path outside the project only the last name is kept, so that it tells nothing of the machine."""

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {cut(key): cut(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [cut(each) for each in value]
        return _FOLDERS.sub("…/", value) if isinstance(value, str) else value

    for name, entry in scores.entries.items():
        scores.entries[name] = entry.model_validate(cut(entry.model_dump()))
    for name, suite in scores.suites.items():
        scores.suites[name] = suite.model_validate(cut(suite.model_dump()))


def _read_back(folder: SharedFolder) -> tuple[Scores, Supplements]:
    """Without any file of the user's that lies beside one of our figures, under the same name."""
    (scores, supplements), written = record.load(folder.path), folder.written()
    for picture in record.pictures(supplements):
        for suffix in list(picture.files):
            if f"figures/{picture.name}.{suffix}" not in written:
                del picture.files[suffix]
    _without_paths(scores)
    return scores, supplements


def _refuse_to_lose_rows(results: Path, fresh: list[str]) -> None:
    if others := {row["agent"] for row in csv_rows(results / "scores.csv", record.WORDS)} - set(fresh):
        raise UserError(f"{results} has lost its {record.NAME}, which {min(others)} needs: restore it")


def _kept_curves(folder: SharedFolder, fresh: list[str]) -> Path | None:
    """The folder's running rewards, unless they show an agent as it was."""
    file = folder.path / _RUNNING
    if _RUNNING not in folder.written() or not file.exists():
        return None
    return file if set(fresh).isdisjoint(read_csv(file).get(1, ())) else None


def _write(
    folder: SharedFolder,
    scores: Scores,
    parts: Supplements,
    running: Path | None,
    *,
    for_papers: bool = False,
) -> None:
    """Small enough for git: the episodes are packed, and what `redraw` can add is left out."""
    marked: list[Row] = [
        {**row, "commit": scores.entries[row["agent"]].origin_of(row["seed"]).commit} for row in scores.rows
    ]
    scores = replace(scores, rows=marked)
    files = report_files(scores, parts) | {"scores.csv": scores.scores_csv("commit")}
    if not for_papers:
        only_copies = tuple(f"figures/{picture.name}." for picture in record.pictures(parts))
        files = {k: v for k, v in files.items() if k.startswith(only_copies) or not _FOR_PAPERS.fullmatch(k)}
    for name, text in scores.episode_files().items():
        files[f"{name}.gz"] = gzip.compress(text.encode(), mtime=0)
    if running:
        with storage.reading(running):
            files[_RUNNING] = running.read_bytes()
    with folder.replacing() as new:
        write_files(new, files)
        record.save(new, scores, parts)
