"""The agents that params.yaml lists, each with its own settings, stages and suites worked out."""

import difflib
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from episodic_aif.agents.families import FAMILIES, RECIPES, find_saved
from episodic_aif.agents.family import Family, Recipe
from episodic_aif.agents.own import is_own
from episodic_aif.agents.own.agent import is_trained
from episodic_aif.agents.store import BASELINES
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import AT_RANDOM, SuiteSettings
from episodic_aif.stages.catalogue import TRAIN_OWN, TRAINING
from episodic_aif.stages.params import OWN, AgentEntry, Params, flatten, is_within, read_settings
from episodic_aif.stages.signatures import divide

_REWRITTEN = ("outputs", "checkpoints")


@dataclass(frozen=True)
class Entrant:
    """One agent of an experiment."""

    name: str
    like: str  # a built-in name, a saved agent's folder, or a user's function
    change: dict[str, Any]
    params: Params  # with that change
    suite_names: tuple[str, ...]
    family: str | None = None  # None for baselines and users' own
    saved: Path | None = None  # where it lies, if it is not trained here
    start_from: "Path | Entrant | None" = None
    reads: tuple[str, ...] = ()
    code: tuple[str, ...] = ()  # that a saved agent needs
    train: str | None = None  # a user's function
    takes: Mapping[str, list[str]] | None = None  # by stage: the settings that the user's function names

    @property
    def recipe(self) -> Recipe:
        return Recipe(TRAIN_OWN) if self.train else RECIPES.get(self.like, Recipe())

    @property
    def own(self) -> bool:
        return not self.family and not self.saved and self.like not in BASELINES

    @property
    def reassembled(self) -> bool:
        """Whether an agent that ships is to act with other settings than those saved in it."""
        sections = self.recipe.sections
        changed = any(is_within(key, sections) for key in self.change)
        return changed or self.params.within(sections) != Params().within(sections)

    @property
    def stages(self) -> list[str]:
        """Those that train it, in the order in which they run."""
        needed = {self.recipe.stage}
        for name, stage in reversed(TRAINING.items()):
            if name in needed:
                needed.update(stage.inputs)
        return [name for name in TRAINING if name in needed]

    @property
    def task(self) -> Any:
        """The settings of the Gymnasium task that it learns in place of arenas, if it does."""
        if self.own and "arena.gymnasium_id" in self.change and self.params.arena.gymnasium_id:
            return self.params.arena
        for key in (key for stage in self.stages for key in TRAINING[stage].environments):
            *section, name = key.split(".")
            if getattr(task := reduce(getattr, section, self.params), name):
                return task
        return None

    @property
    def suites(self) -> dict[str, SuiteSettings]:
        """What it plays, with the defaults of the `evaluate` section filled in."""
        defaults, suites = self.params.evaluate, {}
        if task := self.task:
            suite = SuiteSettings(arenas="random", steps=defaults.steps)
            return {task.gymnasium_id: suite, task.gymnasium_id + AT_RANDOM: suite}
        for name in self.suite_names:
            suite = self.params.suites[name].named(name)
            if suite.by_steps and suite.steps is None:
                suite = suite.model_copy(update={"steps": defaults.steps})
            elif suite.arenas == "maps" and suite.trials is None:
                suite = suite.model_copy(update={"trials": defaults.map_trials})
            if suite.trials != 0:
                suites[name] = suite
        return suites

    def sections(self, stage: str) -> set[str]:
        """The parts of params.yaml that one of its jobs reads."""
        own = {f"{OWN}.{name}" for name in (self.takes or {}).get(stage, ())}
        if stage == "evaluate":
            return {
                "arena" if self.own and self.task else "arena.player",
                "evaluate",
                *self.recipe.sections,
                *own,
            }
        return {*TRAINING[stage].sections, *own}

    def stages_touched(self, keys: Collection[str]) -> set[str]:
        """Those whose outputs change with these settings."""
        touched = set[str]()
        for stage in (*self.stages, "evaluate"):
            inputs = TRAINING[stage].inputs if stage in TRAINING else self.stages
            if touched.intersection(inputs) or any(is_within(key, self.sections(stage)) for key in keys):
                touched.add(stage)
        return touched


def warn_of_cpu(work: Iterable[tuple[Entrant, str]]) -> None:
    """Say which of these stages, each of an agent, cannot obey `runtime.device: cuda`."""
    notices = []
    for agent, stage in work:
        if agent.params.runtime.device != "cuda" or agent.like in BASELINES:
            continue
        if not agent.family:
            notices.append(f"{stage} runs {agent.name} on the GPU only if your own code puts it there")
        elif stage not in FAMILIES[agent.family].on_gpu:
            notices.append(f"{stage} can run {agent.name} only on the CPU")
    for notice in dict.fromkeys(notices):
        print(f"eaif: warning: runtime.device is cuda, but {notice}.", file=sys.stderr)


def entrants(params: Params, project: Path) -> list[Entrant]:
    agents = [entrant(name, params, project) for name in params.agents]
    if idle := [agent.name for agent in agents if not agent.suites]:
        raise UserError(f"agents.{idle[0]} has no suite to play: list one under `suites`")
    return agents


def entrant(name: str, params: Params, project: Path, _asking: tuple[str, ...] = ()) -> Entrant:
    """A listed agent, or else a built-in one as it is."""
    where = f"agents.{name}"
    if name in _asking:
        raise UserError(f"{where} leads back to itself: {' -> '.join((*_asking, name))}")
    entry, asking = params.agents.get(name, AgentEntry()), (*_asking, name)
    if entry.like in params.agents and entry.like != name:
        agent = entrant(str(entry.like), params, project, asking)
    else:
        agent = _as_it_is(entry.like or name, params, project, where)

    if (entry.train or entry.settings) and not agent.own:
        raise UserError(
            f"{where}: `train` and `settings` are for an agent of your own, whose `like` is FILE.py:NAME. "
            f"The settings of {agent.like} go under `change`"
        )
    own = {f"{OWN}.{key}": value for key, value in entry.settings.items()}
    change = agent.change | own | flatten(entry.change)
    changed = params.changed(change, f"{where}.change:")
    agent = replace(agent, name=name, change=change, params=changed, reads=agent.reads + entry.reads)
    agent = replace(agent, train=entry.train or agent.train, code=agent.code + entry.code)
    if agent.own and (agent.train or changed.settings):
        agent = with_signatures(agent, project)
    if idle := [key for key in change if not agent.stages_touched([key])]:
        raise UserError(f"{where}.change: {idle[0]} has no effect on {agent.like}")
    if missing := [path for path in entry.reads if not _place(path, project, f"{where}.reads").exists()]:
        raise UserError(f"{where}.reads: {missing[0]} does not exist")
    if entry.suites is not None:
        if unknown := [suite for suite in entry.suites if suite not in params.suites]:
            raise UserError(
                f"{where}.suites: no suite {unknown[0]!r}: choose from {', '.join(params.suites)}"
            )
        agent = replace(agent, suite_names=tuple(s for s in entry.suites if params.suites[s].report))
    if entry.start_from:
        agent = replace(agent, start_from=_start(agent, entry.start_from, params, project, asking))
    return agent


def with_signatures(agent: Entrant, project: Path) -> Entrant:
    """A user's agent with its settings checked, their defaults filled in, and each put to its stage."""
    functions = ({TRAIN_OWN: agent.train} if agent.train else {}) | {"evaluate": agent.like}
    try:
        values, takes, counts = divide(functions, agent.params.settings, project)
    except UserError as error:
        raise UserError(f"agents.{agent.name}: {error}") from None
    if counts and (file := project / "params.yaml").exists():
        places = [f"agents.{agent.name}.", f"agents.{agent.name}.change."]
        if agent.name == agent.params.tune.agent:
            places += ["tune.budget.", "tune.fixed.", "tune.space."]
        read_settings(file, [f"{place}{OWN}.{name}" for place in places for name in counts])
    return replace(agent, params=agent.params.model_copy(update={OWN: values}), takes=takes)


def _as_it_is(like: str, params: Params, project: Path, where: str) -> Entrant:
    agent = Entrant(like, like, {}, params, tuple(name for name, s in params.suites.items() if s.report))
    if like in RECIPES:
        family = next(name for name, family in FAMILIES.items() if like in family.agents)
        return replace(agent, family=family, saved=RECIPES[like].shipped)
    if like in BASELINES:
        return agent
    if found := find_saved(place := _place(like, project, where)):
        return replace(agent, family=_name_of(found[0]), saved=found[1])
    if is_trained(place):
        return replace(agent, saved=place)
    if is_own(like):
        return agent
    known = [*RECIPES, *BASELINES]
    near = difflib.get_close_matches(like, [*known, *set(params.agents) - {like}], 1)
    raise UserError(
        f"{where}: no agent {like!r}{f' (did you mean {near[0]}?)' if near else ''}: `like` takes "
        f"{', '.join(known)}, another listed agent, a saved agent's folder, FILE.py:NAME or module:NAME"
    )


def _start(agent: Entrant, source: str, params: Params, project: Path, asking: tuple[str, ...]) -> Any:
    where = f"agents.{agent.name}.start_from"
    continuing = [stage for stage in agent.stages if TRAINING[stage].continues]
    if not continuing:
        raise UserError(f"{where}: {agent.like} has no training that could carry on")
    if source in params.agents:
        earlier = entrant(source, params, project, asking)
    else:
        earlier = _as_it_is(source, params, project, where)
    if earlier.family != agent.family:
        raise UserError(f"{where}: {source} is another kind of agent than {agent.like}")
    if earlier.saved:
        return earlier.saved
    if continuing != [earlier.recipe.stage] or source not in params.agents:
        raise UserError(f"{where}: give a saved agent's folder, or a listed agent that one stage trains")
    return earlier


def _place(path: str, project: Path, where: str) -> Path:
    place = project / Path(path).expanduser()
    for folder in _REWRITTEN:
        if place.resolve().is_relative_to(project.resolve() / folder):
            raise UserError(
                f"{where}: each run rewrites {folder}/, so copy {path} out of it, or name a listed agent"
            )
    return place


def _name_of(family: Family) -> str:
    return next(name for name, each in FAMILIES.items() if each is family)


def unread_tasks(params: Params, project: Path) -> list[str]:
    """A warning for each task that the file names, and that none of its agents learns."""

    def task_keys(stages: Iterable[str]) -> list[str]:
        return [key for name in stages for key in (*TRAINING[name].arenas, *TRAINING[name].environments)]

    read = {key for agent in entrants(params, project) for key in task_keys(agent.stages)}
    usual, warnings = Params().within(task_keys(TRAINING)), []
    for key, task in params.within(usual).items():
        if task != usual[key] and key not in read:
            readers = [
                name for name, recipe in RECIPES.items() if recipe.stage and key in task_keys([recipe.stage])
            ]
            warnings.append(
                f"no listed agent learns {task}, since {key} is read only by {', '.join(readers)}"
            )
    return warnings
