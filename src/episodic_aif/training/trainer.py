"""Running a learner under Lightning, with reports, progress, and checkpoints that resume it exactly."""

import logging
import math
import signal
import time
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins import CheckpointIO
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from tqdm import tqdm

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.progress import progress_bar
from episodic_aif.training.job import Journal
from episodic_aif.training.learner import Learner

REPORTS = 60  # in a run, if that leaves enough updates between them
UPDATES_PER_REPORT = (10, 500)
PICTURES = 4


def fit(
    learner: Learner, journal: Journal, checkpoint: Path, checkpoint_seconds: float, device: str, label: str
) -> None:
    """Train to the end, from `checkpoint` if it exists. An epoch is the span between two reports."""
    epoch_length = int(np.clip(learner.updates // REPORTS, *UPDATES_PER_REPORT))
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        # Lightning's advice on data loaders and idle accelerators does not apply here.
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        trainer = Trainer(
            accelerator=device,
            devices=1,
            max_epochs=math.ceil(learner.updates / epoch_length),
            callbacks=[_Reports(learner, journal, checkpoint, checkpoint_seconds, label)],
            # Under SLURM, Lightning would otherwise take independent workers for ranks of one job.
            plugins=[_CheckpointFile(), LightningEnvironment()],
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        trainer.fit(learner, range(epoch_length), ckpt_path=checkpoint if checkpoint.exists() else None)


class _Reports(Callback):
    def __init__(
        self, learner: Learner, journal: Journal, checkpoint: Path, seconds: float, label: str
    ) -> None:
        self.learner, self.journal, self.label = learner, journal, label
        self.checkpoint, self.seconds = checkpoint, seconds
        self.bar = tqdm(disable=True)  # until a checkpoint has said how much is done

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.saved_at = time.monotonic()
        self.bar = progress_bar(self.label, self.learner.updates, "update", self.learner.done)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        learner, before = self.learner, self.bar.n
        self.bar.update(learner.done - before)
        # A finite loss can still have an infinite gradient, and such weights must replace no good ones.
        if not all(weights.isfinite().all() for weights in learner.parameters()):
            raise UserError(f"the weights became NaN by update {learner.done}: lower the learning rates")
        self.journal.log_metrics(learner.report(), learner.done)
        if PICTURES * learner.done // learner.updates > PICTURES * before // learner.updates:
            for name, image in learner.pictures().items():
                self.journal.log_image(name, image, learner.done)
        if learner.done < learner.updates and time.monotonic() - self.saved_at >= self.seconds:
            self.journal.flush()  # first, so that no report before a checkpoint can be lost
            trainer.save_checkpoint(self.checkpoint, weights_only=False)
            self.saved_at = time.monotonic()

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, exception: BaseException) -> None:
        self.bar.close()
        if isinstance(exception, KeyboardInterrupt):
            raise exception  # Lightning would exit the process itself
        if isinstance(exception, SIGTERMException):
            raise SystemExit(128 + signal.SIGTERM)  # Lightning's own exit status would be 0


class _CheckpointFile(CheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        header = {"kind": "checkpoint", "format": storage.FORMAT}
        with storage.replacing(Path(path)) as temporary, temporary.open("wb") as file:
            try:
                torch.save(checkpoint | header, file)
            except RuntimeError as error:  # torch hides a failed write behind an error of its own
                raise error.__context__ or error from None

    def load_checkpoint(
        self, path: str | Path, map_location: Any = None, weights_only: bool | None = None
    ) -> dict[str, Any]:
        try:
            with storage.reading(Path(path)), zipfile.ZipFile(path) as archive:
                if damaged := archive.testzip():  # torch does not check its own checksums
                    raise zipfile.BadZipFile(f"bad checksum in {damaged}")
                checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        except UserError as error:
            raise UserError(f"{error}. Delete it to train this part from the start") from error
        storage.check_header(Path(path), checkpoint, "checkpoint")
        return checkpoint

    def remove_checkpoint(self, path: str | Path) -> None:
        Path(path).unlink(missing_ok=True)
