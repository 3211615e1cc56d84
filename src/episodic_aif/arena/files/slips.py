"""Slips: mistakes that a Unity player passes over in silence, so that published batteries hold them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from episodic_aif.yaml_source import mistake

_MOST_WARNINGS = 10  # for one file; a generator repeats its slip in every arena

# The file being read, and its slips so far: None if they are refused.
_file: ContextVar[tuple[Path | str, dict[str, int] | None]] = ContextVar("file")


class ArenaFileWarning(UserWarning):
    """A file has a slip, and was read as the player reads it."""


@contextmanager
def reading(path: Path | str, lenient: bool) -> Iterator[None]:
    """Within this, a slip raises a UserError. If `lenient`, each kind gives a warning at the end."""
    lines: dict[str, int] = {}
    token = _file.set((path, lines if lenient else None))
    try:
        yield
    finally:
        _file.reset(token)
    for message, line in lines.items():
        warnings.warn(f"{path}, line {line}: {message}", ArenaFileWarning, stacklevel=4)


def note(line: int, cause: str, outcome: str) -> None:
    """`outcome` completes the sentence "the player ..."."""
    path, lines = _file.get()
    if lines is None:
        raise mistake(path, line, f"{cause}. --lenient {outcome}, as the player does")
    if len(lines) < _MOST_WARNINGS:
        lines.setdefault(f"{cause}. Lenient reading {outcome}, as the player does", line)


def note_repeat(line: int, cause: str) -> None:
    note(line, cause, "keeps the last alone")
