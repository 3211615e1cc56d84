"""The record of what a user's code really read, kept as a compiler keeps a dependency file.

Python tells an audit hook of every file that is opened, modules included, and of every folder that is listed.
It does not tell of what compiled code or another program opens: `reads` in params.yaml names those.
"""

import importlib
import json
import os
import sys
import sysconfig
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir, contextmanager, suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.digests import INSTALLED, PACKAGE, digest_of, file_digest

Reads = dict[str, str]  # by path from the project, with a final slash for a folder's list of names: a digest

_ABSENT = "absent"
_WRITTEN = "written"  # what a job writes is none of its inputs
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_EVENTS = frozenset({"open", "import", "os.listdir", "os.scandir", "os.rename", "os.mkdir"})
_SYSTEM = ("/proc", "/sys", "/dev/fd", "/etc", "/usr", "/System", "/Library", "~/.cache", "~/.config")
_OURS = ("checkpoints", "mlruns", "mlflow.db", "studies", "dvc.", "dvc_plots", "outputs")  # in a project
_IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil")  # they list every folder of sys.path
_COMPILED = tuple(EXTENSION_SUFFIXES)

_open: list["_Record"] = []  # the innermost is last
_staying: set[Path] = set()  # the files of users' modules that could not be forgotten


def current(names: Iterable[str], project: Path) -> Reads:
    """What these hold at present."""
    return {name: _digest(name, project) for name in names}


def place(name: str, project: Path) -> Path:
    return Path(os.path.normpath(project / name))


def read_back(log: Path) -> Reads:
    """What was recorded, each as it was when first read."""
    lines = log.read_bytes().splitlines() if log.exists() else []
    entries = []
    for line in lines:
        with suppress(ValueError):  # torn by a kill, and so before the file was read
            entries.append(json.loads(line))
    written = {name for name, digest in entries if digest == _WRITTEN}
    written |= {f"{Path(name).parent.as_posix()}/" for name in written}
    return {name: digest for name, digest in reversed(entries) if name not in written}


@contextmanager
def recording(log: Path | None, project: Path, known: Collection[Path] = ()) -> Iterator[None]:
    """Work in the project's folder, and add what is read to `log`, if there is one.

    The `known` files count already.
    The user's modules are forgotten before and after, so that every job reads them for itself.
    """
    if log:
        _listen()
    modules, search_path = _open[0].modules if _open else set(sys.modules), sys.path.copy()
    record = _Record(log, project, known, modules)
    record.forget_modules()
    sys.path.insert(0, str(project))
    importlib.invalidate_caches()
    _open.append(record)
    try:
        pass_on(current((_name(file, project) for file in _staying), project))
        with chdir(project):
            yield
    finally:
        _open.pop()
        record.forget_modules()
        sys.path[:] = search_path


def pass_on(reads: Reads) -> None:
    """What one part of a job read counts for the whole."""
    for name, digest in reads.items():
        for record in _open[-1:]:
            record.add(name, digest)


class _Record:
    def __init__(self, log: Path | None, project: Path, known: Collection[Path], modules: set[str]) -> None:
        self.log, self.project, self.modules = log, project, modules
        self.known = {Path(os.path.normpath(path)) for path in known}
        self.strangers = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        self.busy = set[int]()  # threads that are in the hook, which opens files itself
        self.seen = set[tuple[Path, str]]()
        places = [*_SYSTEM, sys.prefix, sys.base_prefix, *sysconfig.get_paths().values()]
        roots = [Path(each).expanduser() for each in places]
        self.libraries = [PACKAGE, *(root for root in roots if not project.is_relative_to(root))]

    def hear(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        given, use = _use(event, arguments)
        if not isinstance(given, str | bytes | os.PathLike):  # a descriptor, or an import not yet found
            return
        path = Path(os.path.abspath(os.fsdecode(given)))  # noqa: PTH100  (a link may be pointed elsewhere)
        if path.suffix == ".pyc" and use == "read":
            self._refuse_bytecode(path)
        if (path, use) in self.seen or not self._counts(path) or self._asked_by_library(caller):
            return
        if use == "list" and caller.f_globals.get("__name__", "").startswith(_IMPORTERS):
            return
        # A file that is missing counts too, since the job would go otherwise if it were there.
        by_name = arguments[1:2] != (None,)  # `os.open` has no mode, and may mean a name in another folder
        missing = by_name and path.is_relative_to(self.project) and not os.path.lexists(path)
        if use == "read" and not missing and not os.path.isfile(path):  # noqa: PTH113  (long names)
            return
        self.seen.add((path, use))
        name = _name(path, self.project) + "/" * (use == "list")
        self.add(name, _WRITTEN if use == "write" else _digest(name, self.project))

    def add(self, name: str, digest: str) -> None:
        """At once, so that the record outlasts a kill, and holds what a forked process reads."""
        if self.log:
            with storage.writing(self.log), self.log.open("a") as file:
                file.write("\n" + json.dumps([name, digest]))

    def is_users(self, path: Path) -> bool:
        installed = INSTALLED.intersection(path.parts)
        return path.is_absolute() and not installed and not any(map(path.is_relative_to, self.libraries))

    def forget_modules(self) -> None:
        """A package with compiled parts may not bear a second import. It stays, and counts for later jobs."""
        files = {name: _place_of(sys.modules[name]) for name in set(sys.modules) - self.modules}
        users = {name: file for name, file in files.items() if self.is_users(Path(file))}
        compiled = {name.split(".")[0] for name, file in users.items() if file.endswith(_COMPILED)}
        for name, file in users.items():
            if name.split(".")[0] in compiled:
                _staying.add(Path(file))
            else:
                del sys.modules[name]

    def _counts(self, path: Path) -> bool:
        if not self.is_users(path) or "__pycache__" in path.parts or path in self.known:
            return False
        if not path.is_relative_to(self.project / "outputs"):
            return not any(path.is_relative_to(self.project / name) for name in ("checkpoints", "mlruns"))
        return self.known.isdisjoint(path.parents)

    def _refuse_bytecode(self, path: Path) -> None:
        """Python then reads the source. Bytecode would miss an edit of the same length within a second."""
        with suppress(ValueError):
            if self.is_users(Path(source_from_cache(path))):
                raise FileNotFoundError(path)

    def _asked_by_library(self, frame: FrameType | None) -> bool:
        """As it is being imported, when it reads its own settings and caches."""
        while frame and not self.is_users(Path(frame.f_code.co_filename)):
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return True
            frame = frame.f_back
        return False


def _use(event: str, arguments: tuple[Any, ...]) -> tuple[Any, str]:
    """The path in an audit event, and whether it is to "read", "write" or "list" it."""
    match event:
        case "open":
            return arguments[0], "write" if arguments[2] & _WRITING else "read"
        case "import":  # it names a file only for a compiled module
            return arguments[1], "read"
        case "os.rename":
            return arguments[1], "write"
        case "os.mkdir":
            return arguments[0], "write"
    return "." if arguments[0] is None else arguments[0], "list"


def _place_of(module: Any) -> str:
    """A package without `__init__.py` has only a folder."""
    attributes = getattr(module, "__dict__", {})
    with suppress(TypeError, KeyError):
        return str(attributes.get("__file__") or next(iter(attributes.get("__path__", ())), ""))
    return ""


def _name(path: Path, project: Path) -> str:
    return Path(os.path.relpath(path, project)).as_posix()


def _digest(name: str, project: Path) -> str:
    path = place(name, project)
    try:
        if not name.endswith("/"):
            return file_digest(path)
        names = {entry.name for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__"))}
    except (OSError, UserError):
        return _ABSENT
    return digest_of(sorted(each for each in names if path != project or not each.startswith(_OURS)))


@cache  # a hook cannot be taken out again
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not _open:
            return
        record, thread = _open[-1], threading.get_ident()
        if (
            not record.log or thread in record.busy or thread in record.strangers
        ):  # such as Dask's own threads
            return
        record.busy.add(thread)
        try:
            record.hear(event, arguments, sys._getframe(1))
        finally:
            record.busy.discard(thread)

    sys.addaudithook(hook)
