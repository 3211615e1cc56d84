"""`eaif evaluate follower` on a battery of 20,000 arena files, beside one of 2,000."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.errors import UserError

SMALL, LARGE = 2000, 20_000
FILES_PER_FOLDER = 50
TIME_LIMITS = (20, 50, 100)  # mixed, so that most arenas of a batch finish long before the last

_ITEM = """    - !Item
      name: {}
      positions:
      - !Vector3 {{x: {:.2f}, y: 0, z: {:.2f}}}
      rotations: [{}]
      sizes:
      - !Vector3 {{x: {}, y: {}, z: {}}}
"""


class _Cost(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float  # at the peak


def bench_battery() -> list[dict[str, Any]]:
    """Each is the whole command, with its start-up and reading."""
    _score(1)  # so that neither pays for compiling
    small, large = _score(SMALL), _score(LARGE)
    beside = {"name": f"battery: {LARGE:,} files", "peer_name": f"{SMALL:,} files"}
    return [
        beside | {"ours": large.seconds, "peer": small.seconds, "unit": "CPU s"},
        beside | {"ours": large.megabytes, "peer": small.megabytes, "unit": "MB"},
    ]


def _score(files: int) -> _Cost:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as root:
        for index in range(files):
            group = index // FILES_PER_FOLDER
            folder = Path(root, f"set-{group // 20}", f"group-{group}")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{index}.yaml").write_text(_arena(rng))
        command = [
            sys.executable,
            "-m",
            "episodic_aif",
            "evaluate",
            "follower",
            "--suite",
            root,
            "--recursive",
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise UserError(f"`eaif evaluate` failed on {files:,} files")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return _Cost(usage.ru_utime + usage.ru_stime, peak / 1e6)


def _arena(rng: np.random.Generator) -> str:
    """The agent, a row of three walls, and food behind them."""
    items: list[tuple] = [("Agent", rng.uniform(2, 38), 3, 0, 1, 1, 1)]
    items += [("Wall", x + rng.uniform(-3, 3), rng.uniform(12, 24), 0, 5, 3, 1) for x in (7, 20, 33)]
    items += [("GoodGoal", rng.uniform(3, 37), rng.uniform(29, 37), 0, 2, 2, 2)]
    head = f"!ArenaConfig\narenas:\n  0: !Arena\n    timeLimit: {rng.choice(TIME_LIMITS)}\n    items:\n"
    return head + "".join(_ITEM.format(*item) for item in items)
