"""The arenas of a suite that is played by trials, each under the name that the episode table gives it."""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from episodic_aif.arena import suites
from episodic_aif.arena.competition import competition_task, rules_for
from episodic_aif.arena.embedded import check_supported
from episodic_aif.arena.files import arena_files, load_arena_file
from episodic_aif.arena.spec import ArenaConfig, episodes_of
from episodic_aif.arena.tasks import built_in
from episodic_aif.arena.tasks.memory.protocol import Visit
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import SuiteSettings
from episodic_aif.progress import progress_bar
from episodic_aif.suite_names import BUILT_IN, resolve

ENDLESS_STEPS = 1000  # where an arena with no time limit is cut


class Entry(NamedTuple):
    name: str
    category: str
    config: ArenaConfig
    max_steps: int  # 0: it runs to its own end
    visits: tuple[Visit, ...] = ()  # of a memory test


def read_battery(
    suite: SuiteSettings, *, embedded: bool, rounds: int = 0, paired: bool = True
) -> list[Entry]:
    """Every file is read before any is played, so that a mistake in the last one wastes no time.

    `rounds` and `paired` choose among a generated suite's tasks, as in `built_in.for_evaluation`.
    """
    found = resolve(str(suite.arenas))
    if isinstance(found, str) and suite.generated:
        tasks = built_in.for_evaluation(found, suite.trials, rounds=rounds, paired=paired)
        return [Entry(task.name, task.kind, task.config, 0, task.visits) for task in tasks]
    if isinstance(found, str):
        configs, cut = suites.fixed(found)
        return [Entry(config.source, _category(config.source), config, cut) for config in configs]
    files, entries = suite_files(suite), []
    with progress_bar("reading", len(files), "file") as bar:
        for file, name in files.items():
            config = load_arena_file(file, lenient=suite.lenient)
            if embedded:
                check_supported(config)
            episodes = episodes_of(config)
            for start, own in episodes.items():
                cut = 0 if all(arena.time_limit for arena in own.arenas) else ENDLESS_STEPS
                entries.append(
                    Entry(f"{name}#{start}" if len(episodes) > 1 else name, _category(name), own, cut)
                )
            bar.update()
    return entries


def with_its_rules(suite: SuiteSettings, player: Path | None) -> SuiteSettings:
    """They stay unset only in a folder that mixes the competition's files with others: each has its own."""
    if suite.built_in:
        return suite.model_copy(update={"rules": suite.rules or "current"})
    needed = {rules_for([file], suite.rules, player) for file in suite_files(suite)}
    return suite.model_copy(update={"rules": needed.pop()}) if len(needed) == 1 else suite


def suite_files(suite: SuiteSettings) -> dict[Path, str]:
    """Each with its path below the suite's folder. It keeps its extension only to tell a.yaml from a.yml."""
    path = Path(str(suite.arenas)).expanduser()
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a long name)
        raise UserError(f"no suite {suite.arenas}: give {', '.join(BUILT_IN)}, or an arena file or folder")
    files = arena_files(path, recursive=suite.recursive)
    if suite.tasks != "all":
        aside = {file for file in files if (task := competition_task(file)) and task.set_aside}
        files = [file for file in files if (file in aside) == (suite.tasks == "set-aside")]
        if not files:
            raise UserError(f"{path} holds none of the competition's {suite.tasks} tasks")
    below = {file: file.relative_to(path if path.is_dir() else path.parent) for file in files}
    stems = Counter(name.with_suffix("") for name in below.values())
    return {
        file: _as_text(name if stems[name.with_suffix("")] > 1 else name.with_suffix(""))
        for file, name in below.items()
    }


def _as_text(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _category(name: str) -> str:
    """Its sub-folder, or else what the competition's name for it says."""
    folder, task = name.rpartition("/")[0], competition_task(name)
    return folder or (f"{task.category:02} {task.category_name}" if task else "")
