"""Scoring an agent on a suite that is given by name or as arena files."""

import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from episodic_aif.agents.base import Agent
from episodic_aif.arena import suites
from episodic_aif.arena.embedded import check_supported
from episodic_aif.arena.files import arena_files, load_arena_file
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError
from episodic_aif.evaluation.play import play_steps, play_trials

STEPS = 100_000
MAP_TRIALS = 10
PLAYED_BY_STEPS = {"random": suites.random_arena, "dark": suites.dark_arena}
COMPETITION_CATEGORIES = (
    "food retrieval",
    "preferences",
    "static obstacles",
    "avoidance",
    "spatial reasoning",
    "generalisation",
    "internal modelling",
    "object permanence",
    "numerosity",
    "causal reasoning",
)


def evaluate(
    agent: Agent, suite: str, steps: int | None, trials: int | None, seed: int, player: Path | None
) -> dict[str, Any]:
    """The result that `eaif evaluate` prints."""
    started = time.perf_counter()
    result: dict[str, Any]
    if suite in PLAYED_BY_STEPS:
        if trials is not None:
            raise UserError(f"the {suite} suite is played by --steps, not by --trials")
        result = play_steps(agent, PLAYED_BY_STEPS[suite](), steps or STEPS, seed, player, suite).totals()
    else:
        if suite != "maps" and not Path(suite).exists():
            raise UserError(f"no suite {suite}: give random, maps, dark, or an arena file or folder")
        if steps is not None:
            raise UserError("maps and arena files are played by --trials, not by --steps")
        if suite == "maps":
            maps = suites.configuration_maps()
            played = play_trials(agent, maps, trials or MAP_TRIALS, seed, suites.MAP_STEPS, player, suite)
            groups = [name.partition("/")[0] for name in played.names]
        else:
            played = play_trials(
                agent, _read_tasks(Path(suite), player), trials or 1, seed, None, player, "files"
            )
            groups = [_category(name) for name in played.names]
        result = {**played.totals(), "pass_rate": played.passed.mean().item()}
        if categories := {name: rate for name, rate in played.pass_rates(groups).items() if name}:
            result["categories"] = categories
    return result | {"seconds": time.perf_counter() - started}


def _read_tasks(path: Path, player: Path | None) -> dict[str, ArenaConfig]:
    """Every arena of every file, all read before any is played. Merged arenas stay one task."""
    tasks = {}
    for file in arena_files(path):
        config = load_arena_file(file)
        if player is None:
            check_supported(config)
        start = 0
        for end, arena in enumerate(config.arenas, start=1):
            if not arena.merge_next or end == len(config.arenas):
                tasks[f"{file}#{start}"] = replace(config, arenas=config.arenas[start:end], randomize=False)
                start = end
    return tasks


def _category(task: str) -> str:
    """The competition names its files category-task-variant. Other files have no category."""
    match = re.fullmatch(r"(0?[1-9]|10)-\d+-\d+\.\w+#\d+", Path(task).name)
    return f"{int(match[1]):02} {COMPETITION_CATEGORIES[int(match[1]) - 1]}" if match else ""
