"""The `tune` section of params.yaml. It is apart so that checking it needs no Optuna."""

from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, model_serializer, model_validator

from episodic_aif.settings import Settings


class Dimension(Settings):
    """The values that one setting may take."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    choices: tuple[bool | int | float | str | None, ...] = ()

    @model_validator(mode="after")
    def _range_or_choices(self) -> Self:
        if self.choices:
            if self.low is not None or self.high is not None or self.log:
                raise ValueError("give choices or a range, not both")
        elif self.low is None or self.high is None:
            raise ValueError("give low and high, or choices")
        elif self.low >= self.high:
            raise ValueError("low must be less than high")
        elif self.log and self.low <= 0:
            raise ValueError("with log, low must be above 0")
        return self

    @model_serializer
    def _without_unused_keys(self) -> dict[str, Any]:
        if self.choices:
            return {"choices": list(self.choices)}
        return {"low": self.low, "high": self.high} | ({"log": True} if self.log else {})


class TuneSettings(Settings):
    agent: str = "tem-mcts"
    """The agent to tune: a listed one, or a built-in one."""
    suite: str | None = Field(None, min_length=1)
    """The suite that it is tuned on. Null: the first with `report: false`, else `random`, else its first."""
    trials: int = Field(20, ge=1)
    """Trials in the study, counting those that are done. Trial 0 has the settings of this file."""
    batch: int = Field(4, ge=1, le=1000)
    """Trials that are proposed together, and so the most that can run at once."""
    random_trials: int = Field(8, ge=0)
    """Trials drawn at random before TPE takes over."""
    sampler_seed: int = Field(0, ge=0)
    """Seed of the proposals."""
    seeds: tuple[Annotated[int, Field(ge=0)], ...] = Field((1000,), min_length=1)
    """A trial trains the agent once for each. None may be among the project's `seeds`."""
    rounds: int = Field(2, ge=1, le=1000)
    """Sets of validation arenas that each trained agent plays, each as long as the suite."""
    prune: bool = True
    """After each round, stop a trial that is below the median of the earlier batches."""
    finalists: int = Field(2, ge=0, le=100)
    """The best trials, which meet this file's settings again at the full budget. 0 holds no final."""
    final_seeds: int = Field(5, ge=2, le=1000)
    """Fresh seeds on which each is trained for that final."""
    budget: dict[str, JsonValue] = Field(
        {
            "pretrain.updates": 350,
            "accumulate.steps": 30_000,
            "train_tem.updates": 600,
            "evaluate.steps": 20_000,
        }
    )
    """Changes that make a trial cheap. They are left out of the best settings."""
    fixed: dict[str, JsonValue] = Field({})
    """Changes that every trial but the first has. They are part of the best settings."""
    space: dict[str, Dimension] = Field(
        {
            "replay.alpha": Dimension(low=0, high=1.5),
            "replay.beta": Dimension(low=0, high=1),
            "accumulate.memory.threshold": Dimension(low=2, high=80, log=True),
            "accumulate.memory.decay": Dimension(low=0.4, high=1),
        },
        min_length=1,
    )
    """What is searched: any setting, with `low`, `high` and perhaps `log`, or with `choices`."""
