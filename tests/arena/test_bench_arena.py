import importlib.util
import shutil
import sys
from pathlib import Path

import pytest

from episodic_aif.bench.arena import PEER, bench_arena
from episodic_aif.errors import UserError

needs_miniworld = pytest.mark.skipif(not importlib.util.find_spec("miniworld"), reason="Miniworld is absent")


def test_a_missing_peer_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "miniworld", None)
    with pytest.raises(UserError, match="needs Miniworld"):
        bench_arena(None)


@needs_miniworld
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="Xvfb"):
        bench_arena(None)


@pytest.mark.slow
@needs_miniworld
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is absent")
def test_every_row_is_measured():
    rows = bench_arena(Path(__file__).parent / "solvable")
    assert [row["peer_name"] for row in rows].count(PEER) == 3
    assert all(list(row) == ["name", "ours", "peer", "unit", "peer_name"] for row in rows)
    assert all(row["ours"] > 0 and row["peer"] > 0 for row in rows)
