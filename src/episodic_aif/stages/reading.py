"""What a job reads: its code, and its settings with the content of the files that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from episodic_aif.agents.families import FAMILIES
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import BUILT_IN
from episodic_aif.stages.catalogue import STAGES, TRAINING
from episodic_aif.stages.experiment import Entrant, entrants
from episodic_aif.stages.params import Params
from episodic_aif.stages.sources import NAMED, arenas_digest, code_digest, digest_of, files_named, users_code

if TYPE_CHECKING:
    from episodic_aif.stages.jobs import Job


def functions(job: "Job") -> list[str]:
    """Where the code that it runs begins."""
    found: list[str | None] = [STAGES[job.stage].function]
    if job.stage == "evaluate" and job.agent and job.agent.family:
        found += [FAMILIES[job.agent.family].load, job.agent.recipe.assemble]
    if job.stage == "report":
        found += [
            FAMILIES[agent.family].report for agent in entrants(job.params, job.project) if agent.family
        ]
    return list(dict.fromkeys(filter(None, found)))


def code(job: "Job") -> str:
    return digest_of([functions(job), code_digest(functions(job))])


def content(job: "Job") -> dict[str, Any]:
    if job.stage in TRAINING:
        return _training(job.stage, job.params, job.project)
    if job.stage == "report":
        published = [job.project / suite.published for suite in job.params.suites.values() if suite.published]
        if missing := [file for file in published if not file.is_file()]:
            raise UserError(f"suites: there is no file {missing[0]}")
        listed = job.params.model_dump(mode="json", include={"agents", "suites"})
        in_order = {name: list(entries.items()) for name, entries in listed.items()}
        return job.settings() | in_order | {"published": digest_of(None, published)}
    if not job.agent:
        return job.settings()
    if job.suite:
        return _agent(job.agent, job.project) | _suite(job.agent, job.suite, job.project)
    # The names are written into its outputs. Each suite is kept apart, so a new name replays none.
    names = {"name": job.agent.name, "like": job.agent.like, "change": job.agent.change, **job.settings()}
    suites = [[name, _suite(job.agent, name, job.project)] for name in job.agent.suites]
    return names | _agent(job.agent, job.project) | {"suites": suites}


def _training(name: str, params: Params, project: Path) -> dict[str, Any]:
    stage, settings = TRAINING[name], params.within(TRAINING[name].sections)
    for key in stage.arenas:
        recursive = settings.get(f"{key.rpartition('.')[0]}.recursive", False)
        settings[key] = _arenas(key, settings[key], project, recursive, named=False)
    for key in stage.environments:
        if identifier := settings[key]:
            module, section = identifier.rpartition(":")[0], key.rpartition(".")[0]
            options = [x for other, x in settings.items() if other.startswith(section) and isinstance(x, str)]
            named = digest_of(None, files_named(options, [project]))
            settings[key] = [identifier, module and _users_code(key, module, project), {NAMED: named}]
    return settings


def _agent(agent: Entrant, project: Path) -> dict[str, Any]:
    settings = agent.params.within(agent.sections("evaluate") - {"evaluate"})
    module, _, function = agent.like.rpartition(":")
    if agent.own:
        source: Any = [_users_code(f"agents.{agent.name}", module, project), function]
    elif agent.saved:
        source = digest_of(agent.reassembled, [agent.saved])
    else:
        source = agent.like
    files = (project / Path(path).expanduser() for path in agent.reads)
    return settings | {"agent": source, "reads": digest_of(None, files)}


def _suite(agent: Entrant, name: str, project: Path) -> dict[str, Any]:
    suite = agent.suites[name]
    settings = suite.model_dump(mode="json", exclude={"report", "published"})
    if agent.task:
        return settings | {"name": name, "task": _training(agent.stages[-1], agent.params, project)}
    arenas = _arenas(f"suites.{name}", str(suite.arenas), project, suite.recursive, named=True)
    return settings | {"arenas": arenas}


def _arenas(key: str, arenas: str, project: Path, recursive: bool, named: bool) -> str:
    if arenas in BUILT_IN:
        return arenas
    try:
        return arenas_digest(project / Path(arenas).expanduser(), recursive, named)
    except UserError as error:
        raise UserError(f"{key}: {error}") from None


def _users_code(key: str, module: str, project: Path) -> dict[str, str]:
    try:
        return users_code(module, project)
    except UserError as error:
        raise UserError(f"{key}: {error}") from None
