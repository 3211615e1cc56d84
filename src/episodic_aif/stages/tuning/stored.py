"""A study's file in `studies/`, and carrying on one that release 0.1 stored."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages import observed_inputs
from episodic_aif.stages.params import Params
from episodic_aif.stages.tuning.search import Search, Trial


def open_study(search: Search) -> tuple[Search, list[Trial]]:
    """The search as its stored study has it, and the trials so far."""
    cause = "The settings or the code have"
    while _file(search).exists():
        trials = _load(_file(search))
        # A new file is seldom an input. Trials only nominate, and the final's jobs do count it.
        records = (observed_inputs.existing(trial.read) for trial in trials)
        changes = (observed_inputs.changed(record, search.project) for record in records)
        if not (edited := next(filter(None, changes), [])):
            return search, trials
        cause = f"{edited[0]} has"
        search = replace(search, edition=search.edition + 1)
    _take_over_first_release(search)
    if _file(search).exists():
        return search, _load(_file(search))
    if _others(search):
        print(f"{cause} changed, so this is a new study.", file=sys.stderr)
    return search, []


def save_study(search: Search, trials: Sequence[Trial]) -> None:
    content = {"fingerprint": search.fingerprint, "edition": search.edition, "settings": search.constants}
    storage.save_json(_file(search), "study", content | {"trials": [asdict(trial) for trial in trials]})


def _file(search: Search) -> Path:
    return search.project / "studies" / f"{search.name}.json"


def _others(search: Search) -> list[Path]:
    return sorted((search.project / "studies").glob("[!.]*.json"), key=lambda path: -path.stat().st_mtime)


def _load(file: Path) -> list[Trial]:
    with storage.reading(file):
        try:
            return [Trial(**trial) for trial in storage.load_json(file, "study")["trials"]]
        except TypeError as error:
            raise ValueError(error) from error


def _take_over_first_release(search: Search) -> None:
    """One with these settings goes on under the new name. Trials only nominate: the final is held anew."""
    agent = search.agent({})
    if search.edition > 1 or agent.start_from or agent.saved or agent.own:
        return
    on_random = (
        agent.suite_names == ("random",) and agent.params.suites["random"] == Params().suites["random"]
    )
    now, defaults = search.constants, Params().within(search.constants)
    for old in _others(search):
        with suppress(UserError):  # a damaged file may be any study's
            content = storage.load_json(old, "study")
            then = defaults | content.get("settings", {})
            differing = {key for key in now if then.get(key) != now[key]}
            differing |= {key for key in then if key.startswith("tune.") and key not in now}
            # The very first studies, which have no fingerprint, were all on the random suite.
            fits = "fingerprint" in content or on_random or agent.task
            if "edition" not in content and fits and not differing:
                save_study(search, _load(old))
                old.unlink()
                return
