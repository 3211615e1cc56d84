"""Whatever is wrong with the cache on disk, a compiled function still runs."""

import errno

import numba
import pytest
from numba.core import caching

from episodic_aif.arena.engine.compiling import cached


def double(number):
    return 2 * number


def loaded_from_disk():
    function = cached(double)
    assert function(21) == 42
    return bool(function.stats.cache_hits)


def fail(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_torn_cache_is_made_anew(cache, ending, kept):
    assert [loaded_from_disk(), loaded_from_disk()] == [False, True]
    (file,) = cache.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [loaded_from_disk(), loaded_from_disk()] == [False, True]


def test_a_full_disk_leaves_no_index_that_points_at_older_code(cache, monkeypatch):
    loaded_from_disk()
    next(cache.rglob("*.nbi")).unlink()
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", fail)
    assert [loaded_from_disk(), loaded_from_disk()] == [False, False]


def test_no_folder_need_be_writable(monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", fail)  # root could write anywhere
    assert [loaded_from_disk(), loaded_from_disk()] == [False, False]
