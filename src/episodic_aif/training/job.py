"""What a stage's function is given: `function(job, journal)`. The pipeline supplies both."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np


class Journal(Protocol):
    """Where reports go."""

    def log_metrics(self, values: Mapping[str, float], step: int = 0) -> None: ...

    def log_image(self, name: str, image: "np.ndarray", step: int) -> None: ...

    def flush(self) -> None: ...


class Job(Protocol):
    """One stage's work for one seed. It runs in the project's folder, from which modules can be imported."""

    @property
    def params(self) -> Any:
        """params.yaml with the agent's changes. Read only `runtime` and what the stage declares."""

    @property
    def seed(self) -> int: ...

    @property
    def name(self) -> str:
        """A label for progress bars."""

    @property
    def inputs(self) -> Mapping[str, Path]:
        """By stage: the folder that it wrote."""

    @property
    def start_from(self) -> Path | None:
        """The folder of a saved agent of this family, to carry on from."""

    @property
    def code(self) -> tuple[str, ...]:
        """The FILE.py:NAME that params.yaml names for it, which alone a saved agent may run."""

    @property
    def out(self) -> Path:
        """A folder for its outputs. It starts empty, and lasts as long as `checkpoint` does."""

    @property
    def checkpoint(self) -> Path:
        """A file that outlasts an interruption."""

    def device(self) -> str:
        """Set torch up for this job, and say where its networks go."""

    def record_of(self, stage: str) -> dict[str, Any]:
        """What the job of one of its inputs gave to `save_record`."""

    def save_record(self, train_steps: int, **more: Any) -> None:
        """Say how its outputs came about. The report draws `curve`: [{train_steps, steps, reward, ...}]."""
