"""Running a study: cheap trials in batches, then the final. Each is an MLflow run inside the study's."""

import math
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.stages.digests import digest_of
from episodic_aif.stages.experiment import Entrant, warn_of_cpu
from episodic_aif.stages.jobs import Job, perform, train
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.observed_inputs import Reads
from episodic_aif.stages.params import load_params
from episodic_aif.stages.tracking import Run, Tracker
from episodic_aif.stages.tuning import duration, objective, summary
from episodic_aif.stages.tuning.final import Arm, Final, final_seeds, judge
from episodic_aif.stages.tuning.search import Search, Trial, ranked
from episodic_aif.stages.tuning.stored import open_study, save_study
from episodic_aif.stages.workers import Workers


def tune(project: Path, total: int | None, workers: Workers) -> dict[str, Any]:
    """Bring the project's study up to `total` trials, hold its final, and write `outputs/tune/`."""
    search = Search(load_params(project / "params.yaml"), project.resolve())
    search.check()
    project, settings = search.project, search.params.tune
    total = total or settings.trials
    with exclusive(project / "checkpoints" / "tune.lock", "another study"):
        search, trials = open_study(search)
        _announce(search, max(0, total - len(trials)), workers)
        tracker = Tracker.connect(project, search.params.runtime.experiment)
        name, tags = f"study-{search.name[:6]}{search.name[16:]}", {"stage": "tune"}
        at_once = max(min(settings.batch, total - len(trials)), settings.finalists * settings.final_seeds)
        with (
            tracker.run(name, search.name, search.constants, tags) as run,
            workers.open(project, at_once) as executor,
        ):
            study = _Study(search, tracker, run.id)
            for _ in study.batches(trials, total, executor):
                save_study(search, trials)
                _log_history(run, search, trials)
            _log_history(run, search, trials)
            if not ranked(trials):
                raise UserError(f"every trial failed, the last with: {trials[-1].error}")
            final = study.final(trials, executor)
            for written in summary.write(search, trials, final, project / "outputs" / "tune"):
                run.log_file(written)
    return summary.outcome(search, trials, final)


def _announce(search: Search, trials: int, workers: Workers) -> None:
    agent, tune = search.agent({}), search.params.tune
    for caution in objective.cautions(agent, search.params, search.project):
        print(f"eaif: warning: {caution}.", file=sys.stderr)
    warn_of_cpu((agent, stage) for stage in (*agent.stages, "evaluate"))
    full, at_once = search.agent({}, cheap=False), tune.batch if workers.scheduler else workers.count
    searching = len(tune.seeds) * _seconds(search, agent, trials) / min(at_once, tune.batch)
    deciding = tune.final_seeds * _seconds(search, full, tune.finalists and tune.finalists + 1) / at_once
    print(
        f"Tuning {agent.name} for its {objective.MEANINGS[search.measure]} on {next(iter(agent.suites))}. "
        f"This will take roughly {duration.in_words(searching + deciding)} for {trials} trials"
        f"{' and the final' if deciding else ''}, {at_once} at a time, less what is pruned or done already.",
        file=sys.stderr,
    )


def _seconds(search: Search, agent: Entrant, variants: int) -> float:
    """For one seed of this many variants of the agent."""
    touched = agent.stages_touched(search.varied)
    once = duration.seconds(agent, search.project, set(agent.stages) - touched, 0)
    each = duration.seconds(agent, search.project, touched, search.params.tune.rounds)
    return bool(variants) * once + variants * each


def _log_history(run: Run, search: Search, trials: Sequence[Trial]) -> None:
    for count, trial in enumerate(trials, start=1):
        if best := ranked(trials[:count]):
            run.log_metrics({f"best_validation_{search.measure}": best[0].means[-1]}, trial.number)
    run.flush()


@dataclass(frozen=True)
class _Study:
    search: Search
    tracker: Tracker
    run_id: str

    @property
    def shared_scratch(self) -> Path:
        return self.tracker.project / "checkpoints" / "tune" / "shared"

    @property
    def trials_scratch(self) -> Path:
        return self.shared_scratch.with_name(f"trials-{self.search.name}")

    def batches(self, trials: list[Trial], total: int, executor: Executor) -> Iterator[None]:
        """Add to `trials`, and pause after each batch so that the caller can save them."""
        size, before, started = self.search.params.tune.batch, len(trials), time.monotonic()
        if trials and trials[0].own and trials[0].settings != self.search.own:  # as after `eaif apply`
            trials[0] = executor.submit(self.run_trial, 0, self.search.own, []).result()
            yield
        while len(trials) < total:
            # A batch that an earlier total cut short is proposed again, and comes out the same.
            earlier = trials[: len(trials) - len(trials) % size]
            proposals = list(enumerate(self.search.propose(earlier), start=len(earlier)))
            wanted = proposals[len(trials) - len(earlier) : total - len(earlier)]
            futures = [executor.submit(self.run_trial, *proposal, earlier) for proposal in wanted]
            trials += [future.result() for future in futures]
            yield
            shutil.rmtree(self.trials_scratch, ignore_errors=True)
            if left := total - len(trials):
                pace = (time.monotonic() - started) / (len(trials) - before)
                print(
                    f"At this pace, the other trials take {duration.in_words(left * pace)}.", file=sys.stderr
                )

    def run_trial(self, number: int, settings: dict[str, Any], earlier: Sequence[Trial]) -> Trial:
        search, tune = self.search, self.search.params.tune
        trial = Trial(number, settings, "complete", own=number == 0)
        with self._attempt(f"trial-{number}", "trial", settings) as (run, failure):
            agent = search.agent(settings if trial.own else search.fixed | settings)
            scratch, values = self.trials_scratch / str(number), []
            by_seed = (self._values(agent, seed, scratch, run, trial.read) for seed in tune.seeds)
            for value in chain.from_iterable(by_seed):
                values.append(value)
                trial.means.append(fmean(values))
                run.log_metrics({f"validation_{search.measure}": trial.means[-1]}, len(values))
                if len(values) < len(tune.seeds) * tune.rounds and search.should_prune(earlier, trial.means):
                    trial = replace(trial, state="pruned")
                    break
            run.set_tag("state", trial.state)
        if failure:
            trial = replace(trial, state="failed", error=failure[0])
        said = trial.error or objective.shown(trial.means[-1], search.measure)
        print(f"trial {number} {trial.state}: {said}", file=sys.stderr)
        return trial

    def final(self, trials: Sequence[Trial], executor: Executor) -> Final:
        """Its jobs are kept, so a study that is carried on runs only its new finalists."""
        search = self.search
        seeds = final_seeds(search.params) if search.params.tune.finalists else []
        arms = [Arm(None, search.own)]
        arms += [Arm(trial.number, search.fixed | trial.settings) for trial in search.finalists(trials)]
        futures = [[executor.submit(self.run_arm, arm, seed) for seed in seeds] for arm in arms]
        for index, by_seed in enumerate(futures):
            played = [future.result() for future in by_seed]
            error = next((error for _, error in played if error), "")
            arms[index] = replace(arms[index], values=[value for value, _ in played], error=error)
        if all(arm.error for arm in arms):
            raise UserError(
                f"at the full budget every finalist failed, and the defaults with: {arms[0].error}"
            )
        return judge(seeds, arms[0], arms[1:], search.params.report.confidence)

    def run_arm(self, arm: Arm, seed: int) -> tuple[float, str]:
        """Its value on this seed, or why there is none."""
        agent, value = self.search.agent(arm.settings, cheap=False), math.nan
        settings = agent.params.within([*arm.settings, *self.search.params.tune.budget]) | {"seed": seed}
        with self._attempt(f"final-{arm.name}-{seed}", "final", settings) as (run, failure):
            value = fmean(self._values(agent, seed, self.shared_scratch, run, {}))
            run.log_metrics({f"final_{self.search.measure}": value})
        said = failure[0] if failure else objective.shown(value, self.search.measure)
        print(f"final, {arm.name} on seed {seed}: {said}", file=sys.stderr)
        return value, "".join(failure)

    @contextmanager
    def _attempt(self, name: str, stage: str, settings: dict[str, Any]) -> Iterator[tuple[Run, list[str]]]:
        """A run inside the study's. If the settings make it fail, the list gets the cause."""
        tags, failure = {"stage": stage, "mlflow.parentRunId": self.run_id}, list[str]()
        with self.tracker.run(name, digest_of([self.search.name, name, settings]), settings, tags) as run:
            try:
                yield run, failure
            except Exception as error:
                if _is_outage(error):
                    raise
                failure.append(
                    str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                )
                run.outcome = "FAILED"
                run.set_tag("error", failure[0][:1000])
                run.set_tag("state", "failed")

    def _values(self, agent: Entrant, seed: int, scratch: Path, run: Run, read: Reads) -> Iterator[float]:
        """One for each round, worked out only when it is asked for. `read` gains what its jobs read."""
        touched = agent.stages_touched(self.search.varied)

        def place_and_perform(job: Job) -> Path:
            """What the space leaves alone is done once, for all trials, and logged in the study's run."""
            kept_in, host = (scratch, run.id) if job.stage in touched else (self.shared_scratch, self.run_id)
            job = replace(job, kept_in=kept_in)
            try:
                return perform(job, replace(self.tracker, host_run=host))
            finally:
                read.update(job.read())

        evaluation = train(agent, seed, self.search.project, place_and_perform)
        for round_ in range(1, self.search.params.tune.rounds + 1):
            name = f"{evaluation.name}-round-{round_}"
            job = replace(evaluation, seed=derive(seed, round_), purpose="validation", name=name)
            yield objective.value_in(place_and_perform(job))


def _is_outage(error: Exception) -> bool:
    """A disk, a file or a server failed, not the trial's settings. It ends the study, which can resume."""
    return isinstance(error, OSError) or (isinstance(error, UserError) and error.__cause__ is not None)
