"""What a suite is, and how a report summarises it. Importing this is cheap."""

from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from episodic_aif.settings import RulesName, Settings
from episodic_aif.suite_names import is_built_in, is_generated

STEPS = 100_000
MAP_TRIALS = 10
AT_RANDOM = " at random"  # ends the name of the suite in which a Gymnasium task is played by chance
PLAYED_BY_STEPS = ("random", "dark")


class SuiteSettings(Settings):
    arenas: str | None = Field(None, min_length=1)
    """`random`, `dark`, `maps`, `generated`, `memory`, `span`, or a file or folder. Left out: its name."""
    trials: int | None = Field(None, ge=1, le=10**5)
    """Episodes of each arena (1 for files), or tasks of each kind (`generated` 3, `memory` 5, `span` 100)."""
    steps: int | None = Field(None, ge=1, le=10**9)
    """Steps in all, for `random` and `dark`; or for a file of one arena, which is then played as they are."""
    rules: RulesName | None = None
    """Which player's rules and look to follow. Left out: 2019 for the competition's files, else current."""
    recursive: bool = False
    """Read sub-folders too. Each is a category."""
    lenient: bool = False
    """Read faulty arena files as the player does, with a warning, instead of refusing them."""
    tasks: Literal["all", "design", "set-aside"] = "all"
    """Which of the competition's files CC-TT-VV to play. Those whose TT is divisible by 3 are set aside."""
    prefer: dict[Literal["green", "yellow", "red"], float] | None = None
    """New preferences for the agent, such as `{green: 1, yellow: -1}`."""
    goal: str | None = Field(None, min_length=1)
    """An image file, or a folder of them. The agent seeks what they show, in the place of its preferences."""
    shift: int = Field(0, ge=0, le=255)
    """Above 0: another floor, and each kind of surface moved by up to this much of 255 in each channel."""
    published: str | None = Field(None, min_length=1)
    """A CSV file of other agents' results on these arenas, for the report to compare with."""
    published_agents: tuple[str, ...] | None = None
    """Which of its columns to compare with. Left out: all that hold results from 0 to 1."""
    published_labels: dict[str, str] = Field({})
    """What the report calls a column's agent, such as `{Trrrrr: the winner}`."""
    published_source: str = ""
    """Whom the report credits for those results. Left out, it names the file."""
    beliefs: bool = False
    """The pipeline also records what the agent believed at each step, in `steps.npz`."""
    report: bool = True
    """With `false`, the suite serves tuning alone."""

    @model_validator(mode="after")
    def _one_way_to_play(self) -> Self:
        if self.arenas and self.by_steps and self.trials:
            raise ValueError(f"the {self.arenas} suite is played by steps, not by trials")
        if self.arenas and not self.by_steps and self.steps:
            raise ValueError(f"the {self.arenas} suite is played by trials, not by steps")
        if self.generated and ":" in str(self.arenas):
            from episodic_aif.arena.tasks.built_in import drawing

            drawing(str(self.arenas))
        if self.built_in and self.tasks != "all":
            raise ValueError(f"tasks chooses among the competition's files, and {self.arenas} has none")
        if self.by_steps and self.published:
            raise ValueError(f"published results are pass rates by arena, and {self.arenas} has none")
        return self

    def named(self, name: str) -> Self:
        """This suite, as it stands under that name in params.yaml."""
        return self.model_validate(self.model_dump() | {"arenas": self.arenas or name})

    @property
    def played_rules(self) -> str:
        """Of a suite that was played, for a sentence. They stay unset only if its files differ in theirs."""
        return self.rules or "2019 and the current"

    @property
    def by_steps(self) -> bool:
        return self.arenas in PLAYED_BY_STEPS or (self.steps is not None and not self.built_in)

    @property
    def built_in(self) -> bool:
        return is_built_in(str(self.arenas))

    @property
    def generated(self) -> bool:
        return is_generated(str(self.arenas))

    @property
    def of_span(self) -> bool:
        return str(self.arenas).partition(":")[0] == "span"


class ReportSettings(Settings):
    confidence: float = Field(0.95, gt=0, lt=1)
    """Coverage of each interval."""
    controls: dict[str, str | None] = Field({})
    """Whom each agent is compared with; `null` is nobody. Left out: the one it is `like`, else the first."""
    about: dict[str, str] = Field({})
    """A line on what an agent is, by its name. Left out, the report says what it is `like`."""
    level: float | None = None
    """A reward per 100,000 steps. The report says after how many training steps each curve stays above it."""

    @model_validator(mode="before")
    @classmethod
    def _without_resamples(cls, given: Any) -> Any:
        """Every stored report and `params.yaml` of 0.2 holds this key, from when intervals were resampled."""
        return {key: given[key] for key in given if key != "resamples"} if isinstance(given, dict) else given


def folder_name(suite: str) -> str:
    """Where a suite's episodes are kept, whatever its name holds."""
    return quote(suite, safe="").replace(".", "%2E")
