"""params.yaml: its sections, and how it is read, changed and written."""

import difflib
import json
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from episodic_aif.agents.families import FAMILIES
from episodic_aif.discrete.settings import DiscreteSettings
from episodic_aif.errors import UserError
from episodic_aif.evaluation.settings import ReportSettings, SuiteSettings
from episodic_aif.settings import Settings
from episodic_aif.stages.tune_settings import TuneSettings
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.user_code import CodeName, checked_name
from episodic_aif.yaml_source import Node, missing_space, mistake, read_mapping, read_nodes

DEFAULT_AGENTS = ("online-mpc", "prb-mpc", "prb-mcts", "tem-mcts", "tem-value", "random", "follower")
OWN = "settings"
_SAFE_NAME = re.compile(r"\w[\w.-]{0,63}")
_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_CHANGES = re.compile(r"^(agents\..+?\.change|tune\.budget|tune\.fixed)\.")
_NAMES = re.compile(  # settings that hold a name or a path, however much it looks like a number
    r"agents|suites|tune\.(agent|suite)|report\.controls\..+|runtime\.experiment"
    r"|agents\..+\.(like|start_from|suites|reads)|.+\.(arenas|goal|published|published_agents)"
)


class AgentEntry(Settings):
    like: str | None = Field(None, min_length=1)
    """A built-in or listed agent, a saved agent's folder, `FILE.py:NAME` or `module:NAME`. Null: its name."""
    train: CodeName = None
    """Your function `train(job, ...)`, as `FILE.py:NAME` or `module:NAME`. Called once for each seed."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """Keywords for your `train` and `like` functions. Each gets those that its signature names."""
    change: dict[str, JsonValue] = Field(default_factory=dict)
    """Settings in which this agent differs from the rest of the file, by dotted key."""
    start_from: str | None = Field(None, min_length=1)
    """Training carries on from this agent: one that ships, a saved agent's folder, or a listed agent."""
    suites: tuple[str, ...] | None = None
    """The suites that it plays. Null: all of them."""
    reads: tuple[str, ...] = ()
    """Files and folders outside the project that your code reads in compiled code or another process."""
    code: tuple[Annotated[str, AfterValidator(checked_name)], ...] = ()
    """The `FILE.py:NAME` that a saved agent in `like` or `start_from` needs. It runs only if named here."""

    @field_validator("settings", mode="before")
    @classmethod
    def _nothing_under_it(cls, settings: Any) -> Any:
        return {} if settings is None else settings


class EvaluateSettings(Settings):
    steps: int = Field(100_000, ge=1)
    """Steps of the random suite for each agent and seed."""
    map_trials: int = Field(10, ge=0)
    """Episodes of each configuration map. 0 leaves the maps out."""


class RuntimeSettings(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the networks run. `auto` takes a CUDA GPU if it can; `cuda` names each stage that cannot."""
    threads: int = Field(1, ge=1, le=1024)
    """CPU threads for each job. Another number rounds differently, and so changes the scores."""
    checkpoint_seconds: float = Field(30.0, ge=0)
    """Least time between two checkpoints of a training run."""
    experiment: str = Field("episodic-aif", min_length=1, max_length=250)
    """Name of the MLflow experiment."""


class _Experiment(Settings):
    seeds: tuple[Annotated[int, Field(ge=0)], ...] = Field((0,), min_length=1)
    """Every agent is trained and evaluated once for each."""
    agents: dict[str, AgentEntry] = Field(
        {name: AgentEntry() for name in DEFAULT_AGENTS}, min_length=1, max_length=250
    )
    """What is trained and scored, by name. An entry may have `like`, `change`, `train` and more."""
    suites: dict[str, SuiteSettings] = Field(
        {"random": SuiteSettings(), "maps": SuiteSettings()}, min_length=1
    )
    """What the agents are scored on, by name. An entry may have `arenas`, `trials`, `steps` and `rules`."""
    arena: ArenaSettings = ArenaSettings()

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds

    @field_validator("agents", "suites", mode="before")
    @classmethod
    def _named(cls, entries: Any, info: ValidationInfo) -> Any:
        """A bare name, or a list of them, has the defaults."""
        if entries is None:
            return cls.model_fields[str(info.field_name)].default
        if isinstance(entries, list) and all(isinstance(name, str) for name in entries):
            entries = dict.fromkeys(entries)
        if not isinstance(entries, dict):
            raise ValueError("give each a line of its own, as `name:` or `name: {...}`")
        for name in entries:
            if not _SAFE_NAME.fullmatch(name):
                raise ValueError(f"{name!r} cannot name a folder: use up to 64 letters, digits, - _ and .")
        if len({name.casefold() for name in entries}) < len(entries):
            raise ValueError("two names differ only in their capitals, which some disks cannot tell apart")
        return {name: {} if entry is None else entry for name, entry in entries.items()}

    @field_validator("suites")
    @classmethod
    def _playable(cls, suites: dict[str, SuiteSettings]) -> dict[str, SuiteSettings]:
        for name, suite in suites.items():
            try:
                suite.named(name)
            except ValidationError as error:
                raise ValueError(
                    f"{name}: {error.errors()[0]['msg'].removeprefix('Value error, ')}"
                ) from None
        return suites


_SECTIONS: dict[str, Any] = {
    name: (type(defaults), Field(defaults, description=type(defaults).__doc__))
    for family in FAMILIES.values()
    for name, defaults in family.sections.items()
}
if TYPE_CHECKING:

    class _WithFamilies(_Experiment):
        def __getattr__(self, section: str) -> Any: ...

else:
    _WithFamilies = create_model("_WithFamilies", __base__=_Experiment, **_SECTIONS)


class Params(_WithFamilies):
    evaluate: EvaluateSettings = EvaluateSettings()
    report: ReportSettings = ReportSettings()
    discrete: DiscreteSettings = DiscreteSettings()
    tune: TuneSettings = TuneSettings()
    """Read by `eaif tune`."""
    runtime: RuntimeSettings = RuntimeSettings()
    """Changing these reruns nothing."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """Those of one agent of the user's. In the file they stand in its entry, and never here."""

    @model_validator(mode="after")
    def _sections_fit(self) -> Self:
        for family in FAMILIES.values():
            if family.check:
                family.check(self)
        return self

    def within(self, sections: Collection[str]) -> dict[str, Any]:
        """The settings in these sections, by dotted key."""
        flat = flatten(self.model_dump(mode="json", include={key.partition(".")[0] for key in sections}))
        return {key: value for key, value in flat.items() if is_within(key, sections)}

    def changed(self, changes: Mapping[str, Any], source: str = "setting") -> "Params":
        """A copy with new values, each named by a dotted key such as `replay.alpha`."""
        if not changes:
            return self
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
    content, line_of = read_settings(path)
    if OWN in content:
        raise mistake(
            path, line_of([OWN]), "`settings` belong to an agent: `NAME: {like: ..., settings: ...}`"
        )
    return _validated(content, lambda keys: f"{path}, line {line_of(keys)}:" if keys else f"{path}:")


def read_settings(
    path: Path, counts: Collection[str] = ()
) -> tuple[dict[str, Any], Callable[[Sequence[str | int]], int]]:
    """As `read_mapping`, but `no` is false, the folder `08` is text, and the count `50.000` is refused.

    `counts` are the dotted keys of a user's own whole numbers.
    """

    def as_meant(value: Any, node: Node, key: str) -> Any:
        if isinstance(node.value, dict):
            return {name: as_meant(value[name], each, f"{key}.{name}") for name, each in node.value.items()}
        if isinstance(node.value, list):
            return [as_meant(*pair, key) for pair in zip(value, node.value, strict=True)]
        if _NAMES.fullmatch(key[1:]) and f".{OWN}." not in key and type(value) in (int, float):
            return node.value
        if _THOUSANDS.fullmatch(node.value) and (_counts(key[1:]) or is_within(key[1:], counts)):
            whole = node.value.replace(".", "")
            cause = f"{key[1:]}: is {node.value} meant as {float(node.value):g} or as {int(whole):,}?"
            raise mistake(path, node.line, f"{cause} Write it without the point, such as {whole}")
        return value if node.quoted else _WORDS.get(node.value.lower(), value)

    content, line_of = read_mapping(path)
    return as_meant(content, read_nodes(path), ""), line_of


def _counts(key: str) -> bool:
    if key.startswith("suites."):
        return key.endswith((".steps", ".trials"))
    key = re.sub(r"^tune\.space\.(.+)\.(low|high|choices)$", r"\1", _CHANGES.sub("", key))
    return key in ("seeds", "tune.seeds") or type(flatten(Params().model_dump()).get(key)) is int


def _validated(content: dict[str, Any], where: Callable[[Sequence[str | int]], str]) -> Params:
    try:
        return Params.model_validate(content)
    except ValidationError as failure:
        problems = []
        for error in failure.errors()[:5]:
            key, cause = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden":
                cause = _unknown(error["loc"], error["input"])
            elif isinstance(error["input"], str) and (slip := missing_space(error["input"])):
                cause = slip
            elif key and not isinstance(error["input"], dict):
                cause += f" (it is {textwrap.shorten(repr(error['input']), 60)})"
            problems.append(f"{where(error['loc'])} {key + ': ' if key else ''}{cause}")
        raise UserError("\n".join(problems)) from None


def _unknown(keys: Sequence[Any], value: Any) -> str:
    key, known = ".".join(keys), list(flatten(Params().model_dump(), sections=True))
    if key in known:  # but typed with dots
        *sections, name = keys[-1].split(".")
        nested = "".join(f"{section}: {{" for section in sections) + f"{name}: {json.dumps(value)}"
        return f"dotted keys belong under `change` and `tune`; here, write `{nested}{'}' * len(sections)}`"
    entries: dict[str, type[Settings]] = {"agents": AgentEntry, "suites": SuiteSettings}
    if entry := entries.get(keys[0]):
        hint = f", or put {keys[-1]} under `change`" if entry is AgentEntry and keys[-1] in known else ""
        return f"no such setting; choose from {', '.join(entry.model_fields)}{hint}"
    near = difflib.get_close_matches(key, known, 1)
    return "no such setting" + (f"; did you mean {near[0]}?" if near else "")


def flatten(content: Mapping[str, Any], prefix: str = "", sections: bool = False) -> dict[str, Any]:
    """Nested settings by their dotted keys; with `sections`, the groups as well."""
    flat = {}
    for name, value in content.items():
        if sections or not isinstance(value, dict):
            flat[f"{prefix}{name}"] = value
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.", sections)
    return flat


def render_params(params: Params) -> str:
    """The text of a params.yaml, with each setting's description above it."""
    return "\n".join(_lines(params, "")).lstrip() + "\n"


def _as_key(name: str) -> str:
    return json.dumps(name) if name[0].isdigit() else name


def _lines(settings: Settings, indent: str) -> Iterator[str]:
    plain = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if not indent and name == OWN:
            continue
        if not indent:
            yield ""
        comment = f"{indent}# "
        yield from textwrap.wrap(
            field.description or "", 110, initial_indent=comment, subsequent_indent=comment
        )
        if isinstance(value, Settings):
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ")
        elif name in ("agents", "suites") and not indent:
            yield f"{name}:"
            for key, entry in value.items():
                own = entry.model_dump(mode="json", exclude_defaults=True)
                yield f"  {_as_key(key)}: {json.dumps(own, ensure_ascii=False) if own else ''}".rstrip()
        elif isinstance(value, dict) and value:
            yield f"{indent}{name}:"
            yield from (f"{indent}  {key}: {json.dumps(entry)}" for key, entry in plain[name].items())
        else:
            yield f"{indent}{name}: {json.dumps(plain[name], ensure_ascii=False)}"
