"""An agent's `settings`, shared out between the user's `train` and `make`.

Only running their module can tell what they take. The answer is kept, so later commands import no torch.
"""

import difflib
import inspect
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from episodic_aif import storage
from episodic_aif.agents.own.keywords import MAKE, TRAIN, checked, is_count, plain_default, settings_of
from episodic_aif.errors import UserError
from episodic_aif.stages import observed_inputs
from episodic_aif.stages.catalogue import TRAIN_OWN
from episodic_aif.stages.digests import digest_of, users_code
from episodic_aif.stages.locks import exclusive
from episodic_aif.user_code import resolve

_ROLES = {TRAIN_OWN: TRAIN, "evaluate": MAKE}
_KIND = "division of settings"


class Division(NamedTuple):
    values: dict[str, Any]  # the settings, with their defaults
    names: dict[str, list[str]]  # by stage: those that its function takes
    counts: list[str]  # those that are whole numbers


def divide(functions: Mapping[str, str], settings: Mapping[str, Any], project: Path) -> Division:
    """`functions` are by stage."""
    project = project.resolve()
    key = digest_of(
        [functions, [users_code(name, project) for name in functions.values()], settings, Division._fields]
    )
    folder = project / "checkpoints" / "signatures" / key
    log, answer = folder / "read.jsonl", folder / "settings.json"
    with exclusive(folder / "lock"):
        if not answer.exists() or observed_inputs.changed(observed_inputs.read_back(log), project):
            answer.unlink(missing_ok=True)
            log.unlink(missing_ok=True)
            with observed_inputs.recording(log, project, unseen=False), redirect_stdout(sys.stderr):
                content = _inspect(functions, settings)._asdict()
            storage.save_json(answer, _KIND, content)
        return Division(**storage.load_json(answer, _KIND))


def _inspect(functions: Mapping[str, str], settings: Mapping[str, Any]) -> Division:
    counts = list[str]()
    values, names, missing, disputed = dict[str, Any](), dict[str, list[str]](), list[str](), set[str]()
    for stage, name in functions.items():
        function = resolve(name)
        if stage == TRAIN_OWN and not inspect.signature(function).parameters:
            raise UserError(f"{name} must take the job as its first argument")
        parameters = settings_of(function, _ROLES[stage])
        names[stage] = list(parameters)
        counts += [key for key, parameter in parameters.items() if is_count(function, parameter)]
        for key, parameter in parameters.items():
            if key in settings:
                values[key] = checked(function, parameter, settings[key])
            elif parameter.default is inspect.Parameter.empty:
                missing.append(f"settings: {name} needs a value for {key}")
            elif (default := plain_default(parameter)) and values.setdefault(key, *default) == default[0]:
                continue
            else:  # the two differ, or it cannot be written down: each keeps its own
                disputed.add(key)
    known = list(dict.fromkeys(key for each in names.values() for key in each))
    if unknown := [key for key in settings if key not in known]:
        near = difflib.get_close_matches(unknown[0], known, 1)
        hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(known) or 'none'}"
        if unknown[0] in MAKE:
            hint = "the experiment supplies it"
        raise UserError(f"settings.{unknown[0]}: no setting of {' or '.join(functions.values())}; {hint}")
    if missing:
        raise UserError(missing[0])
    return Division({key: value for key, value in values.items() if key not in disputed}, names, counts)
