"""What a job is known to read before it runs: code, and settings with the content of the files they name."""

from pathlib import Path
from typing import Any

from episodic_aif.agents.families import FAMILIES
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import STAGES, TRAIN_OWN, TRAINING
from episodic_aif.stages.digests import arenas_digest, code_digest, digest_of, users_code
from episodic_aif.stages.experiment import Entrant, entrants
from episodic_aif.stages.params import Params, is_within
from episodic_aif.suite_names import is_built_in
from episodic_aif.user_code import code_in

_FOR_THE_REPORT = {"report", "published", "published_agents", "published_source", "published_labels"}


def our_code(stage: str, agent: Entrant | None, params: Params, project: Path) -> str:
    """Of the functions that a job begins in, and all of ours that they import."""
    found: list[str | None] = [STAGES[stage].function]
    if stage == "evaluate" and agent and agent.family:
        found += [FAMILIES[agent.family].load, agent.recipe.assemble]
    if stage == "report":
        found += [FAMILIES[each.family].report for each in entrants(params, project) if each.family]
    functions = list(dict.fromkeys(filter(None, found)))
    return digest_of([functions, code_digest(functions)])


def named_code(stage: str, agent: Entrant) -> dict[str, str]:
    """The user's code that one of an agent's jobs runs, by the key in params.yaml that names it."""
    stages = (*agent.stages, stage) if stage == "evaluate" else (stage,)
    sections = set().union(*map(agent.sections, stages))
    named = {key: name for key, name in code_in(agent.params).items() if is_within(key, sections)}
    environments = agent.params.within([key for each in stages for key in STAGES[each].environments])
    named |= {key: identifier for key, identifier in environments.items() if identifier}
    if stage == "evaluate" or (agent.start_from and STAGES[stage].continues):
        named |= {f"code.{index}": name for index, name in enumerate(agent.code)}
    if stage == "evaluate" and agent.own:
        named["like"] = agent.like
        named |= {"arena.gymnasium_id": agent.task.gymnasium_id} if agent.task else {}
    if stage == TRAIN_OWN and agent.train:
        named["train"] = agent.train
    return named


def training(stage: str, agent: Entrant, project: Path) -> dict[str, Any]:
    settings = agent.params.within(agent.sections(stage))
    for key in TRAINING[stage].arenas:
        recursive = settings.get(f"{key.rpartition('.')[0]}.recursive", False)
        settings[key] = _arenas(key, settings[key], project, recursive, named=False)
    return settings | _users(stage, agent, project)


def playing(agent: Entrant, project: Path) -> dict[str, Any]:
    settings = agent.params.within(agent.sections("evaluate") - {"evaluate"})
    source = digest_of(agent.reassembled, [agent.saved]) if agent.saved else "" if agent.own else agent.like
    return settings | {"agent": source} | _users("evaluate", agent, project)


def suite(agent: Entrant, name: str, project: Path) -> dict[str, Any]:
    played = agent.suites[name]
    settings = played.model_dump(mode="json", exclude=_FOR_THE_REPORT)
    if played.goal:
        if not (goal := project / Path(played.goal).expanduser()).exists():
            raise UserError(f"suites.{name}.goal: {played.goal} does not exist")
        settings["goal"] = digest_of(None, [goal])
    if agent.task:
        task = None if agent.own else training(agent.stages[-1], agent, project)  # theirs is in `playing`
        return settings | {"name": name, "task": task}
    arenas = _arenas(f"suites.{name}", str(played.arenas), project, played.recursive, named=True)
    return settings | {"arenas": arenas}


def reporting(params: Params, project: Path) -> dict[str, Any]:
    published = [project / suite.published for suite in params.suites.values() if suite.published]
    if missing := [file for file in published if not file.is_file()]:
        raise UserError(f"suites: there is no file {missing[0]}")
    listed = params.model_dump(mode="json", include={"agents", "suites"})
    in_order = {name: list(entries.items()) for name, entries in listed.items()}
    return in_order | {"published": digest_of(None, published)}


def _users(stage: str, agent: Entrant, project: Path) -> dict[str, Any]:
    """The modules that params.yaml names, and the files under `reads`. The rest is observed as it runs."""
    found: dict[str, Any] = {}
    for key, name in named_code(stage, agent).items():
        try:
            found[key] = users_code(name, project) if ":" in name else name
        except UserError as error:
            raise UserError(f"agents.{agent.name}: {error} ({key} is {name})") from None
    if found or stage == "evaluate":
        found["reads"] = digest_of(None, (project / Path(path).expanduser() for path in agent.reads))
    return found


def _arenas(key: str, arenas: str, project: Path, recursive: bool, named: bool) -> str:
    if is_built_in(arenas):
        return arenas
    try:
        return arenas_digest(project / Path(arenas).expanduser(), recursive, named)
    except UserError as error:
        raise UserError(f"{key}: {error}") from None
