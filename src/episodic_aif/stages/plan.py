"""How DVC follows the fingerprints: `outputs/plan/STAGE.json` changes exactly when one of that stage's does.

The stage `plan` writes these files, and each later stage depends on its own. It holds a digest for each job,
and the present digest of each file that the user's code may have read when the stage last ran.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.stages import observed_inputs
from episodic_aif.stages.catalogue import PLAN, STAGES
from episodic_aif.stages.digests import digest_of, note_read, paths_read
from episodic_aif.stages.jobs import Jobs, all_jobs
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.pipeline_file import bring_up_to_date
from episodic_aif.yaml_source import read_mapping


def plans(params: Params, project: Path) -> dict[str, str]:
    """By stage: the text that its file should have."""
    texts = {}
    for stage, jobs in all_jobs(params, project).items():
        read = observed_inputs.current(_last_read(stage, jobs, project), project)
        texts[stage] = _text(jobs, read.items(), project)
        if any(job.code for job in jobs.values()):
            note_read(project)
    return texts


def write_plans(params: Params, project: Path) -> None:
    for stage, text in _review(params, project).items():
        _write(stage, text, project)


def note_done(stage: str, jobs: Jobs, done: Jobs, project: Path) -> bool:
    """DVC files a stage's outputs under its plan as it stands afterwards, so that has to say what was done.

    Returns whether it said otherwise.
    """
    read = {entry for job in done.values() for entry in job.read().items()}
    return _write(stage, _text(jobs, read, project), project)


def update_lock(project: Path, rewritten: bool) -> None:
    """The DVC that is running knows `plan` as it was, so a finished run would not count as up to date."""
    listed = _stages_in(project / "dvc.yaml").get(PLAN, {}).get("deps", [])
    locked = _stages_in(project / "dvc.lock").get(PLAN)
    if not locked or not (rewritten or set(listed) - {"params.yaml", *_hashes(locked, "deps")}):
        return
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    _review(load_params(project / "params.yaml"), project)
    # If it fails, `plan` merely runs once more. `dvc commit` would wait for the DVC that runs this.
    with suppress(DvcException, OSError), Repo(str(project)) as repository:
        stage = repository.stage.load_one(str(project / "dvc.yaml"), PLAN)
        stage.save_deps()
        wanted = plans(load_params(project / "params.yaml"), project)
        if all(_written(name, project) == text for name, text in wanted.items()):  # no edit meanwhile
            for output in stage.outs:
                output.save()
                output.commit(relink=False)
            stage.dump(update_pipeline=False)


def out_of_date(project: Path) -> list[str]:
    """The stages whose outputs are not those of the project as it stands. It does none of their work."""
    project = project.resolve()
    locked, stale = _stages_in(project / "dvc.lock"), list[str]()
    for stage, text in plans(load_params(project / "params.yaml"), project).items():
        inputs = STAGES[stage].inputs
        if locked:
            wanted = {
                f"outputs/{PLAN}/{stage}.json": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
            }
            for other in inputs:
                wanted[f"outputs/{other}"] = _hashes(locked.get(other), "outs").get(f"outputs/{other}", "")
            done = wanted.items() <= _hashes(locked.get(stage), "deps").items()
        else:
            done = _written(stage, project) == text
        if not done or set(inputs).intersection(stale):
            stale.append(stage)
    return stale


def _review(params: Params, project: Path) -> dict[str, str]:
    """The plans. The files that went into them become the dependencies of `plan`."""
    with paths_read() as read:
        texts = plans(params, project)
    if (project / "dvc.yaml").exists():
        bring_up_to_date(project / "dvc.yaml", params, read)
    return texts


def _text(jobs: Jobs, read: Iterable[tuple[str, str]], project: Path) -> str:
    def place(path: Path) -> str:
        """Another job's outputs may not exist yet. They are named, and DVC watches them itself."""
        made_here = path.is_relative_to(project / "outputs")
        return path.relative_to(project).as_posix() if made_here else digest_of(None, [path])

    digests = {
        place(folder): digest_of([job.description, [*map(place, job.earlier)]])
        for folder, job in jobs.items()
    }
    return json.dumps({"jobs": digests, "read": sorted(read)}, indent=1, sort_keys=True) + "\n"


def _last_read(stage: str, jobs: Jobs, project: Path) -> observed_inputs.Reads:
    """From the plan itself, which travels with `dvc push`. If it is lost, the stage runs and its jobs say."""
    with suppress(ValueError, KeyError, TypeError):
        if any(job.code for job in jobs.values()):
            return dict(json.loads(_written(stage, project))["read"])
    return {}


def _file(stage: str, project: Path) -> Path:
    return project / "outputs" / PLAN / f"{stage}.json"


def _written(stage: str, project: Path) -> str:
    file = _file(stage, project)
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _write(stage: str, text: str, project: Path) -> bool:
    if differs := _written(stage, project) != text:
        storage.write_text(_file(stage, project), text)
    return differs


def _stages_in(file: Path) -> dict[str, Any]:
    return (read_mapping(file)[0].get("stages") if file.exists() else None) or {}


def _hashes(locked: Mapping[str, Any] | None, kind: str) -> dict[str, str]:
    return {str(entry["path"]): str(entry.get("md5")) for entry in (locked or {}).get(kind, [])}
