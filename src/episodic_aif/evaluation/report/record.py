"""run.json: what a report needs besides its three tables. With it, a report's folder can be read back."""

import gzip
from collections.abc import Mapping, Sequence
from pathlib import Path

from episodic_aif import storage
from episodic_aif.evaluation.episodes import COLUMNS
from episodic_aif.evaluation.report.content import Picture, Supplement
from episodic_aif.evaluation.report.formats import csv_rows
from episodic_aif.evaluation.report.scores import Entry, Scores
from episodic_aif.evaluation.settings import ReportSettings, SuiteSettings
from episodic_aif.settings import Settings

NAME, KIND = "run.json", "report's record"
PACKED_EPISODES = "episodes.csv.gz"
_WORDS = ("agent", "suite", "arena", "category", "commit")


class _Record(Settings):
    report: ReportSettings
    agents: dict[str, Entry]
    suites: dict[str, SuiteSettings]
    repeats: dict[str, dict[str, str]]
    supplements: dict[str, Supplement]


def save(folder: Path, scores: Scores, supplements: Mapping[str, Supplement]) -> None:
    record = _Record(
        report=scores.settings,
        agents=scores.entries,
        suites=scores.suites,
        repeats=scores.repeats,
        supplements=dict(supplements),
    )
    storage.save_json(folder / NAME, KIND, record.model_dump(mode="json"))
    if verdicts := {key: claim for each in supplements.values() for key, claim in each.verdicts.items()}:
        content = scores.bootstrap._asdict() | {"claims": verdicts}
        storage.save_json(folder / "claims.json", "set of verdicts", content)
    else:
        (folder / "claims.json").unlink(missing_ok=True)


def load(folder: Path) -> tuple[Scores, dict[str, Supplement]]:
    with storage.reading(folder / NAME):
        record = _Record.model_validate(storage.load_json(folder / NAME, KIND))
    packed = folder / PACKED_EPISODES
    episodes: list[Sequence] = [
        [row[name] for name in COLUMNS]
        for row in _rows(packed if packed.exists() else folder / "episodes.csv")
    ]
    tables = _rows(folder / "scores.csv"), episodes, _rows(folder / "curves.csv")
    for supplement in record.supplements.values():
        for item in (item for items in supplement.sections.values() for item in items):
            if isinstance(item, Picture):
                for file in (folder / "figures").glob(f"{item.name}.*"):
                    item.files[file.suffix[1:]] = file.read_bytes()
    return Scores(record.report, record.agents, record.suites, *tables, record.repeats), record.supplements


def _rows(path: Path) -> list:
    with storage.reading(path):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return csv_rows(content.decode("utf-8-sig"), _WORDS)
