"""Locks that the operating system gives back when their holder dies, so that none goes stale."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from episodic_aif import storage


@contextmanager
def exclusive(path: Path, rival: str | None = None) -> Iterator[None]:
    """Wait for the lock; if there is a `rival` to name, say so."""
    storage.make_folder(path.parent)
    lock = FileLock(path)
    with storage.writing(path):
        try:
            lock.acquire(blocking=rival is None)
        except Timeout:
            print(f"Waiting for {rival} to end.", file=sys.stderr)
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
