"""MLflow runs that a repeated job carries on, without logging any point twice."""

import logging
import os
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import unquote

import numpy as np

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.git import git
from episodic_aif.stages.descriptions import describe
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.workers import Unreachable, environment

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"
KIND = {"mlflow.experimentKind": "custom_model_development"}  # or the UI opens on its pages for LLMs
FLUSH_SECONDS = 10  # a call costs as much as thirty points, so points travel in batches


def tracking_uri(project: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _database_uri(_lasting(project.resolve()))


def _lasting(project: Path) -> Path:
    """`dvc exp run --temp` and `--queue` work in a copy that is then deleted. Its runs are the original's."""
    root = Path(os.environ.get("DVC_ROOT", project)).resolve()
    if not project.is_relative_to((root / ".dvc" / "tmp").resolve()):
        return project
    copy = next(folder for folder in (project, *project.parents) if (folder / ".dvc").is_dir())
    return root / project.relative_to(copy)


def _database_uri(project: Path) -> str:
    path = str(project.resolve() / DATABASE)
    if "?" in path or unquote(path) != path:
        raise UserError(f"MLflow cannot open {path}: move the project to a path without ? or %")
    return f"sqlite:///{path}"


def _client(uri: str) -> "MlflowClient":
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # the default waits for minutes
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")  # a cut-off worker keeps its job until then
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from mlflow import MlflowClient

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.ERROR)
    return MlflowClient(uri)


@contextmanager
def _reaching(uri: str) -> Iterator[None]:
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
        cause = str(error).partition("\n")[0]
        if silent := "Max retries exceeded" in cause or "timed out" in cause:
            cause = "no answer, or only errors"
        message = f"MLflow at {uri} failed: {cause[:200]}. Saved work is kept: repeat the command"
        kind = Unreachable if silent else UserError
        raise kind(re.sub(r"://[^/@\s]+@", "://", message)) from error  # without any password


@dataclass(frozen=True)
class Tracker:
    """An experiment's address. It can be sent to a worker."""

    uri: str
    experiment_id: str
    project: Path
    commit: str
    owner: str  # tells this project's runs from those of others on a shared server
    host_run: str | None = None  # if set, each job logs into this run, under its own name
    dvc_experiment: str = ""

    @classmethod
    def connect(cls, project: Path, experiment: str, own: bool = False) -> Self:
        """Create the database and the experiment where needed. Call it before any worker starts.

        With `own`, it is the project's own database even if MLFLOW_TRACKING_URI names another.
        """
        own = own or not os.environ.get("MLFLOW_TRACKING_URI")
        project = project.resolve()
        home = _lasting(project)
        uri = _database_uri(home) if own else tracking_uri(project)
        with _reaching(uri), exclusive(home / f"{DATABASE}.lock"):
            if own and not (home / DATABASE).exists():
                for leftover in home.glob(".partial-*.db*"):
                    leftover.unlink()
                with storage.replacing(home / DATABASE) as temporary:  # a half-built schema is useless
                    _client(f"sqlite:///{temporary}").search_experiments()
            client = _client(uri)
            found = client.get_experiment_by_name(experiment)
            artifacts = (home / "mlruns").as_uri() if own else None
            if found and found.lifecycle_stage == "deleted":
                raise UserError(f"the MLflow experiment {experiment} was deleted: change runtime.experiment")
            if found and artifacts and found.artifact_location != artifacts:
                _move_artifacts(home / DATABASE, found.artifact_location, artifacts)
            identifier = (
                found.experiment_id if found else client.create_experiment(experiment, artifacts, KIND)
            )
        owner, name = "" if own else str(home), os.environ.get("DVC_EXP_NAME", "")
        commit = git(project, "rev-parse", "--verify", "HEAD")
        return cls(uri, identifier, project, commit, owner, dvc_experiment=name)

    def open_run(
        self, name: str, fingerprint: str, settings: Mapping[str, Any], tags: Mapping[str, str]
    ) -> "Run":
        """This project's run with that fingerprint, or else a new one."""
        with _reaching(self.uri):
            client = _client(self.uri)
            matches = client.search_runs([self.experiment_id], f"tags.fingerprint = '{fingerprint}'")
            if found := [run for run in matches if run.data.tags.get("project", "") == self.owner]:
                identifier = found[0].info.run_id
                client.update_run(identifier, status="RUNNING")
            else:
                known = {
                    "fingerprint": fingerprint,
                    "project": self.owner,
                    "version": version("episodic-aif"),
                    "mlflow.source.git.commit": self.commit,
                    "mlflow.note.content": describe(tags),
                    "dvc_experiment": self.dvc_experiment,
                }
                known = {key: value for key, value in known.items() if value} | dict(tags)
                identifier = client.create_run(self.experiment_id, tags=known, run_name=name).info.run_id
        run = Run(self.uri, identifier)
        run.log_settings(settings)
        return run

    @contextmanager
    def run(
        self, name: str, fingerprint: str, settings: Mapping[str, Any], tags: Mapping[str, str]
    ) -> Iterator["Run"]:
        if self.host_run:
            run = Run(self.uri, self.host_run, f"{name}/")
            yield run
            run.flush()
            return
        run = self.open_run(name, fingerprint, settings, tags)
        try:
            yield run
        except Unreachable:
            raise  # asking again would only hold the job's lock for longer
        except BaseException as error:
            with suppress(UserError):
                run.end("FAILED" if isinstance(error, Exception) else "KILLED")
            raise
        run.end(run.outcome)


class Run:
    """A point that the run has already, by key and step, is not logged again, unless it is a new pass."""

    def __init__(self, uri: str, identifier: str, prefix: str = "") -> None:
        self.uri, self.id, self.prefix = uri, identifier, prefix
        self.outcome = "FINISHED"  # unless an exception ends it
        with _reaching(uri):
            self.client = _client(uri)
            stored = self.client.get_run(identifier)
            points = [
                point
                for key in stored.data.metrics
                if key.startswith(_metric_key(f"{prefix}_")[:-1])
                for point in self.client.get_metric_history(identifier, key)
            ]
        self.experiment_id: str = stored.info.experiment_id
        self._settings = set(stored.data.params)
        self._points = set[tuple[str, int, str]]()
        self._steps: dict[str, set[int]] = defaultdict(set)  # by key: those of its latest pass
        self._latest: dict[str, int] = {}  # by key: the last step given to this object
        for point in sorted(points, key=lambda point: (point.timestamp, point.step)):
            if point.step in self._steps[point.key]:
                self._steps[point.key].clear()
            self._steps[point.key].add(point.step)
            self._points.add((point.key, point.step, f"{point.value:.8g}"))
        self._waiting: list[tuple[str, float, int, int]] = []
        self._flushed_at = time.monotonic()

    def log_settings(self, settings: Mapping[str, Any]) -> None:
        """MLflow lets no logged setting change, so the first value stands."""
        from mlflow.entities import Param

        named = {_key(self.prefix + key): str(value) for key, value in settings.items()}
        with _reaching(self.uri):
            self.client.log_batch(
                self.id, params=[Param(key, named[key]) for key in named.keys() - self._settings]
            )
        self._settings |= named.keys()

    def log_metrics(self, values: Mapping[str, float], step: int = 0, passes: bool = False) -> None:
        """With `passes`, a key may go over its steps again, as it does in a second `fit`."""
        now = int(time.time() * 1000)
        for name, value in values.items():
            key, rounded = _metric_key(self.prefix + name), f"{value:.8g}"  # the UI shows every digit
            if passes and step <= self._latest.get(key, step - 1):
                self._steps[key].clear()
            self._latest[key] = step
            if step not in self._steps[key] and (key, step, rounded) not in self._points:
                self._steps[key].add(step)
                self._points.add((key, step, rounded))
                self._waiting.append((key, float(rounded), now, step))
        if time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.flush()

    def log_image(self, name: str, image: np.ndarray, step: int) -> None:
        # Named by the step alone, so that a repeat overwrites it.
        with _reaching(self.uri):
            self.client.log_image(self.id, image, artifact_file=f"{self.prefix}{name}/step-{step:07}.png")

    def log_file(self, path: Path) -> None:
        with _reaching(self.uri):
            self.client.log_artifact(self.id, str(path), self.prefix.rstrip("/") or None)

    @contextmanager
    def active(self) -> Iterator[None]:
        """MLflow's own functions, such as `mlflow.log_metric`, go to this run, also from a child process."""
        import mlflow

        variables = {
            "MLFLOW_TRACKING_URI": self.uri,
            "MLFLOW_EXPERIMENT_ID": self.experiment_id,
            "MLFLOW_EXPERIMENT_NAME": None,
            "MLFLOW_RUN_ID": self.id,
        }
        with environment(variables):
            try:
                yield
            finally:
                with _reaching(self.uri):
                    while mlflow.active_run():
                        mlflow.end_run()
                mlflow.set_tracking_uri(None)  # type: ignore[arg-type]  # forgets any that was set

    def set_tag(self, key: str, value: str) -> None:
        with _reaching(self.uri):
            self.client.set_tag(self.id, key, value)

    def flush(self) -> None:
        from mlflow.entities import Metric

        if self._waiting:
            with _reaching(self.uri):
                self.client.log_batch(self.id, metrics=[Metric(*point) for point in self._waiting])
        self._waiting, self._flushed_at = [], time.monotonic()

    def end(self, status: str) -> None:
        self.flush()
        with _reaching(self.uri):
            self.client.set_terminated(self.id, status)


def _key(name: str) -> str:
    """MLflow refuses most punctuation, which users' names may hold."""
    return re.sub(r"[^\w. -]", "_", name)[:250]


def _metric_key(name: str) -> str:
    """It may have slashes, but has to be a plain relative path: no part is empty or begins with dots."""
    parts = (re.sub(r"^\.+|^$", "_", _key(part)) for part in name.split("/"))
    return "/".join(parts)[:250].rstrip("/.")


def _move_artifacts(database: Path, old: str, new: str) -> None:
    """MLflow records absolute paths, so a moved or copied project would use the original's images.

    Its client cannot change them.
    """
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            change = f"{column} = :new || substr({column}, length(:old) + 1)"
            connection.execute(
                f"UPDATE {table} SET {change} WHERE instr({column}, :old) = 1", {"old": old, "new": new}
            )
