"""The MLflow UI of a project, on loopback."""

import os
import socket
import sys
from pathlib import Path
from typing import NoReturn

from episodic_aif.errors import UserError
from episodic_aif.stages.params import load_params
from episodic_aif.stages.tracking import DATABASE, Tracker, tracking_uri

HOST = "127.0.0.1"


def serve(project: Path, port: int) -> NoReturn:
    """Become the server, so that Ctrl-C reaches it."""
    uri = tracking_uri(project)
    if uri.startswith(("http://", "https://")):
        raise UserError("MLFLOW_TRACKING_URI names a server, which has the UI: open it in a browser")
    if not os.environ.get("MLFLOW_TRACKING_URI") and not (project / DATABASE).exists():
        raise UserError(f"there is no {DATABASE} here: go to a project that has been run")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"cannot listen on port {port} ({cause}): choose another with --port") from error
    tracker = Tracker.connect(project, load_params(project / "params.yaml").runtime.experiment)
    page = f"http://{HOST}:{port}/#/experiments/{tracker.experiment_id}/runs?workflowType=machine_learning"
    print(f"In a few seconds the runs will be at {page}\nCtrl-C stops the server.", flush=True)
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")  # nine processes fewer
    options = ["--backend-store-uri", uri, "--host", HOST, "--port", str(port), "--workers", "1"]
    quiet = ["--uvicorn-opts", "--log-level warning"]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options, *quiet])
