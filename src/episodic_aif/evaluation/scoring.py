"""`evaluate`: one agent on one suite, from Python or from `eaif evaluate`."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from episodic_aif.agents.base import Agent
from episodic_aif.agents.own.agent import OwnAgent, is_users
from episodic_aif.agents.store import load_on
from episodic_aif.errors import UserError
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.settings import SuiteSettings
from episodic_aif.evaluation.suites import Loader, Workers, play_suite
from episodic_aif.suite_names import as_text


def evaluate(
    agent: Any,
    suite: str | os.PathLike[str] = "random",
    *,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    record: bool = False,
    frames: bool = False,
    workers: int = 1,
    player: Path | None = None,
    code: str | Sequence[str] = (),
    **settings: Any,
) -> Episodes:
    """Play what `episodic_aif.load` accepts, or a live agent: any object with `act`.

    `settings` are those of a suite in params.yaml, and `code` is as in `episodic_aif.load`.
    With `record` or `out`, the result's `steps` hold what the agent believed and did at each step.
    With `frames`, they also hold what it saw, so that the episodes serve as demonstrations.
    `out` is a folder for episodes.csv, steps.npz and report.html.
    """
    chosen = checked_suite(suite, **settings)
    name, loader = _loader(agent, chosen, workers, code)
    if out is not None:
        from episodic_aif.evaluation.report import single  # only a report needs pandas and SciPy

        single.check(Path(out), chosen)
    record = record or out is not None
    with _processes(workers) as pool:
        episodes = play_suite(
            loader,
            chosen,
            seed,
            agent_seed=seed if is_users(name) else None,
            player=player,
            paths=record,
            beliefs=record,
            frames=frames,
            spool=_on_its_disk(Path(out)) if out is not None else None,
            workers=pool,
        )
    if out is not None:
        single.write(Path(out), name, seed, episodes)
    return episodes


def checked_suite(arenas: str | os.PathLike[str], **settings: Any) -> SuiteSettings:
    if isinstance(settings.get("goal"), os.PathLike):
        settings["goal"] = os.fspath(settings["goal"])
    try:
        return SuiteSettings(arenas=as_text(arenas), **settings)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise UserError(": ".join([*map(str, first["loc"][:2]), message])) from None


def _on_its_disk(out: Path) -> Path:
    """The system's folder for temporary files may lie in memory."""
    return next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())


def _loader(agent: Any, suite: SuiteSettings, workers: int, code: str | Sequence[str]) -> tuple[str, Loader]:
    """Its name, and what gives the agent for each batch of episodes."""
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent), partial(load_on, "cpu", agent, code=code)
    if workers != 1:
        raise UserError("a live agent plays in this process: leave `workers` out, or save it first")
    if suite.prefer:
        raise UserError("`prefer` would change a live agent for good: call its own `prefer`, if you mean to")
    if suite.goal:
        raise UserError("`goal` would change a live agent for good: give it to `load`, if you mean to")
    name = type(agent).__name__
    live = agent if isinstance(agent, Agent) else OwnAgent(agent, name)
    return name, lambda **_: live


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    if count == 1:
        yield map
        return
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield pool.map
    except BrokenExecutor as error:
        raise UserError("a worker was killed, perhaps for want of memory: try fewer workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # torch reads it on import; each worker gets one core
    sys.stdout = sys.stderr  # what an agent prints must not mix with the command's JSON
    warnings.formatwarning = lambda message, *_, **__: f"eaif: warning: {message}\n"
