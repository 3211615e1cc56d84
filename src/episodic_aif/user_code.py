"""A user's function or class, named as FILE.py:NAME or module:NAME.

Naming one runs their code. What that code raises is left as it is, so that the traceback shows their line.
"""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import AfterValidator

from episodic_aif import user_modules
from episodic_aif.errors import UserError
from episodic_aif.settings import Settings


def names_code(name: str) -> bool:
    source, _, attribute = name.rpartition(":")
    looks_so = source.endswith(".py") or all(part.isidentifier() for part in source.split("."))
    return looks_so and attribute.isidentifier()


def checked_name(name: str | None) -> str | None:
    if name is not None and not names_code(name):
        raise ValueError(f"give FILE.py:NAME or module:NAME, not {name!r}")
    return name


_NAMES_CODE = AfterValidator(checked_name)
CodeName = Annotated[str | None, _NAMES_CODE]  # a setting that puts a user's code in the place of ours


def code_in(settings: Settings) -> dict[str, str]:
    """The code that these settings name, by dotted key."""
    found: dict[str, str] = {}
    for key, field in type(settings).model_fields.items():
        value = getattr(settings, key)
        if isinstance(value, Settings):
            found |= {f"{key}.{inner}": name for inner, name in code_in(value).items()}
        elif value and _NAMES_CODE in field.metadata:
            found[key] = value
    return found


def named_again(saved: str | None, code: Collection[str], folder: Path) -> str | None:
    """The caller's own name for the code that a saved agent needs, so that no file decides what runs.

    The two are matched by NAME, since the file may have moved.
    """
    if saved is None or saved in code:
        return saved
    for name in code:
        if name.rpartition(":")[2] == saved.rpartition(":")[2]:
            return name
    raise UserError(
        f"the agent in {folder} needs the code {saved!r}, which runs only if you name it again: "
        "with --code, with code= in Python, or with `code:` in params.yaml"
    )


def resolve(name: str) -> Callable[..., Any]:
    source, _, attribute = name.rpartition(":")
    module = _run_file(Path(source).expanduser()) if source.endswith(".py") else _import(source)
    found = getattr(module, attribute, None)
    if not callable(found):
        raise UserError(f"{source} defines no function or class {attribute}")
    return found


def check_call(function: Callable[..., Any], wanted: str, *arguments: Any, **keywords: Any) -> None:
    """Asked beforehand, since a TypeError from the call itself might be one inside their code."""
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError as error:
        raise UserError(f"{wanted}: {error}") from None


def _import(name: str) -> ModuleType:
    _search_first(Path.cwd())  # as `python -m` would
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # an import inside their module
        raise UserError(f"no module {name}, here or installed") from None


def _run_file(file: Path) -> ModuleType:
    """Each load runs it anew, under a name that hides no other module."""
    if not os.path.isfile(file):  # noqa: PTH113  (Path.is_file raises on a long name)
        raise UserError(f"no file {file}")
    file = file.resolve()
    _search_first(file.parent)  # as `python FILE.py` would
    stem = file.stem.replace(".", "_")
    module = ModuleType(f"{user_modules.__name__}.{stem}")  # the same anywhere, since their pickles hold it
    sys.modules[module.__name__] = module
    sys.modules[f"_user_code_{stem}"] = module  # its name in pickles that release 0.2 stored
    module.__file__ = str(file)
    # From the text, since cached bytecode misses an edit of the same length within a second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _search_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(each for each in sys.path if each != str(folder))]
    importlib.invalidate_caches()
