"""Slips: mistakes that a Unity player passes over in silence, so that published batteries hold them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from episodic_aif.yaml_source import mistake

_MOST_WARNINGS = 10  # for one file; a generator repeats its slip in every arena

# The file being read, whether leniently, and the line of each of its warnings so far.
_file: ContextVar[tuple[Path | str, bool, dict[str, int]]] = ContextVar("file")


class ArenaFileWarning(UserWarning):
    """A file has a slip, and was read as the player reads it."""


@contextmanager
def reading(path: Path | str, lenient: bool) -> Iterator[None]:
    """Within this, a slip raises a UserError. If `lenient`, each kind gives a warning at the end."""
    lines: dict[str, int] = {}
    token = _file.set((path, lenient, lines))
    try:
        yield
    finally:
        _file.reset(token)
    for message, line in lines.items():
        warnings.warn(f"{path}, line {line}: {message}", ArenaFileWarning, stacklevel=4)


def note(line: int, cause: str, outcome: str) -> None:
    """`outcome` completes the sentence "the player ..."."""
    path, lenient, _ = _file.get()
    if not lenient:
        raise mistake(path, line, f"{cause}. --lenient {outcome}, as the player does")
    warn(line, f"{cause}. Lenient reading {outcome}, as the player does")


def warn(line: int, message: str) -> None:
    """Of what is read alike whether leniently or not."""
    *_, lines = _file.get()
    if len(lines) < _MOST_WARNINGS:
        lines.setdefault(message, line)


def note_repeat(line: int, cause: str) -> None:
    note(line, cause, "keeps the last alone")
