"""What tuning needs of an agent: its jobs as `train` gives them, and its reward."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.agents.families import RECIPES
from episodic_aif.agents.store import BASELINES
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import SuiteSettings, folder_name
from episodic_aif.stages.experiment import Entrant, entrant
from episodic_aif.stages.params import Params


def tuned_agent(params: Params, project: Path) -> Entrant:
    """`tune.agent`, listed or built in, with the suites that it has in the pipeline."""
    name, known = params.tune.agent, dict.fromkeys([*params.agents, *RECIPES, *BASELINES])
    if name not in known:
        raise UserError(f"tune.agent: no agent {name!r}: choose from {', '.join(known)}")
    return entrant(name, params, project)


def on_random(agent: Entrant, others: bool) -> Entrant:
    """Sure to play the random suite, whose reward is the objective. With `others`, its own suites too."""
    suites = {"random": SuiteSettings()} | agent.params.suites
    names = tuple(dict.fromkeys(["random", *(agent.suite_names if others else ())]))
    return replace(agent, params=agent.params.model_copy(update={"suites": suites}), suite_names=names)


def totals_in(folder: Path) -> dict[str, Any]:
    """Those of the first suite in what an `evaluate` job wrote."""
    suite = storage.load_json(folder / "agent.json", "evaluated agent")["suites"][0]
    return storage.load_json(folder / folder_name(suite) / "result.json", "suite's result")
