"""The report of agents that were played outside the pipeline, for `eaif evaluate --out` and `eaif play`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from episodic_aif.evaluation.episodes import Episodes, save_steps
from episodic_aif.evaluation.published_results import check_published
from episodic_aif.evaluation.report.folder import SharedFolder
from episodic_aif.evaluation.report.origin import origin_of
from episodic_aif.evaluation.report.paths import gallery
from episodic_aif.evaluation.report.published import comparisons
from episodic_aif.evaluation.report.scores import Entry, Scores, file_name
from episodic_aif.evaluation.report.writing import report_files, write_files
from episodic_aif.evaluation.settings import SuiteSettings

MOST_PLANS = 300
_FILES = ("episodes.csv", "visits.csv", "steps.npz", "scores.csv", "report.html")


class Run(NamedTuple):
    agent: str
    seed: int
    episodes: Episodes


def check(folder: Path, suite: SuiteSettings) -> None:
    """Find what would go wrong before the agent plays, and not after."""
    check_published(suite)
    shared = SharedFolder(folder, "eaif evaluate")
    with shared.opened():
        refuse_clashes(shared, str(suite.arenas))


def write(folder: Path, agent: str, seed: int, episodes: Episodes) -> None:
    shared = SharedFolder(folder, "eaif evaluate")
    with shared.opened():
        replace_files(shared, [Run(agent, seed, episodes)])


def refuse_clashes(shared: SharedFolder, suite: str) -> None:
    tables = [
        *shared.path.glob(f"tables/*_{file_name(suite, [suite])}.*"),
        *shared.path.glob("tables/origin.*"),
    ]
    shared.refuse_clashes(
        [*_FILES, *(f"tables/{file.name}" for file in tables if file.suffix in (".csv", ".tex"))]
    )


def replace_files(shared: SharedFolder, runs: Sequence[Run]) -> None:
    """The folder must be open."""
    player = {} if len(runs[0].episodes.objects) else {"arena.player": "Unity"}  # which gives no plans
    entry = Entry(origin=origin_of(Path.cwd()), settings=player)
    scores, galleries = Scores(entries={run.agent: entry for run in runs}), []
    for agent, seed, episodes in runs:
        suite = str(episodes.suite.arenas)
        scores.add(agent, suite, seed, episodes, episodes.train_steps)
        title = f"{agent} on {suite}, seed {seed}" if len(runs) > 1 else ""
        galleries.append(gallery(title, episodes, max(2, MOST_PLANS // len(runs))))
    files = report_files(scores, comparisons(scores), galleries=galleries) | scores.episode_files()
    with shared.replacing() as new:
        save_steps(new, [run.episodes for run in runs])
        write_files(new, {name: files[name] for name in files if name.startswith((*_FILES, "tables/"))})
