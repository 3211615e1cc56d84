"""What a name such as `dark` means, alike to Gymnasium, evaluation and training. Importing this is cheap."""

import os
import warnings
from pathlib import Path

GENERATED = ("generated", "memory", "span")  # after a colon, these may say which of their tasks
BUILT_IN = ("random", "dark", "maps", *GENERATED)


def is_generated(name: str) -> bool:
    return name.partition(":")[0] in GENERATED


def is_built_in(name: str) -> bool:
    return name in BUILT_IN or is_generated(name)


def resolve(arenas: str | os.PathLike[str]) -> str | Path:
    """A built-in suite's name as it is, and anything else as a path.

    The name means the same wherever a program is run, so a folder that shares it is written `./dark`.
    """
    if not isinstance(arenas, str) or not is_built_in(arenas):
        return Path(arenas).expanduser()
    if any(Path(arenas).rglob("*.y*ml")):
        warnings.warn(f"playing the built-in suite {arenas}; write ./{arenas} for the folder", stacklevel=1)
    return arenas


def as_text(arenas: str | os.PathLike[str]) -> str:
    """Text that `resolve` takes for the same thing."""
    text = os.fspath(arenas)
    return f"./{text}" if not isinstance(arenas, str) and is_built_in(text) else text


def one_spelling(arenas: str) -> str:
    """The same text for `rooms`, `rooms/`, `./rooms` and that folder's whole path."""
    if is_built_in(arenas):
        return arenas
    path = Path(os.path.abspath(Path(arenas).expanduser()))  # noqa: PTH100  (resolve would follow links)
    return as_text(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
