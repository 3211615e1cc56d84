"""Where work runs: in this process, on local Dask workers, or on an existing Dask cluster."""

import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from episodic_aif.errors import UserError
from episodic_aif.stages.digests import PACKAGE, digest_of

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
CONNECT_SECONDS = 10
REPEATS = 2  # of a task whose worker could not reach a server
DASK_SETTINGS = {
    "distributed.admin.tick.limit": "1h",
    # These wake 150 times a second for a dashboard that is off, and each time take the GIL from the job.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    # Dask's default hands every freed tensor back to the system, and the page faults halve training's speed.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}
_ONE_AT_A_TIME = threading.Lock()  # torch's settings belong to the process, not to a thread


class Unreachable(UserError):
    """A server did not answer. On a cluster, it may be that only this worker was cut off."""


@contextmanager
def environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Set these for one job, since its process goes on to others. None removes one."""

    def assign(values: Mapping[str, str | None]) -> None:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update({name: value for name, value in values.items() if value is not None})

    before = {name: os.environ.get(name) for name in variables}
    assign(variables)
    try:
        yield
    finally:
        assign(before)


def _source_digest() -> str:
    return digest_of(None, sorted(PACKAGE.rglob("*.py")))


_SOURCE_AT_IMPORT = _source_digest()


@dataclass(frozen=True)
class Workers:
    count: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.scheduler and self.count > 1:
            raise UserError("give --workers or --scheduler, not both")

    @contextmanager
    def open(self, project: Path, most: int) -> Iterator[Executor]:
        """An executor for up to `most` tasks at a time. Leaving it abandons those that are unfinished."""
        if not self.scheduler and min(self.count, most) <= 1:
            yield _ThisProcess()
            return
        import dask
        from distributed import KilledWorker

        with dask.config.set(DASK_SETTINGS), ExitStack() as stack:
            if self.scheduler:
                client = _connect(self.scheduler, stack)
            else:
                client = _start_locally(min(self.count, most), stack)
            try:
                yield _Cluster(client, project, _SOURCE_AT_IMPORT if self.scheduler else None)
            except KilledWorker as error:
                raise UserError(
                    "one job has killed several workers in turn, perhaps for lack of memory. "
                    "Saved work is kept: repeat the command"
                ) from error
            except CancelledError as error:
                raise UserError("lost the Dask scheduler. Saved work is kept: repeat the command") from error

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], project: Path) -> list[T]:
        """The result of each call, in their order."""
        with self.open(project, len(calls)) as executor:
            futures = [executor.submit(function, *arguments) for arguments in calls]
            return [future.result() for future in futures]


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*arguments, **named))
        return future


class _Cluster(Executor):
    def __init__(self, client: "Client", project: Path, source: str | None) -> None:
        self.executor, self.project, self.source = client.get_executor(pure=False), project, source

    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        outcome: Future[T] = Future()
        self._attempt(_Task(self.project, self.source, function, arguments, named), outcome, REPEATS)
        return outcome

    def _attempt(self, task: "_Task", outcome: Future[Any], repeats: int) -> None:
        """Dask itself repeats the task of a worker that stays away. One that comes back reports a failure."""

        def settle(attempt: Future[Any]) -> None:
            with suppress(InvalidStateError):  # the caller has cancelled it
                try:
                    if repeats and isinstance(attempt.exception(), Unreachable):
                        self._attempt(task, outcome, repeats - 1)
                    else:
                        outcome.set_result(attempt.result())
                except BaseException as error:
                    outcome.set_exception(error)

        self.executor.submit(task).add_done_callback(settle)


@dataclass(frozen=True)
class _Task:
    """Called on a worker. Dask would take plain arguments apart and rebuild them."""

    project: Path
    source: str | None  # the digest of the client's code, if the worker may have other code
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    named: dict[str, Any]

    def __call__(self) -> Any:
        from distributed import get_worker

        worker = f"the worker at {get_worker().address}"
        # It imports lazily, so both what it has loaded and what it would load have to match.
        if self.source and {_SOURCE_AT_IMPORT, _source_digest()} != {self.source}:
            raise UserError(f"{worker} has other code: install this episodic-aif there, and restart it")
        if not (self.project / "params.yaml").exists():
            raise UserError(f"{worker} cannot see {self.project}: workers must share it at that path")
        # As in a script. Dask's nanny makes a worker a spawned daemon, which may start no process.
        multiprocessing.current_process().daemon = False
        multiprocessing.set_start_method(None, force=True)
        with _ONE_AT_A_TIME:
            return self.function(*self.arguments, **self.named)


def _start_locally(count: int, stack: ExitStack) -> "Client":
    from distributed import Client, LocalCluster

    # Given no host, Dask would open a socket toward a public address to find its own.
    cluster = LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))


def _connect(address: str, stack: ExitStack) -> "Client":
    from distributed import Client

    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if scheme not in ("", "tcp", "tls") or not host or not port.isdecimal() or int(port) > 65535:
        raise UserError(f"--scheduler takes an address such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, TypeError) as error:  # TypeError: tls:// with no certificates set up
        raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    if not client.nthreads():
        print(f"Waiting for a worker to join {address}.", file=sys.stderr)
    return client
