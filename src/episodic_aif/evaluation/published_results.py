"""Reading a file of other agents' results: a row for each arena, and a column for each agent."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from episodic_aif.csv_files import Row, read_saved_table
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import SuiteSettings

_NO_AGENT = re.compile(r"arena|pass[ _-]?mark", re.IGNORECASE)
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}")
_WORDS = {"true": 1.0, "yes": 1.0, "pass": 1.0, "false": 0.0, "no": 0.0, "fail": 0.0}


class Published(NamedTuple):
    rates: dict[str, dict[str, float]]  # by agent, and by arena as episodes.csv names it
    remarks: list[str]  # on what was left out


def check_published(suite: SuiteSettings) -> None:
    """Find a fault in the suite's file of results, if it has one, before anything is played."""
    if suite.published:
        from episodic_aif.evaluation.battery import read_battery  # late, as it imports the engine

        read_published(suite, [entry.name for entry in read_battery(suite, embedded=False)])


def read_published(suite: SuiteSettings, arenas: Collection[str]) -> Published:
    """The results in those arenas. Whatever is left out is also said in a warning."""
    path = Path(str(suite.published)).expanduser()
    rows = read_saved_table(path, "arena")
    matched, strangers = _match(path, rows, arenas)
    if not matched:
        theirs = f"It has {_some(strangers)}" if strangers else "It has no rows"
        raise UserError(f"{path} names none of the suite's arenas. {theirs}, and the suite {_some(arenas)}")
    remarks = []
    if strangers:
        remarks.append(
            f"{len(strangers):,} of the {len(rows):,} rows of {path.name} name no arena that was played, "
            f"and are left out: {_some(strangers)}."
        )

    columns = [name for name in rows[0].cells if not _NO_AGENT.fullmatch(name)]
    if unknown := [
        name for name in (*(suite.published_agents or ()), *suite.published_labels) if name not in columns
    ]:
        raise UserError(f"{path} has no column {unknown[0]}: it has {_some(columns, 20)}")
    agents = suite.published_agents or [name for name in columns if _holds_results(name, matched.values())]
    rates = {agent: _rates(path, agent, matched) for agent in agents}
    if not (rates := {agent: own for agent, own in rates.items() if own}):
        raise UserError(f"{path} has no column of results from 0 to 1 in the suite's arenas")
    if others := [name for name in suite.published_agents or columns if name not in rates]:
        remarks.append(f"Columns of {path.name} without results from 0 to 1 are left out: {_some(others)}.")
    for remark in remarks:
        warnings.warn(remark, stacklevel=1)
    return Published(rates, remarks)


def _match(path: Path, rows: Sequence[Row], arenas: Collection[str]) -> tuple[dict[str, Row], list[str]]:
    """The rows by arena, and the names in the others."""
    alike = defaultdict(list)
    for arena in arenas:
        alike[_plain(arena)].append(arena)
    matched, strangers = dict[str, Row](), []
    for row in rows:
        name = row.cells["arena"]
        found = alike.get(_plain(name), [])
        found = [name] if name in found else found
        if not found:
            strangers.append(name or f"line {row.line}")
        elif len(found) > 1:
            raise UserError(f"{path}, line {row.line}: {name} could be {' or '.join(found)}")
        elif (first := matched.setdefault(found[0], row)) is not row:
            raise UserError(f"{path} lists {found[0]} twice, in lines {first.line} and {row.line}")
    return matched, strangers


def _plain(arena: str) -> str:
    """Whatever its capitals, slashes and extension, and however its accents are encoded."""
    name = unicodedata.normalize("NFC", arena.casefold()).replace("\\", "/").removeprefix("./")
    return re.sub(r"\.ya?ml(?=#\d+$|$)", "", name)


def _holds_results(column: str, rows: Collection[Row]) -> bool:
    """Most cells decide, so that a slip in one is pointed out and does not hide the column."""
    cells = [cell for row in rows if (cell := row.cells[column]).lower() not in _MISSING]
    return 2 * sum(_rate(cell) is not None for cell in cells) >= len(cells)


def _rates(path: Path, column: str, rows: dict[str, Row]) -> dict[str, float]:
    rates = {}
    for arena, row in rows.items():
        if (cell := row.cells[column]).lower() in _MISSING:
            continue
        if (rate := _rate(cell)) is None:
            raise UserError(
                f"{path}, line {row.line}: {column} has {cell} for {arena}, and a result runs from 0 to 1. "
                "Correct it or, if that column is no agent's, remove it"
            )
        rates[arena] = rate
    return rates


def _rate(cell: str) -> float | None:
    """No result reaches a thousand, so a comma within a cell is a decimal mark."""
    if cell.lower() in _WORDS:
        return _WORDS[cell.lower()]
    try:
        rate = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None
    return rate if 0 <= rate <= 1 else None


def _some(names: Collection[str], most: int = 3) -> str:
    shown = [name[:60] for name in list(names)[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")
