"""The record of what a user's code read, kept as a compiler keeps a dependency file.

Python tells an audit hook of every file that it opens, modules included, and of every folder that it lists.
It does not tell of what compiled code or another process reads, so the project's other files count as well.
Modules and the arenas that params.yaml names are left to the hook, unless the job starts a process.
"""

import importlib
import multiprocessing
import os
import sys
import sysconfig
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import is_built_in
from episodic_aif.stages.catalogue import TRAINING
from episodic_aif.stages.digests import INSTALLED, PACKAGE, digest_of, file_digest
from episodic_aif.stages.params import flatten, load_params
from episodic_aif.stages.project_files import (
    REWRITTEN,
    ProjectFiles,
    append_entries,
    entries_in,
    spell,
)

# A digest, by the path from the project of a file that was opened, or by one of the keys below.
Reads = dict[str, str]
_LISTED = "/"  # after a folder: the names in it
_UNSEEN = "?"  # before a file that may have been read
_ARENAS = "!"  # before a file or folder whose arena files are read only in Python's sight
_NEW = "?/"  # its value names a file that has appeared since
_NEW_TO_A_PROCESS = "?//"  # the same, counting modules and arena files

_ABSENT = "absent"
_WRITTEN = "written"  # what a job writes is none of its inputs
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_STARTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec", "_winapi.CreateProcess"}
_EVENTS = frozenset({"open", "import", "os.listdir", "os.scandir", "os.rename", "os.mkdir", *_STARTS})
_SYSTEM = ("/proc", "/sys", "/dev/fd", "/etc", "/usr", "/System", "/Library", "~/.cache", "~/.config")
_IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil")  # they list every folder of sys.path
_COMPILED = tuple(EXTENSION_SUFFIXES)

_open: list["_Record"] = []  # the innermost is last
_busy: set[int] = set()  # threads whose reading is the record's own
_staying: set[Path] = set()  # the files of users' modules that could not be forgotten


@contextmanager
def _unheard() -> Iterator[None]:
    """For the pipeline's own look at the project, in the midst of a job."""
    thread = threading.get_ident()
    outermost = thread not in _busy
    _busy.add(thread)
    try:
        yield
    finally:
        if outermost:
            _busy.discard(thread)


@_unheard()
def current(then: Reads, project: Path) -> Reads:
    """What the entries of a record hold at present."""
    if not then:
        return {}
    files = ProjectFiles(project)

    def now(key: str) -> str:
        if key in (_NEW, _NEW_TO_A_PROCESS):
            arenas = [place(each[1:], project) for each in then if each.startswith(_ARENAS)]
            names = files.inputs(None if key == _NEW_TO_A_PROCESS else arenas + _named_arenas(project))
            return next((name for name in names if _UNSEEN + name not in then), "")
        if key.startswith(_ARENAS) or (key.startswith(_UNSEEN) and files.ignores(key[1:])):
            return then[key]
        return _digest(key.removeprefix(_UNSEEN), files)

    return {key: now(key) for key in then}


def changed(then: Reads, project: Path) -> list[str]:
    """The files and folders that are no longer as the record has them."""
    differing = {key: now for key, now in current(then, project).items() if now != then[key]}
    return [
        now if key in (_NEW, _NEW_TO_A_PROCESS) else key.removeprefix(_UNSEEN)
        for key, now in differing.items()
    ]


def opened(reads: Reads) -> Reads:
    """The files that are known to have been read."""
    return {
        key: x for key, x in reads.items() if not key.startswith((_UNSEEN, _ARENAS)) and key[-1] != _LISTED
    }


def existing(reads: Reads) -> Reads:
    """A record that does not mind new files."""
    return {key: digest for key, digest in reads.items() if key not in (_NEW, _NEW_TO_A_PROCESS)}


def place(name: str, project: Path) -> Path:
    return Path(os.path.normpath(project / name))


def read_back(log: Path) -> Reads:
    """What was recorded, each as it was when first read."""
    entries = list(entries_in(log))
    written = {name + end for name, digest in entries if digest == _WRITTEN for end in ("", _LISTED)}
    return {name: digest for name, digest in reversed(entries) if name not in written}


@contextmanager
def recording(
    log: Path | None, project: Path, known: Collection[Path] = (), unseen: bool = True
) -> Iterator[None]:
    """Work in the project's folder, and add what is read to `log`, if there is one.

    The `known` files count already. Without `unseen`, only what Python tells of is recorded.
    The user's modules are forgotten before and after, so that every job reads them for itself.
    """
    modules, search_path = _open[0].modules if _open else set(sys.modules), sys.path.copy()
    record = _Record(log, project, known, modules)
    record.forget_modules()
    with ExitStack() as stack:
        if log:
            _listen()
            with _unheard():
                record.begin(unseen)
            if unseen and not _open:
                stack.enter_context(spell(project, record.arenas))
        sys.path.insert(0, str(project))
        importlib.invalidate_caches()
        _open.append(record)
        try:
            with chdir(project):
                yield
        finally:
            _open.pop()
            record.forget_modules()
            sys.path[:] = search_path


def pass_on(reads: Reads) -> None:
    """What one part of a job read counts for the whole."""
    for record in _open[-1:]:
        record.add(reads)


class _Record:
    def __init__(self, log: Path | None, project: Path, known: Collection[Path], modules: set[str]) -> None:
        self.log, self.project, self.modules = log, project, modules
        self.known = {Path(os.path.normpath(path)) for path in known}
        self.strangers = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        self.seen = set[tuple[Path, str]]()
        self.arenas: list[Path] = []
        self.awaits_process = False
        places = [*_SYSTEM, sys.prefix, sys.base_prefix, *sysconfig.get_paths().values()]
        roots = [Path(each).expanduser() for each in places]
        self.libraries = [PACKAGE, *(root for root in roots if not project.is_relative_to(root))]

    def begin(self, unseen: bool) -> None:
        self.files = ProjectFiles(self.project)
        self.add(
            {name: _digest(name, self.files) for name in (_name(file, self.project) for file in _staying)}
        )
        if unseen:
            self.arenas = [path for path in _named_arenas(self.project) if path.is_relative_to(self.project)]
            self.add({_ARENAS + _name(path, self.project): "" for path in self.arenas})
            self._add_unseen(_NEW, self.arenas)
            self.awaits_process = True
            if multiprocessing.active_children():  # a pool may outlive the job that started it
                self._add_unseen(_NEW_TO_A_PROCESS, None)

    def _add_unseen(self, key: str, arenas: list[Path] | None) -> None:
        self.add(
            {_UNSEEN + name: _digest(name, self.files) for name in self.files.inputs(arenas)} | {key: ""}
        )

    def hear(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        if event in _STARTS or (event == "open" and isinstance(arguments[0], int) and _spawns(caller)):
            if self.awaits_process and not self._asked_by_library(caller):
                self.awaits_process = False
                self._add_unseen(_NEW_TO_A_PROCESS, None)
            return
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
        if event == "os.mkdir" and os.path.lexists(path):
            return
        self.seen.add((path, use))
        name = _name(path, self.project) + _LISTED * (use == "list")
        if use == "write":
            self.files.note_written(name)
        self.add({name: _WRITTEN if use == "write" else _digest(name, self.files)})

    def add(self, reads: Reads) -> None:
        if self.log and reads:
            with _unheard():
                append_entries(self.log, reads.items())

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
            return not REWRITTEN.match_file(_name(path, self.project))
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
    try:
        name = Path(os.path.relpath(path, project)).as_posix()
    except ValueError:  # on another of Windows's drives
        return Path(path).as_posix()
    return f"./{name}" if name.startswith((_UNSEEN, _ARENAS)) else name


def _digest(name: str, files: ProjectFiles) -> str:
    try:
        if name.endswith(_LISTED):
            return digest_of(files.listing(name))
        return file_digest(place(name, files.project))
    except (OSError, UserError):
        return _ABSENT


def _named_arenas(project: Path) -> list[Path]:
    """The files and folders that params.yaml gives the suites and the built-in agents."""
    try:
        params = load_params(project / "params.yaml")
    except UserError:  # it may be edited while a stage runs
        return []
    keys = [key for stage in TRAINING.values() for key in stage.arenas]
    settings = [params.within(keys), *(flatten(entry.change) for entry in params.agents.values())]
    names = [each[key] for each in settings for key in keys if key in each]
    names += [suite.named(name).arenas for name, suite in params.suites.items()]
    return [place(name, project) for name in map(str, names) if not is_built_in(name)]


def _spawns(frame: FrameType | None) -> bool:
    """multiprocessing and joblib start a process with no event, but their `popen_` modules open its pipe."""
    callers = (frame, frame and frame.f_back)
    return any(".popen_" in each.f_globals.get("__name__", "") for each in callers if each)


@cache  # a hook cannot be taken out again
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not _open:
            return
        record, thread = _open[-1], threading.get_ident()
        if record.log and thread not in _busy and thread not in record.strangers:  # such as Dask's own
            caller = sys._getframe(1)
            with _unheard():
                record.hear(event, arguments, caller)

    sys.addaudithook(hook)
