"""params.yaml: its sections, and how it is read, changed and written."""

import difflib
import json
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from episodic_aif.agents.thesis.settings import ExpectedFreeEnergySettings, ModelSettings
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.discrete.settings import DiscreteSettings
from episodic_aif.errors import UserError
from episodic_aif.memory.replay import ReplaySettings
from episodic_aif.planning.mcts import MCTSSettings
from episodic_aif.planning.mpc import MPCSettings
from episodic_aif.settings import Settings
from episodic_aif.stages.tuning.settings import TuneSettings
from episodic_aif.training.settings import (
    AccumulateSettings,
    ArenaSettings,
    CollectSettings,
    PretrainSettings,
    TEMSettings,
)
from episodic_aif.yaml_source import missing_space, read_mapping


class TEMPlannerSettings(MCTSSettings):
    loops: int = Field(15, ge=1, le=10_000)
    """Rounds of select, expand, roll out and back up. Each adds a node to the tree."""
    depth: int = Field(3, ge=0, le=100)
    """Jumps of the habit's rollout beyond a leaf."""
    jump_decisions: int = Field(1, ge=1, le=1000)
    """Decisions for which a planned jump's action is held when it is carried out."""


class EvaluateSettings(Settings):
    steps: int = Field(100_000, ge=1)
    """Steps of the random suite for each agent and seed."""
    map_trials: int = Field(10, ge=0)
    """Episodes of each configuration map. 0 leaves the maps out."""


class ReportSettings(Settings):
    resamples: int = Field(10_000, ge=100, le=1_000_000)
    """Bootstrap resamples of the training seeds."""
    confidence: float = Field(0.95, gt=0, lt=1)
    """Coverage of each interval."""


class RuntimeSettings(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the networks run. `auto` takes a CUDA GPU if there is one."""
    threads: int = Field(1, ge=1, le=1024)
    """CPU threads for each job. Another number rounds differently, and so changes the scores."""
    checkpoint_seconds: float = Field(30.0, ge=0)
    """Least time between two checkpoints of a training run."""
    experiment: str = Field("episodic-aif", min_length=1, max_length=250)
    """Name of the MLflow experiment."""


class Params(Settings):
    seeds: tuple[Annotated[int, Field(ge=0)], ...] = Field((0,), min_length=1)
    """Every agent is trained and evaluated once for each."""
    arena: ArenaSettings = ArenaSettings()
    collect: CollectSettings = CollectSettings()
    model: ModelSettings = ModelSettings()
    expected_free_energy: ExpectedFreeEnergySettings = ExpectedFreeEnergySettings()
    mpc: MPCSettings = MPCSettings()
    pretrain: PretrainSettings = PretrainSettings()
    replay: ReplaySettings = ReplaySettings()
    accumulate: AccumulateSettings = AccumulateSettings()
    train_tem: TEMSettings = TEMSettings()
    train_value: ValueSettings = ValueSettings()
    """All of `tem-value`. Of the other settings it reads only `arena.player`."""
    mcts: MCTSSettings = MCTSSettings()
    """The search of `prb-mcts`."""
    tem_mcts: TEMPlannerSettings = TEMPlannerSettings()
    """The search of `tem-mcts`."""
    evaluate: EvaluateSettings = EvaluateSettings()
    report: ReportSettings = ReportSettings()
    discrete: DiscreteSettings = DiscreteSettings()
    tune: TuneSettings = TuneSettings()
    """Read by `eaif tune`."""
    runtime: RuntimeSettings = RuntimeSettings()
    """Changing these reruns nothing."""

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds

    @model_validator(mode="after")
    def _buffer_holds_a_round(self) -> Self:
        if self.replay.capacity < (least := self.pretrain.batch_size + self.arena.side_by_side):
            raise ValueError(
                f"replay.capacity must be at least {least}: pretrain.batch_size + arena.side_by_side"
            )
        return self

    def within(self, sections: Collection[str]) -> dict[str, Any]:
        """The settings in these sections, by dotted key."""
        flat = flatten(self.model_dump(mode="json"))
        return {key: value for key, value in flat.items() if is_within(key, sections)}

    def changed(self, changes: Mapping[str, Any], source: str = "setting") -> "Params":
        """A copy with new values, each named by a dotted key such as `replay.alpha`."""
        content = self.model_dump(mode="json")
        for key, value in changes.items():
            *parents, last = key.split(".")
            section = content
            for parent in parents:
                section = section.setdefault(parent, {})
                if not isinstance(section, dict):
                    raise UserError(f"{source} {key}: {parent} has no settings inside it")
            section[last] = value
        return _validated(content, lambda _keys: source)


def is_within(key: str, sections: Collection[str]) -> bool:
    return any(f"{key}.".startswith(f"{section}.") for section in sections)


def load_params(path: Path) -> Params:
    if not path.exists():
        raise UserError(f"there is no {path}: go to a project's folder, or make one with `eaif init DIR`")
    content, line_of = read_mapping(path)
    return _validated(content, lambda keys: f"{path}, line {line_of(keys)}:" if keys else f"{path}:")


def _validated(content: dict[str, Any], where: Callable[[Sequence[str | int]], str]) -> Params:
    try:
        return Params.model_validate(content)
    except ValidationError as failure:
        problems = []
        for error in failure.errors()[:5]:
            key, cause = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden":
                near = difflib.get_close_matches(key, list(flatten(Params().model_dump(), sections=True)), 1)
                cause = "no such setting" + (f"; did you mean {near[0]}?" if near else "")
            elif isinstance(error["input"], str) and (slip := missing_space(error["input"])):
                cause = slip
            elif key:
                cause += f" (it is {textwrap.shorten(repr(error['input']), 60)})"
            problems.append(f"{where(error['loc'])} {key + ': ' if key else ''}{cause}")
        raise UserError("\n".join(problems)) from None


def flatten(content: Mapping[str, Any], prefix: str = "", sections: bool = False) -> dict[str, Any]:
    """Nested settings by their dotted keys; with `sections`, the groups as well."""
    flat = {}
    for name, value in content.items():
        if sections or not isinstance(value, dict):
            flat[prefix + name] = value
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.", sections)
    return flat


def render_params(params: Params) -> str:
    """The text of a params.yaml, with each setting's description above it."""
    return "\n".join(_lines(params, "")).lstrip() + "\n"


def _lines(settings: Settings, indent: str) -> Iterator[str]:
    plain = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if not indent:
            yield ""
        comment = f"{indent}# "
        yield from textwrap.wrap(
            field.description or "", 110, initial_indent=comment, subsequent_indent=comment
        )
        if isinstance(value, Settings):
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ")
        elif isinstance(value, dict) and value:
            yield f"{indent}{name}:"
            yield from (f"{indent}  {key}: {json.dumps(entry)}" for key, entry in plain[name].items())
        else:
            yield f"{indent}{name}: {json.dumps(plain[name], ensure_ascii=False)}"
