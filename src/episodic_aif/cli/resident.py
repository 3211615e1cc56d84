"""One process does all the stages of a `dvc repro`, so that torch, Lightning and MLflow are imported once.

DVC starts a command for each stage. The first starts this process, which shares DVC's terminal and process
group, and each hands it a stage's name and waits for the exit status. It ends with DVC, or with a failure.
"""

import hashlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from episodic_aif.errors import UserError

IDLE_SECONDS = 30
_serving = False


def hand_over(stage: str) -> int | None:
    """The stage's exit status, or None if this process has to do it itself."""
    if _serving or "DVC_STAGE" not in os.environ:
        return None
    address = Path(tempfile.gettempdir()) / f"eaif-{_identity()}"
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            if not address.exists():
                _start(address)
            if address.stat().st_uid != os.getuid():
                return None
            connection.connect(str(address))
            connection.sendall(stage.encode())
            if not connection.recv(1):  # it was just ending
                return None
        except OSError:
            return None
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the stage itself
        if not (status := connection.recv(1)):
            address.unlink(missing_ok=True)
            raise UserError(f"{stage} was killed, perhaps for lack of memory. Saved work is kept: repeat it")
    return status[0]


def _identity() -> str:
    """Only the same DVC, in the same folder and with the same variables and code, is served."""
    variables = sorted(item for item in os.environ.items() if item[0] != "DVC_STAGE")
    digest = hashlib.sha256(ascii((os.getppid(), Path.cwd(), sys.executable, variables)).encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


def _start(address: Path) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        address.chmod(0o600)
        listener.listen()
        code = f"import {__name__} as resident; resident.serve({listener.fileno()}, {os.getppid()})"
        subprocess.Popen([sys.executable, "-P", "-c", code], pass_fds=[listener.fileno()])


def serve(descriptor: int, dvc: int) -> None:
    global _serving
    _serving = True
    listener, status, since = socket.socket(fileno=descriptor), 0, time.monotonic()
    listener.set_inheritable(False)
    listener.settimeout(0.05)
    with listener, suppress(KeyboardInterrupt):
        try:
            while not status and time.monotonic() - since < IDLE_SECONDS and _is_running(dvc):
                with suppress(TimeoutError):
                    status, since = _answer(listener.accept()[0]), time.monotonic()
        finally:
            Path(listener.getsockname()).unlink(missing_ok=True)


def _is_running(process: int) -> bool:
    import psutil

    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process).status() != psutil.STATUS_ZOMBIE
    return False


def _answer(connection: socket.socket) -> int:
    from episodic_aif.cli import main

    def end_with_the_command() -> None:
        with connection, suppress(OSError):
            connection.recv(1)
        if not done.is_set():
            os.kill(os.getpid(), signal.SIGKILL)

    connection.setblocking(True)
    sys.argv, done, status = ["eaif", "stage", connection.recv(1000).decode()], threading.Event(), 0
    connection.sendall(b"+")
    threading.Thread(target=end_with_the_command, daemon=True).start()
    try:
        main()
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    done.set()
    connection.sendall(bytes([status % 256]))
    return status
