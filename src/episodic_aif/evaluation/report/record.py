"""run.json: what a report needs besides its three tables. With it, a report's folder can be read back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from episodic_aif import storage
from episodic_aif.evaluation.episodes import COLUMNS, VISIT_COLUMNS
from episodic_aif.evaluation.report.content import DECIMALS, Picture, Supplement
from episodic_aif.evaluation.report.formats import csv_rows
from episodic_aif.evaluation.report.scores import Entry, Scores
from episodic_aif.evaluation.settings import ReportSettings, SuiteSettings
from episodic_aif.settings import Settings
from episodic_aif.suite_names import is_built_in

NAME, KIND = "run.json", "report's record"
PACKED_EPISODES, PACKED_VISITS = "episodes.csv.gz", "visits.csv.gz"
WORDS = ("agent", "suite", "arena", "category", "role", "commit")
_BOOTSTRAPPED = "These verdicts rest on an earlier release's intervals, which were too narrow: run it again."


class _Record(Settings):
    report: ReportSettings
    agents: dict[str, Entry]
    suites: dict[str, SuiteSettings]
    repeats: dict[str, dict[str, str]]
    supplements: dict[str, Supplement]
    digests: dict[str, str] | None = None  # None in release 0.1
    visits: bool = False  # whether there is a table of them


def save(folder: Path, scores: Scores, supplements: Mapping[str, Supplement]) -> None:
    record = _Record(
        report=scores.settings,
        agents=scores.entries,
        suites=scores.suites,
        repeats=scores.repeats,
        supplements=dict(supplements),
        digests=scores.digests,
        visits=bool(scores.visits),
    )
    storage.save_json(folder / NAME, KIND, record.model_dump(mode="json"))
    if verdicts := {key: claim for each in supplements.values() for key, claim in each.verdicts.items()}:
        content = scores.intervals._asdict() | {"claims": verdicts}
        storage.save_json(folder / "claims.json", "set of verdicts", content)


def load(folder: Path) -> tuple[Scores, dict[str, Supplement]]:
    with storage.reading(folder / NAME):
        stored = storage.load_json(folder / NAME, KIND)
        for name in stored.get("digests") or ():  # release 0.2 published the folder tests/dark as `dark`
            if is_built_in(stored["suites"][name]["arenas"]):
                stored["suites"][name]["arenas"] = f"./{stored['suites'][name]['arenas']}"
        record = _Record.model_validate(stored)
    episodes, visits = (_packed_or_not(folder / name) for name in (PACKED_EPISODES, PACKED_VISITS))
    scores = Scores(
        record.report,
        record.agents,
        record.suites,
        [*csv_rows(folder / "scores.csv", WORDS)],
        _rows(episodes, COLUMNS),
        [*csv_rows(folder / "curves.csv", WORDS)],
        record.repeats,
        record.digests or {},
        _rows(visits, VISIT_COLUMNS) if record.visits else [],
    )
    if "resamples" in stored["report"]:  # as it was before release 0.3
        _migrate(scores, record.supplements, first_release=record.digests is None)
    for picture in pictures(record.supplements):
        for file in (folder / "figures").glob(f"{picture.name}.*"):
            picture.files[file.suffix[1:]] = file.read_bytes()
    return scores, record.supplements


def _packed_or_not(packed: Path) -> Path:
    return packed if packed.exists() else packed.with_suffix("")


def _rows(table: Path, columns: Sequence[str]) -> list[Sequence]:
    with storage.reading(table):
        return [[row[name] for name in columns] for row in csv_rows(table, WORDS)]


def pictures(supplements: Mapping[str, Supplement]) -> list[Picture]:
    items = (item for each in supplements.values() for items in each.sections.values() for item in items)
    return [item for item in items if isinstance(item, Picture)]


def _migrate(scores: Scores, supplements: dict[str, Supplement], *, first_release: bool) -> None:
    for place, row in enumerate(scores.rows):  # 0.1 kept four decimals, which still tell how many passed
        if first_release and row.get("pass_rate") and row.get("episodes"):
            exact = round(row["pass_rate"] * row["episodes"]) / row["episodes"]
            if round(exact, 4) == row["pass_rate"]:
                scores.rows[place] = {**row, "pass_rate": round(exact, DECIMALS)}
    for agent, entry in scores.entries.items():
        oldest = first_release or entry.counts_finished_arenas
        origin = entry.origin.model_copy(update={"arena": "0.1" if oldest else "0.2"})
        scores.entries[agent] = entry.model_copy(update={"origin": origin, "counts_finished_arenas": oldest})
    for name, each in supplements.items():
        supplements[name] = replace(each, caveat=f"{_BOOTSTRAPPED} {each.caveat}")
