"""How a family of agents describes itself to the store and the pipeline.

Functions are named as "module:function", so that a description imports no torch. The code that a job runs is
whatever that module imports, and a change to it repeats the job.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from episodic_aif.settings import Settings


class Stage(NamedTuple):
    function: str  # function(job, journal): see training/job.py
    sections: tuple[str, ...]  # of params.yaml, or single settings
    inputs: tuple[str, ...] = ()  # the earlier stages whose outputs it reads
    arenas: tuple[str, ...] = ()  # its settings that may name an arena file or folder
    environments: tuple[str, ...] = ()  # its settings that may name a Gymnasium environment
    continues: bool = False  # it honours `job.start_from`
    pace: Mapping[str, float] = {}  # by a setting that counts its work: rough seconds for each, at 2 GHz


class Recipe(NamedTuple):
    """How a built-in agent is put together: from what a stage trains, or from a folder that ships."""

    stage: str | None = None
    shipped: Path | None = None
    sections: tuple[str, ...] = ()  # read by `assemble` alone, so that changing them retrains nothing
    # assemble(params, source, folder) saves the agent in `folder`, from the stage's output or the shipped
    # folder. Without it, the agent is the stage's `agent/`, or the shipped folder as it is.
    assemble: str | None = None
    step_seconds: float = 2e-4  # roughly, to play one step at 2 GHz


class Loading(NamedTuple):
    seed: int = 0
    device: str = "cpu"
    rules: str = "current"
    code: tuple[str, ...] = ()  # the FILE.py:NAME that the caller named, which alone may run


@dataclass(frozen=True)
class Family:
    sections: Mapping[str, Settings]  # of params.yaml, each with its defaults
    stages: Mapping[str, Stage]  # in the order in which they run
    agents: Mapping[str, Recipe]
    marker: str  # the file by which a saved agent's folder is recognised
    load: str  # load(folder, loading) -> Agent
    # Those of its stages that follow `job.device()`, and "evaluate" if `load` follows `loading.device`.
    on_gpu: tuple[str, ...] = ()
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # changes, by dotted key
    check: Callable[[Any], None] | None = None  # check(params) raises ValueError if its sections clash
    report: str | None = None  # its own part of the report, called when one of its agents has run
    about: Mapping[str, str] = field(default_factory=dict)  # a line on each of its agents and stages
    terms: Mapping[str, str] = field(default_factory=dict)  # definitions, for a report that uses the words
