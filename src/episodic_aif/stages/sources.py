"""Digests of what a job reads: code, arena files and other files. Paths, comments and layout do not count."""

import ast
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from episodic_aif import storage
from episodic_aif.agents.families import FAMILIES, SHIPPED, find_saved
from episodic_aif.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
NAMED = "named files"
_DATA = {".css", ".csv", ".html", ".jinja", ".js", ".json", ".npz", ".svg", ".tex", ".yaml"}
# They hand a job its settings and keep its outputs, but shape none of them.
_PLUMBING = re.compile(r"episodic_aif\.(stages\.|agents\.families$)")
_YAML_COMMENT = re.compile(rb"(?m)^([^'\"\n]*?)(?:(?<!\S)#.*)?$")
_listeners: list[set[Path]] = []


class _Module(NamedTuple):
    digest: str
    imports: tuple[str, ...]  # `from a import b` gives a.b; a relative one keeps its dots
    texts: tuple[str, ...]  # its short strings, which may name files


@contextmanager
def paths_read() -> Iterator[set[Path]]:
    """Gathers the files and folders, other than the package's own, that are digested meanwhile."""
    _listeners.append(found := set[Path]())
    try:
        yield found
    finally:
        _listeners.pop()


def _note(path: Path) -> None:
    for found in _listeners:
        if not str(path).startswith(f"{PACKAGE}{os.sep}"):
            found.add(path)


def digest_of(values: Any, paths: Iterable[Path] = ()) -> str:
    """Of JSON values, and of the content of files and folders."""
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for file in _files_in(paths):
        with storage.reading(file), file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def arenas_digest(path: Path, recursive: bool, named: bool) -> str:
    """With `named`, the names of the files count too, as they do in a table of episodes."""
    from episodic_aif.arena.files import arena_files

    contents = []
    _note(path)
    for file in arena_files(path, recursive=recursive):
        _note(file if file == path else file.parent)
        name = file.relative_to(path.parent if file == path else path).as_posix() if named else ""
        with storage.reading(file):
            status = file.stat()
            contents.append((name, _arena_digest(file, (status.st_ino, status.st_size, status.st_ctime_ns))))
    return digest_of(contents)


@lru_cache(maxsize=100_000)  # a battery has thousands of files, and every agent and seed asks for them
def _arena_digest(file: Path, _version: tuple[int, ...]) -> str:
    lines = _YAML_COMMENT.sub(rb"\1", file.read_bytes().replace(b"\r", b"\n")).splitlines()
    return hashlib.sha256(b"\n".join(line.rstrip() for line in lines if line.strip())).hexdigest()


def code_digest(functions: Iterable[str]) -> str:
    """Of the modules of these "module:function" names, all of ours that they import, and their data."""
    modules = package_modules(functions)
    return digest_of(sorted(_parse(file).digest for file in modules), _data_beside(modules))


def package_modules(functions: Iterable[str]) -> list[Path]:
    found = (_find(function.partition(":")[0], [PACKAGE.parent]) for function in functions)
    return _closure([file for file in found if file], [], {PACKAGE.name: PACKAGE.parent})


def users_code(module: str, project: Path) -> dict[str, str]:
    """Digests of a user's module with those beside it that it imports, and of the files that they name."""
    folders, packages = [project], {PACKAGE.name: PACKAGE.parent}
    if module.endswith(".py"):
        start = [project / Path(module).expanduser()]
        folders.insert(0, start[0].parent)
    else:
        top = module.partition(".")[0]
        if not _find(module, folders) and top.isidentifier() and (spec := find_spec(top)) and spec.origin:
            packages[top] = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
        start = list(_with_parents(module, [*folders, *packages.values()]))
    if not start or not start[-1].is_file():
        raise UserError(f"there is no {module} beside params.yaml, and no such module is installed")
    modules = _closure(start, folders, packages)
    local = [
        file for file in modules if not any(file.is_relative_to(at / top) for top, at in packages.items())
    ]
    named = [path for file in local for path in files_named(_parse(file).texts, {file.parent, project})]
    if PACKAGE / "agents" / "store.py" in modules:  # it may load an agent of any family
        modules += package_modules(family.load for family in FAMILIES.values())
        named += SHIPPED.values()
    code = digest_of(sorted({_parse(file).digest for file in modules}))
    return {"code": code, NAMED: digest_of(sorted({digest_of(None, [path]) for path in named}))}


def files_named(texts: Iterable[str], folders: Iterable[Path]) -> Iterator[Path]:
    """The files and saved agents that these strings name. Stable-Baselines3 adds `.zip` to a name."""
    for path in (folder / f"{text}{end}" for folder in folders for text in texts for end in ("", ".zip")):
        if path.suffix != ".log" and (os.path.isfile(path) or find_saved(path)):  # noqa: PTH113  (long names)
            yield path


def steady(content: Any) -> Any:
    """What must not change during a run. A file that a user's code names may be one that it writes."""
    if isinstance(content, dict):
        return {key: steady(value) for key, value in content.items() if key != NAMED}
    return list(map(steady, content)) if isinstance(content, list | tuple) else content


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist: run the stages before this one, with `eaif run`")
        _note(path)
        found = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
        yield from (file for file in found if file.is_file() and file.parent.name != "__pycache__")


def _data_beside(modules: Sequence[Path]) -> Iterator[Path]:
    """Templates and tables, also in sub-folders that are neither packages nor agents that ship."""
    for folder in sorted({file.parent for file in modules}):
        for path in sorted(folder.glob("[!._]*")):
            if not (path / "__init__.py").exists() and path not in SHIPPED.values():
                yield from (file for file in _files_in([path]) if file.suffix in _DATA)


def _closure(start: Sequence[Path], folders: Sequence[Path], packages: dict[str, Path]) -> list[Path]:
    """Imports are followed into `folders`, and into the `packages`, each in the folder given for it."""
    found, waiting = set(start), list(start)
    while waiting:
        file = waiting.pop()
        for name in _parse(file).imports:
            if dots := len(name) - len(name.lstrip(".")):
                imported: Iterable[Path] = _with_parents(
                    name[dots:], [file.parents[min(dots, len(file.parents)) - 1]]
                )
            elif (top := name.partition(".")[0]) == PACKAGE.name:
                imported = _ours(name, PACKAGE)
            else:
                imported = _with_parents(name, [packages[top]] if top in packages else folders)
            waiting += (new := set(imported) - found)
            found |= new
    return sorted(found)


@cache  # every job asks for the same thousand names
def _ours(name: str, package: Path) -> tuple[Path, ...]:
    """The module that holds the name. The packages above it only register things."""
    for module in (name, name.rpartition(".")[0]):
        if file := _find(module, [package.parent]):
            return () if _PLUMBING.match(module) else (file,)
    return ()


def _with_parents(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    parts = name.split(".")
    for end in range(1, len(parts) + 1):
        if file := _find(".".join(parts[:end]), folders):
            yield file


def _find(module: str, folders: Sequence[Path]) -> Path | None:
    stem = module.replace(".", "/")
    places = (folder / f"{stem}{end}" for folder in folders for end in ("/__init__.py", ".py"))
    return next(filter(os.path.isfile, places), None) if stem.strip("/") else None


def _parse(file: Path) -> _Module:
    _note(file)
    with storage.reading(file):
        source = file.read_bytes()
    try:
        return _parse_source(source)
    except SyntaxError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}") from None


@lru_cache(maxsize=2000)
def _parse_source(source: bytes) -> _Module:
    imports: list[str] = []
    texts: list[str] = []

    def plain(node: Any) -> Any:
        """The tree without docstrings. Empty fields are left out, since each Python has different ones."""
        if isinstance(node, list):
            return [plain(each) for each in node if not _has_no_effect(each)]
        if not isinstance(node, ast.AST):
            if isinstance(node, str) and node.strip("./") and len(node) < 256 and node.isprintable():
                texts.append(node)
            return node
        if isinstance(node, ast.Import):
            imports.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            imports.extend(base + alias.name for alias in node.names)
        fields = (
            (name, value if isinstance(value, str) and not isinstance(node, ast.Constant) else plain(value))
            for name, value in ast.iter_fields(node)
        )
        return type(node).__name__, [(name, value) for name, value in fields if value not in (None, [])]

    digest = hashlib.sha256(ascii(plain(ast.parse(source))).encode()).hexdigest()
    return _Module(digest, tuple(imports), tuple(dict.fromkeys(texts)))


def _has_no_effect(node: Any) -> bool:
    if isinstance(node, ast.If):
        return isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING" and not node.orelse
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
