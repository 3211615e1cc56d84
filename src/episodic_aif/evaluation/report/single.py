"""The report of one agent on one suite, for `eaif evaluate --out`."""

from pathlib import Path

from episodic_aif import storage
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.origin import origin_of
from episodic_aif.evaluation.report.paths import gallery
from episodic_aif.evaluation.report.published import comparisons, read_published
from episodic_aif.evaluation.report.scores import Entry, Scores
from episodic_aif.evaluation.report.writing import report_files, write_files
from episodic_aif.evaluation.settings import SuiteSettings

MOST_PLANS = 300


def check(folder: Path, suite: SuiteSettings) -> None:
    """Find what would go wrong before the agent plays, and not after."""
    if suite.published:
        read_published(suite)
    with storage.replacing(probe := folder / ".writable") as temporary:
        temporary.touch()
    probe.unlink()


def write(folder: Path, agent: str, seed: int, episodes: Episodes) -> None:
    episodes.save_steps(folder)
    scores, suite = Scores(entries={agent: Entry(origin=origin_of(Path.cwd()))}), str(episodes.suite.arenas)
    scores.add(agent, suite, seed, episodes, episodes.train_steps)
    write_files(folder, {"episodes.csv": scores.episodes_csv()})
    files = report_files(scores, comparisons(scores), galleries=[gallery("", episodes, MOST_PLANS)])
    wanted = {
        name: files[name] for name in files if name.startswith(("report.html", "scores.csv", "tables/"))
    }
    write_files(folder, wanted)
