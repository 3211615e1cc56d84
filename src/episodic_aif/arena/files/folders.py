"""Finding the arena files in a folder, and playing them as one sequence."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from episodic_aif.arena.files.reading import load_arena_file
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError


def arena_files(path: Path | str, *, recursive: bool = False) -> list[Path]:
    """The file itself, or the arena files in a folder (and, if `recursive`, below it), sorted by path."""
    path = Path(path)
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        if files := list(_files_in(path, recursive)):
            return files
        further_down = not recursive and any(_files_in(path, recursive=True))
    except OSError as error:
        raise UserError(f"cannot read {error.filename or path}: {error.strerror or error}") from error
    hint = ", but its sub-folders do: add --recursive (`recursive: true` in params.yaml, or =True in Python)"
    raise UserError(f"the folder {path} holds no .yaml or .yml file{hint if further_down else ''}")


def load_arenas(path: Path | str, *, recursive: bool = False, lenient: bool = False) -> ArenaConfig:
    """A file, or a folder's files one after another. It is shuffled only if every file asks for that."""
    configs = [load_arena_file(file, lenient=lenient) for file in arena_files(path, recursive=recursive)]
    if len(configs) == 1:
        return configs[0]
    arenas = tuple(replace(arena, source=config.source) for config in configs for arena in config.arenas)
    return ArenaConfig(arenas, all(config.randomize for config in configs), str(path))


def _files_in(folder: Path, recursive: bool, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    above = (*above, folder.resolve())
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = folder / entry.name
        # Hidden files are editors' locks and the `._name` companions that macOS leaves in archives.
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            if path.suffix.lower() in (".yaml", ".yml"):
                yield path
        elif recursive and path.resolve() not in above:  # a link may lead back up
            yield from _files_in(path, recursive, above)
