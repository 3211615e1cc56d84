"""Scoring agents on suites of arenas, and reporting what they did."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from episodic_aif.evaluation.scoring import evaluate

__all__ = ["evaluate"]


def __getattr__(name: str) -> Any:
    if name != "evaluate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from episodic_aif.evaluation.scoring import evaluate  # late, so that the settings import no arena

    return evaluate
