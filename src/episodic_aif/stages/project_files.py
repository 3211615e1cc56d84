"""The files of a project that a user's code could have read, unseen: in compiled code, or in another process.

That is all of them, but for the pipeline's own, those that are ignored, and the by-products of jobs.
"""

import json
import os
import sys
import threading
import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import psutil
from pathspec import GitIgnoreSpec

from episodic_aif import storage
from episodic_aif.stages.catalogue import STAGES

_BY_HAND = (".py", ".yaml", ".yml")
_CHECKPOINTS = (*STAGES, "tune", "compare", "signatures", "by-products", "*.lock")
REWRITTEN = GitIgnoreSpec.from_lines(["/mlruns", *(f"/checkpoints/{name}" for name in _CHECKPOINTS)])
# Patterns, as in a .gitignore.
_HIDDEN = (".*", "__pycache__", "*~")
_OURS = ("/outputs", "/studies", "/dvc_plots", "/mlruns", "/mlflow.db*", "/dvc.yaml", "/dvc.lock")
_LOGS = ("*.log", "*.out", "*.err", "*.tfevents.*", "logs/")
_NOTES = ("*.md", "*.ipynb", "*.tex", "*.pdf")
_IGNORED = (*_HIDDEN, *_OURS, *_LOGS, *_NOTES, "/params.yaml", "*.dvc")
_UNLISTED = GitIgnoreSpec.from_lines(_HIDDEN)
_UNLISTED_AT_TOP = GitIgnoreSpec.from_lines([*_HIDDEN, *_OURS, *_LOGS, "/checkpoints"])
# A folder with one of these is an environment or a published report.
_MARKERS = {"pyvenv.cfg", "conda-meta", "eaif-files.json"}
_BEAT_SECONDS = 1.0


class ProjectFiles:
    """The project as it stands. Names are paths from its folder."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.written = set(entries_in(_ledger(project)))
        for file in _transcripts():
            if file.is_relative_to(project):
                self.note_written(file.relative_to(project).as_posix())
        with storage.reading(own := project / ".dvcignore"):
            listed = own.read_text(encoding="utf-8-sig").splitlines() if own.exists() else []
            self._ignored = GitIgnoreSpec.from_lines([*_IGNORED, *listed])

    def note_written(self, name: str) -> None:
        if name not in self.written:
            self.written.add(name)
            append_entries(_ledger(self.project), [name])

    def ignores(self, name: str) -> bool:
        return name in self.written or self._ignored.match_file(name) or REWRITTEN.match_file(name)

    def listing(self, folder: str) -> list[str]:
        unlisted = _UNLISTED if Path(folder).parts else _UNLISTED_AT_TOP
        names = (entry.name for entry in (self.project / folder).iterdir())
        shown = ((Path(folder) / name).as_posix() for name in names if not unlisted.match_file(name))
        return sorted(set(shown) - self.written)

    def inputs(self, arenas: Collection[Path] | None) -> list[str]:
        """With `arenas`, the arena files in those places are left out, and so are modules."""
        spells = []
        for mark in _ledger(self.project).parent.glob("spell-*"):
            with suppress(FileNotFoundError):
                spells.append(_spell_of(mark))
        names = self.names(arenas)
        return [name for name in names if not self.changed_during(name, spells)]

    def changed_during(self, name: str, spells: Collection[range]) -> bool:
        """It is then taken for a job's by-product, unless it is of a kind that people edit meanwhile."""
        if name.lower().endswith(_BY_HAND) and self.written.isdisjoint(map(str, PurePosixPath(name).parents)):
            return False
        with suppress(OSError):
            return any((self.project / name).stat().st_mtime_ns in each for each in spells)
        return False

    def names(self, arenas: Collection[Path] | None) -> Iterator[str]:
        visited = set[str]()
        for folder, inner, files in os.walk(self.project, followlinks=True):
            here, real = Path(folder), os.path.realpath(folder)
            if real in visited or (here != self.project and _MARKERS.intersection(inner + files)):
                inner.clear()
                continue
            visited.add(real)
            prefix = "".join(f"{part}/" for part in here.relative_to(self.project).parts)
            inner[:] = sorted(each for each in inner if not self.ignores(f"{prefix}{each}/"))
            if arenas is not None:
                left_out = _BY_HAND if any(map(here.is_relative_to, arenas)) else (".py",)
                files = [
                    file
                    for file in files
                    if not file.lower().endswith(left_out) and here / file not in arenas
                ]
            yield from (
                prefix + file
                for file in sorted(files)
                if not self.ignores(prefix + file) and (here / file).is_file()
            )


@contextmanager
def spell(project: Path, arenas: Collection[Path]) -> Iterator[None]:
    """Note when a job runs. The end is the time of a file that is kept just ahead, which outlasts a kill."""
    mark = _ledger(project).with_name(f"spell-{uuid.uuid4().hex}")
    storage.make_folder(mark.parent)
    with storage.writing(mark):
        mark.touch()
        start = mark.stat().st_mtime_ns  # by the disk's clock
        mark = mark.rename(f"{mark}-{start}")
    over = threading.Event()

    def beat() -> None:
        with suppress(OSError):
            while not over.is_set():
                os.utime(mark, (time.time() + 2 * _BEAT_SECONDS,) * 2)
                over.wait(_BEAT_SECONDS)

    (heart := threading.Thread(target=beat, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        heart.join()
        with storage.writing(mark):
            mark.touch()
            files, during = ProjectFiles(project), [_spell_of(mark)]
            if made := [name for name in files.names(arenas) if files.changed_during(name, during)]:
                more = f" and {len(made) - 1} more" if made[1:] else ""
                print(f"Taken for a job's output, having changed as it ran: {made[0]}{more}", file=sys.stderr)
            else:
                mark.unlink()


def append_entries(log: Path, entries: Iterable[Any]) -> None:
    """At once, so that they outlast a kill, and a forked process can add its own."""
    storage.make_folder(log.parent)
    with storage.writing(log), log.open("a") as file:
        file.write("".join("\n" + json.dumps(entry) for entry in entries))


def entries_in(log: Path) -> Iterator[Any]:
    for line in log.read_bytes().splitlines() if log.exists() else []:
        with suppress(ValueError):  # torn by a kill
            yield json.loads(line)


def _ledger(project: Path) -> Path:
    return project / "checkpoints" / "by-products" / "written.jsonl"


def _spell_of(mark: Path) -> range:
    return range(int(mark.name.rpartition("-")[2]) + 1, mark.stat().st_mtime_ns + 1)


@cache
def _transcripts() -> list[Path]:
    """The files that the command's own output goes to, by `>` or through `tee`."""
    files = [file for file in psutil.Process().open_files() if file.fd in (1, 2)]
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            files += process.open_files() if process.info["name"] == "tee" else []
    return [Path(file.path) for file in files]
