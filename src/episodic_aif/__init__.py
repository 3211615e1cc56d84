"""Deep active-inference agents that plan over episodic memories in the Animal-AI arena."""

import os
from typing import TYPE_CHECKING, Any

from episodic_aif.errors import UserError

if TYPE_CHECKING:
    from episodic_aif.agents.store import load

__all__ = ["UserError", "load"]

# Several dependencies report usage or download files unless told not to before their import.
for _name, _value in {
    "ANIMALAI_AUTO_DOWNLOAD": "0",
    "DO_NOT_TRACK": "true",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from episodic_aif.agents.store import load  # late, so that `eaif --help` imports no NumPy

    return load
