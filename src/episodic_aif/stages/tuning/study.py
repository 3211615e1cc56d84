"""Running a study: its trials in batches, each an MLflow run inside the study's."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.stages.experiment import Entrant
from episodic_aif.stages.jobs import Job, perform, train
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tracking import Run, Tracker
from episodic_aif.stages.tuning import chain, summary
from episodic_aif.stages.tuning.search import Search, Trial
from episodic_aif.stages.workers import Workers

OBJECTIVE = "validation_reward"
OBJECTIVE_STEPS = 100_000


def tune(project: Path, total: int | None, workers: Workers) -> dict[str, Any]:
    """Bring the project's study up to `total` trials, and write its results to `outputs/tune/`."""
    search = Search(load_params(project / "params.yaml"), project.resolve())
    search.check()
    project, settings = search.project, search.params.tune
    with exclusive(project / "checkpoints" / "tune.lock", "another study"):
        file = project / "studies" / f"{search.fingerprint}.json"
        _take_over_first_release(file, search)
        trials = _load_trials(file)
        tracker = Tracker.connect(project, search.params.runtime.experiment)
        name, tags = f"study-{search.fingerprint[:6]}", {"stage": "tune"}
        with tracker.run(name, search.fingerprint, search.constants, tags) as run:
            study = _Study(search, tracker, run.id)
            for _ in study.batches(trials, total or settings.trials, workers):
                _save(file, search, trials)
                _log_history(run, trials)
            _log_history(run, trials)
            if not (best := summary.best_of(trials)):
                raise UserError(f"every trial failed, the last with: {trials[-1].error}")
            for written in summary.write(search, trials, best, project / "outputs" / "tune"):
                run.log_file(written)
    return {"trials": len(trials), "best_value": best.means[-1], "best_params": best.settings}


def _save(file: Path, search: Search, trials: Sequence[Trial]) -> None:
    content = {"fingerprint": search.fingerprint, "settings": search.constants}
    storage.save_json(file, "study", content | {"trials": [asdict(trial) for trial in trials]})


def _take_over_first_release(file: Path, search: Search) -> None:
    """Release 0.1 named its studies in another way. One with these settings goes on under the new name."""
    if file.exists() or (agent := search.agent({})).start_from or agent.saved or agent.own:
        return
    now, defaults = search.constants, Params().within(search.constants)
    for old in sorted(file.parent.glob("[!.]*.json"), key=lambda path: -path.stat().st_mtime):
        with suppress(UserError):  # a damaged file may be any study's
            content = storage.load_json(old, "study")
            then = defaults | content.get("settings", {})
            differing = {key for key in now if then.get(key) != now[key]}
            differing |= {key for key in then if key.startswith("tune.") and key not in now}
            if "fingerprint" not in content and not differing:
                _save(file, search, _load_trials(old))
                old.unlink()
                return


def _load_trials(file: Path) -> list[Trial]:
    if not file.exists():
        if any(file.parent.glob("[!.]*.json")):
            print("The settings or the code have changed, so this is a new study.", file=sys.stderr)
        return []
    with storage.reading(file):
        try:
            return [Trial(**trial) for trial in storage.load_json(file, "study")["trials"]]
        except TypeError as error:
            raise ValueError(error) from error


def _log_history(run: Run, trials: Sequence[Trial]) -> None:
    for count, trial in enumerate(trials, start=1):
        if best := summary.best_of(trials[:count]):
            run.log_metrics({f"best_{OBJECTIVE}": best.means[-1]}, trial.number)
    run.flush()


@dataclass(frozen=True)
class _Study:
    search: Search
    tracker: Tracker
    run_id: str

    @property
    def scratch(self) -> Path:
        return self.tracker.project / "checkpoints" / "tune"

    @property
    def trials_scratch(self) -> Path:
        return self.scratch / f"trials-{self.search.fingerprint}"

    def batches(self, trials: list[Trial], total: int, workers: Workers) -> Iterator[None]:
        """Add to `trials`, and pause after each batch so that the caller can save them."""
        size = self.search.params.tune.batch
        with workers.open(self.tracker.project, min(size, total - len(trials))) as executor:
            while len(trials) < total:
                # A batch that an earlier total cut short is proposed again, and comes out the same.
                earlier = trials[: len(trials) - len(trials) % size]
                proposals = list(enumerate(self.search.propose(earlier), start=len(earlier)))
                wanted = proposals[len(trials) - len(earlier) : total - len(earlier)]
                futures = [executor.submit(self.run_trial, *proposal, earlier) for proposal in wanted]
                trials += [future.result() for future in futures]
                yield
                shutil.rmtree(self.trials_scratch, ignore_errors=True)

    def run_trial(self, number: int, settings: dict[str, Any], earlier: Sequence[Trial]) -> Trial:
        tags = {"stage": "trial", "mlflow.parentRunId": self.run_id}
        with self.tracker.run(
            f"trial-{number}", f"{self.search.fingerprint}-{number}", settings, tags
        ) as run:
            trial = Trial(number, settings, "complete")
            rounds = len(self.search.params.tune.seeds) * self.search.params.tune.rounds
            try:
                rewards = []
                for reward in self._rewards(self.search.agent(settings), number, run):
                    rewards.append(reward)
                    trial.means.append(fmean(rewards))
                    run.log_metrics({OBJECTIVE: trial.means[-1]}, len(rewards))
                    if len(rewards) < rounds and self.search.should_prune(earlier, trial.means):
                        trial = replace(trial, state="pruned")
                        break
            except Exception as error:
                if _is_outage(error):
                    raise
                cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                trial, run.outcome = replace(trial, state="failed", error=cause), "FAILED"
                run.set_tag("error", cause[:1000])
            run.set_tag("state", trial.state)
        print(f"trial {number} {trial.state}: {trial.error or f'{trial.means[-1]:,.1f}'}", file=sys.stderr)
        return trial

    def _rewards(self, agent: Entrant, number: int, run: Run) -> Iterator[float]:
        """One for each round of each seed, worked out only when it is asked for."""
        tune = self.search.params.tune
        touched = agent.stages_touched(tune.space)

        def place_and_perform(job: Job) -> Path:
            """What the space leaves alone is done once, for all trials, and logged in the study's run."""
            own = job.stage in touched
            scratch = self.trials_scratch / str(number) if own else self.scratch / "shared"
            host = run.id if own else self.run_id
            return perform(replace(job, kept_in=scratch), replace(self.tracker, host_run=host))

        for seed in tune.seeds:
            evaluation = train(agent, seed, self.search.project, place_and_perform)
            for round_ in range(1, tune.rounds + 1):
                name = f"{evaluation.name}-round-{round_}"
                job = replace(evaluation, seed=derive(seed, round_), purpose="validation", name=name)
                scores = chain.totals_in(place_and_perform(job))
                yield OBJECTIVE_STEPS * scores["reward"] / scores["steps"]


def _is_outage(error: Exception) -> bool:
    """A disk, a file or a server failed, not the trial's settings. It ends the study, which can resume."""
    return isinstance(error, OSError) or (isinstance(error, UserError) and error.__cause__ is not None)
