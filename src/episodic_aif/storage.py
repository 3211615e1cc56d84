"""Files that appear whole or not at all, carry a format version, and hold no code."""

import json
import os
import pickle
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif.errors import UserError

FORMAT = 1
_NO_CONTENT = ("_header", "allow_pickle")  # before 2.2, NumPy stored that keyword as one more array
_LOAD_FAILURES = (
    OSError,
    EOFError,
    ValueError,
    KeyError,
    RuntimeError,
    pickle.UnpicklingError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk or a refused write into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from error


def make_folder(path: Path) -> None:
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name with the same suffix; it becomes `path` if the block succeeds."""
    temporary = path.parent / f".partial-{uuid.uuid4().hex[:8]}{path.suffix}"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")  # the same bytes on Windows


def check_header(path: Path, header: Any, kind: str) -> None:
    if not isinstance(header, dict) or header.get("kind") != kind or type(header.get("format")) is not int:
        raise UserError(f"{path} does not hold a saved {kind}")
    if header["format"] > FORMAT:
        raise UserError(
            f"{path} has format version {header['format']}, and this episodic-aif reads up to "
            f"{FORMAT}: upgrade it"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the ways in which a stored file fails to load into a message that names it."""
    try:
        yield
    except UserError:
        raise
    except FileNotFoundError as error:
        raise UserError(f"{path} does not exist") from error
    except _LOAD_FAILURES as error:
        raise UserError(f"{path} is damaged or unreadable: {str(error).partition(chr(10))[0]}") from error


def save_json(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"kind": kind, "format": FORMAT, **content}, indent=1) + "\n")


def load_json(path: Path, kind: str) -> dict[str, Any]:
    with reading(path):
        content = json.loads(path.read_bytes())
    check_header(path, content, kind)
    return {key: value for key, value in content.items() if key not in ("kind", "format")}


def save_arrays(path: Path, kind: str, arrays: Mapping[str, Any], *, compress: bool = False) -> None:
    """Write named arrays as `.npz`, whose checksums reveal damage when it is read."""
    header = np.array(json.dumps({"kind": kind, "format": FORMAT}))
    save = np.savez_compressed if compress else np.savez
    with replacing(path) as temporary:
        save(temporary, allow_pickle=False, _header=header, **arrays)


def load_arrays(path: Path, kind: str) -> dict[str, np.ndarray]:
    with reading(path), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        check_header(path, json.loads(archive["_header"].item()), kind)
        return {name: archive[name] for name in archive.files if name not in _NO_CONTENT}
