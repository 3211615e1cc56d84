"""What a study maximises: one agent's score on one suite."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.agents.families import RECIPES
from episodic_aif.agents.store import BASELINES
from episodic_aif.errors import UserError
from episodic_aif.evaluation.battery import suite_files
from episodic_aif.evaluation.settings import SuiteSettings, folder_name
from episodic_aif.stages.catalogue import TRAINING
from episodic_aif.stages.digests import arenas_digest
from episodic_aif.stages.experiment import Entrant, entrant, with_signatures
from episodic_aif.stages.params import OWN, Params, flatten, is_within
from episodic_aif.suite_names import BUILT_IN, is_built_in

REWARD_STEPS = 100_000
MEANINGS = {"reward": f"reward per {REWARD_STEPS:,} steps", "pass_rate": "pass rate"}


def tuned_agent(params: Params, project: Path, others: bool = False) -> Entrant:
    """`tune.agent`, whose first suite is the objective's. With `others`, it keeps its own suites too."""
    name, known = params.tune.agent, dict.fromkeys([*params.agents, *RECIPES, *BASELINES])
    if name not in known:
        raise UserError(f"tune.agent: no agent {name!r}: choose from {', '.join(known)}")
    agent = entrant(name, params, project)
    if agent.own and agent.takes is None:
        agent = with_signatures(agent, project)
    if agent.task:
        if params.tune.suite:
            raise UserError(f"tune.suite: {name} learns {agent.task.gymnasium_id}, and can play no suite")
        return agent
    suites = dict.fromkeys(BUILT_IN, SuiteSettings()) | agent.params.suites
    if (suite := params.tune.suite or _usual_suite(agent)) not in suites:
        raise UserError(f"tune.suite: no suite {suite!r}: choose from {', '.join(suites)}")
    names = tuple(dict.fromkeys([suite, *(agent.suite_names if others else ())]))
    agent = replace(agent, params=agent.params.model_copy(update={"suites": suites}), suite_names=names)
    if suite not in agent.suites:
        raise UserError(f"tune.suite: {suite} is not played while evaluate.map_trials is 0")
    return agent


def _usual_suite(agent: Entrant) -> str:
    for_tuning = [name for name, suite in agent.params.suites.items() if not suite.report]
    return next(iter(for_tuning or sorted(agent.suite_names, key=lambda name: name != "random")), "random")


def with_changes(params: Params, changes: Mapping[str, Any], project: Path, source: str) -> Params:
    """`tune.agent` gets these settings, even where its own `change` says otherwise."""
    name, agent = params.tune.agent, tuned_agent(params, project)
    changed = params.changed({key: x for key, x in changes.items() if not is_within(key, [OWN])}, source)
    overruled = [*agent.change, *([OWN] if agent.own else [])]
    if not (own := {key: value for key, value in changes.items() if is_within(key, overruled)}):
        return changed
    entry = changed.agents[name]
    entry = entry.model_copy(update={"change": flatten(entry.change) | own})
    return changed.model_copy(update={"agents": changed.agents | {name: entry}})


def measure_of(agent: Entrant) -> str:
    return "reward" if next(iter(agent.suites.values())).by_steps else "pass_rate"


def totals_in(folder: Path) -> dict[str, Any]:
    """Those of the first suite in what an `evaluate` job wrote."""
    suite = storage.load_json(folder / "agent.json", "evaluated agent")["suites"][0]
    return storage.load_json(folder / folder_name(suite) / "result.json", "suite's result")


def value_in(folder: Path) -> float:
    totals = totals_in(folder)
    return totals.get("pass_rate", REWARD_STEPS * totals["reward"] / totals["steps"])


def shown(value: float, measure: str) -> str:
    return f"{value:,.1f}" if measure == "reward" else f"{value:.1%}"


def cautions(agent: Entrant, params: Params, project: Path) -> Iterator[str]:
    """Ways in which this objective may not be what the user wants."""
    if agent.task:
        return
    name, suite = next(iter(agent.suites.items()))
    learned = agent.params.within([key for stage in agent.stages for key in TRAINING[stage].arenas])
    own_arenas = [arenas for arenas in learned.values() if not is_built_in(arenas)]
    if own_arenas and suite.built_in and not agent.params.tune.suite:
        yield f"{agent.name} trains on {own_arenas[0]} but is scored on {name}: set tune.suite to choose"
    if not (tuned_on := _arenas(suite, project)):
        return
    for other, listed in params.suites.items():
        if listed.report and (shared := tuned_on & _arenas(listed.named(other), project)):
            count = "its arenas" if shared == tuned_on else f"{len(shared):,} of its arena files"
            yield (
                f"tuning on {name}, but {count} are also reported, in the suite {other}, and will flatter "
                "the tuned agent. Tune on other arenas, in a suite with `report: false`"
            )


def _arenas(suite: SuiteSettings, project: Path) -> set[str]:
    """By content, so that a copy is found too. Suites played by steps draw new arenas for each purpose."""
    if suite.built_in:
        return set() if suite.by_steps else {str(suite.arenas)}
    located = suite.model_copy(update={"arenas": str(project / Path(str(suite.arenas)).expanduser())})
    return {arenas_digest(file, recursive=False, named=False) for file in suite_files(located)}
