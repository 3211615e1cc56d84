"""The Lightning logger of a user's `train`. Like `MLFlowLogger`, it has a client and a run's id."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import Logger

from episodic_aif.stages.params import flatten
from episodic_aif.stages.tracking import Run


class RunLogger(Logger):
    def __init__(self, run: Run, log: Callable[[Mapping[str, float], int], None], scratch: Path) -> None:
        super().__init__()
        self.experiment, self.run_id = run.client, run.id
        self._run, self._log, self._scratch = run, log, scratch

    @property
    def name(self) -> str:
        return "lightning"

    @property
    def version(self) -> int:
        return 0

    @property
    def save_dir(self) -> str:
        """Lightning's default checkpoints go here, and not into the project's folder."""
        return str(self._scratch)

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self._log(metrics, step or 0)

    def log_hyperparams(self, params: Any, *arguments: Any, **keywords: Any) -> None:
        self._run.log_settings(flatten(vars(params) if isinstance(params, Namespace) else params))
