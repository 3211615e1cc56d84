"""Arrays too large for memory, such as a suite's frames: they lie in temporary files, and move in blocks."""

import mmap
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from episodic_aif import storage

BLOCK_BYTES = 2**22


class Spool:
    """Rows go to a nameless file in `folder`, or else in the system's folder for temporary files."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder or Path(tempfile.gettempdir())
        with storage.writing(self._folder):
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115  (`array` closes it)
        self._count = 0

    def add(self, rows: np.ndarray) -> None:
        with storage.writing(self._folder):
            self._file.write(rows.tobytes())
        self._count, self._dtype, self._shape = self._count + len(rows), rows.dtype, rows.shape[1:]

    def array(self) -> np.memmap:
        """All that was added. The file lasts as long as the array does."""
        with storage.writing(self._folder), self._file:
            self._file.flush()
            return np.memmap(self._file, self._dtype, "r+", shape=(self._count, *self._shape))


def spooled(parts: Iterable[np.ndarray], folder: Path | None) -> np.memmap:
    spool = Spool(folder)
    for rows in parts:
        spool.add(rows)
    return spool.array()


def blocks(array: np.ndarray, order: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Its rows, a few at a time, and in `order` if that is given."""
    size = max(BLOCK_BYTES // max(array[:1].nbytes, 1), 1)
    for start in range(0, len(array), size):
        yield array[start : start + size] if order is None else array[order[start : start + size]]
        if isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            array.base.madvise(mmap.MADV_DONTNEED)  # or the pages that were read would count as ours


def add_to_archive(path: Path, name: str, array: np.ndarray) -> None:
    """As `np.savez_compressed` would have written it into that `.npz`."""
    header = np.lib.format.header_data_from_array_1_0(array)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(f"{name}.npy", "w", force_zip64=True) as member,
    ):
        np.lib.format.write_array_header_1_0(member, header)
        for rows in blocks(array):
            member.write(rows.tobytes())
