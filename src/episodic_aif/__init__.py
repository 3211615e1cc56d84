"""Deep active-inference agents that plan over episodic memories in the Animal-AI arena."""

import os

# Several dependencies report usage or download files unless told not to before their import.
for _name, _value in {
    "ANIMALAI_AUTO_DOWNLOAD": "0",
    "DO_NOT_TRACK": "true",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}.items():
    os.environ.setdefault(_name, _value)
