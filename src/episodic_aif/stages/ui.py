"""The MLflow UI of a project, on loopback."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from episodic_aif.errors import UserError
from episodic_aif.stages.params import load_params
from episodic_aif.stages.tracking import DATABASE, Tracker, tracking_uri

HOST = "127.0.0.1"


def serve(project: Path, port: int) -> None:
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
    _run_until_stopped([sys.executable, "-m", "mlflow", "ui", *options, *quiet])


def _run_until_stopped(command: list[str]) -> None:
    """What the server says is passed on, except for its complaints at being stopped."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            sys.stderr.writelines(server.stdout or ())
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            server.terminate()
            server.communicate()
            return
    if server.returncode:
        raise UserError(f"the MLflow server stopped with status {server.returncode}")
