"""What Optuna decides: the next trials, and whether to stop one early.

Both follow from the earlier batches alone, so neither a restart nor the number of workers changes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.stages.digests import digest_of
from episodic_aif.stages.experiment import Entrant
from episodic_aif.stages.jobs import Job, train
from episodic_aif.stages.params import OWN, Params, flatten, is_within
from episodic_aif.stages.tune_settings import Dimension
from episodic_aif.stages.tuning import objective

TRIALS_BEFORE_PRUNING = 3  # complete ones: the median of fewer says little


@dataclass(frozen=True)
class Trial:
    number: int
    settings: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    means: list[float] = field(default_factory=list)  # of the objective, after each round
    error: str = ""
    own: bool = False  # it has the project's settings, without `tune.fixed`
    read: dict[str, str] = field(default_factory=dict)  # what the user's code read in its jobs


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """The complete ones, best first."""
    return sorted(
        (trial for trial in trials if trial.state == "complete"), key=lambda trial: -trial.means[-1]
    )


@dataclass(frozen=True)
class Search:
    params: Params
    project: Path = Path()
    edition: int = 1  # counts the studies of one fingerprint, which differ in what the user's code read

    def check(self) -> None:
        tune = self.params.tune
        agent = self.agent({})
        if shared := sorted(set(tune.seeds) & set(self.params.seeds)):
            raise UserError(
                f"tune.seeds and seeds both hold {shared[0]}: tuning may not use evaluation seeds"
            )
        if len(set(tune.seeds)) < len(tune.seeds):
            raise UserError("tune.seeds: a seed is listed twice")
        base = objective.with_changes(self.base, tune.fixed, self.project, "tune.fixed:")
        for key, dimension in tune.space.items():
            for value in dimension.choices or (dimension.low, dimension.high):
                changed = objective.with_changes(base, {key: value}, self.project, "tune.space:")
                objective.tuned_agent(changed, self.project)
            if not agent.stages_touched([key]):
                raise UserError(f"tune.space: {key} has no effect on {tune.agent}")
            if is_within(key, [OWN]) and key not in self.own:
                raise UserError(f"tune.space: give {key} a value under agents.{tune.agent}, for trial 0")

    @cached_property
    def base(self) -> Params:
        """What every trial starts from."""
        return objective.with_changes(self.params, self.params.tune.budget, self.project, "tune.budget:")

    def agent(self, settings: dict[str, Any], cheap: bool = True) -> Entrant:
        """With these settings, at a trial's budget or at the full one."""
        changed = objective.with_changes(
            self.base if cheap else self.params, settings, self.project, "setting"
        )
        return objective.tuned_agent(changed, self.project)

    @cached_property
    def measure(self) -> str:
        return objective.measure_of(self.agent({}))

    @cached_property
    def fixed(self) -> dict[str, Any]:
        """Those of `tune.fixed` that the agent depends on."""
        agent = self.agent({})
        return {key: x for key, x in flatten(self.params.tune.fixed).items() if agent.stages_touched([key])}

    @property
    def varied(self) -> list[str]:
        return [*self.fixed, *self.params.tune.space]

    @cached_property
    def own(self) -> dict[str, Any]:
        """The project's values of all that a trial changes."""
        return self.agent({}, cheap=False).params.within(self.varied)

    @cached_property
    def constants(self) -> dict[str, Any]:
        """Every setting that shapes the trials and is the same for all of them."""
        tune, agent = self.params.tune, self.agent(self.fixed)
        shared = agent.params.within(set().union(*map(agent.sections, (*agent.stages, "evaluate"))))
        apart = {"trials", "budget", "fixed", "suite", "finalists", "final_seeds"}
        own = flatten(tune.model_dump(mode="json", exclude=apart), "tune.")
        return {
            key: value for key, value in shared.items() if key not in {*tune.space, "evaluate.map_trials"}
        } | own

    @cached_property
    def fingerprint(self) -> str:
        """Trials belong together only if this is the same: the search, and all that one trial's jobs read."""
        space, jobs = self.params.tune.space, list[Job]()
        corner = {key: (dimension.choices or [dimension.low])[0] for key, dimension in space.items()}

        def place(job: Job) -> Path:
            jobs.append(job)
            return Path()

        *_, played = train(self.agent(self.fixed | corner), 0, self.project, place).parts.values()
        saved = {job.start_from for job in jobs} - {None, Path()}
        search = {key: value for key, value in self.constants.items() if key.startswith("tune.")}
        return digest_of([search, [job.description for job in (*jobs, played)]], filter(None, saved))

    @property
    def name(self) -> str:
        return self.fingerprint if self.edition == 1 else f"{self.fingerprint}-{self.edition}"

    def propose(self, earlier: Sequence[Trial]) -> list[dict[str, Any]]:
        """The settings of the next batch."""
        study = self.study(earlier)
        proposals = [study.ask(self._distributions).params for _ in range(self.params.tune.batch)]
        return proposals if earlier else [self.own, *proposals[1:]]

    def finalists(self, trials: Sequence[Trial]) -> list[Trial]:
        """The best complete trials that differ from the project's settings, and from each other."""
        seen, found = [self.own], []
        for trial in ranked(trials):
            if not trial.own and (settings := self.fixed | trial.settings) not in seen:
                seen.append(settings)
                found.append(trial)
        return found[: self.params.tune.finalists]

    def should_prune(self, earlier: Sequence[Trial], means: Sequence[float]) -> bool:
        trial = self.study(earlier).ask()
        trial.report(means[-1], len(means) - 1)
        return self.params.tune.prune and trial.should_prune()

    def study(self, trials: Sequence[Trial]) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        tune, states = self.params.tune, optuna.trial.TrialState
        seed = derive(tune.sampler_seed, "proposals", len(trials)) % 2**32  # or each batch would repeat
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=tune.random_trials, seed=seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=TRIALS_BEFORE_PRUNING),
        )
        study.add_trials(
            optuna.trial.create_trial(
                state=states.FAIL if trial.state == "failed" else states[trial.state.upper()],
                value=None if trial.state == "failed" else trial.means[-1],
                params={key: trial.settings[key] for key in tune.space},
                distributions=self._distributions,
                intermediate_values=dict(enumerate(trial.means)),
            )
            for trial in trials
            if not trial.own or self._in_space(trial.settings)
        )
        return study

    def _in_space(self, settings: dict[str, Any]) -> bool:
        """Optuna can learn from the project's own settings only if it could have proposed them."""
        for key, distribution in self._distributions.items():
            value = settings.get(key)
            if isinstance(distribution, CategoricalDistribution):
                if value not in distribution.choices:
                    return False
            elif value is None or not distribution.low <= value <= distribution.high:
                return False
        return all(settings.get(key) == x for key, x in self.fixed.items() if key not in self._distributions)

    @cached_property
    def _distributions(self) -> dict[str, Any]:
        space = self.params.tune.space
        return {key: self._distribution(key, space[key]) for key in sorted(space)}

    def _distribution(self, key: str, dimension: Dimension) -> BaseDistribution:
        if dimension.low is None or dimension.high is None:
            return CategoricalDistribution(dimension.choices)
        # The setting's own type says whether it is a whole number.
        low, high = (self.agent({key: x}).params.within([key])[key] for x in (dimension.low, dimension.high))
        if isinstance(low, bool):
            return CategoricalDistribution((False, True))
        if isinstance(low, int) and isinstance(high, int):
            return IntDistribution(low, high, log=dimension.log)
        return FloatDistribution(dimension.low, dimension.high, log=dimension.log)
