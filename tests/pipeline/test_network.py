"""Five hosts, each a network namespace, joined by a bridge that leads nowhere else. They share a disk."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

pytestmark = pytest.mark.slow
HOSTS = ("laptop", "scheduler", "tracking", "worker1", "worker2")
TWO_SEEDS = {"seeds": [0, 1], "agents": ["prb-mpc"], "pretrain.updates": 400, "runtime.experiment": "lab"}
NEW_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]


def inside(process):
    return ["nsenter", "--target", str(process.pid), "--user", "--net", "--preserve-credentials"]


@pytest.fixture
def hosts(wait_until):
    if not all(map(shutil.which, ("ip", "unshare", "nsenter"))) or subprocess.call([*NEW_NETWORK, "true"]):
        pytest.skip("this system makes no network namespaces")

    def namespace(*command):
        holder = stack.enter_context(subprocess.Popen([*command, "sleep", "3600"]))
        stack.callback(holder.kill)
        wait_until(lambda: psutil.Process(holder.pid).name() == "sleep")
        return holder

    def ip(where, *lines):
        subprocess.run([*inside(where), "ip", "-batch", "-"], input="\n".join(lines), text=True, check=True)

    with ExitStack() as stack:
        hub, made = namespace(*NEW_NETWORK), {}
        ip(hub, "link add bridge0 type bridge", "link set bridge0 up")
        for number, name in enumerate(HOSTS, start=1):
            host, address = namespace(*inside(hub), "unshare", "--net"), f"10.77.0.{number}"
            ip(
                hub,
                f"link add {name} type veth peer eth0 netns {host.pid}",
                f"link set {name} master bridge0 up",
            )
            ip(host, f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up")
            made[name] = SimpleNamespace(
                address=address,
                shell=inside(host),
                unplug=lambda name=name: ip(hub, f"link set {name} nomaster"),
            )
        yield made


def test_a_worker_that_is_cut_off_changes_no_score(hosts, new_project, start, wait_until, tmp_path):
    serial = new_project(TWO_SEEDS).score()
    project, store = new_project(TWO_SEEDS), new_project(TWO_SEEDS)
    (project.folder / "mlflow.db").unlink()

    def on(name, command, *arguments, **options):
        return start(command, *arguments, through=hosts[name].shell, **{"cwd": tmp_path} | options)

    def dask(name, *arguments):
        options = ["--host", hosts[name].address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return on(name, "dask", *arguments, *options)

    scheduler, tracking = f"tcp://{hosts['scheduler'].address}:8786", hosts["tracking"].address
    database = ["--backend-store-uri", f"sqlite:///{store.folder}/mlflow.db", "--workers", 1]
    server = on("tracking", "mlflow", "server", "--host", tracking, *database, cwd=store.folder)
    dask("scheduler", "scheduler", "--port", 8786)
    as_documented = ["--no-nanny", "--nthreads", 1, "--memory-limit", 0]
    workers = {name: dask(name, "worker", scheduler, *as_documented) for name in HOSTS[-2:]}
    wait_until(lambda: ":1388 00000000:0000 0A" in Path(f"/proc/{server.pid}/net/tcp").read_text())  # 5000

    environment = os.environ | {"MLFLOW_TRACKING_URI": f"http://{tracking}:5000"}
    assert on("laptop", "eaif", "init", project.folder).wait() == 0
    run = on(
        "laptop", "eaif", "run", "evaluate", "--scheduler", scheduler, cwd=project.folder, env=environment
    )

    def a_worker_past_a_checkpoint():
        assert run.poll() is None
        locks = {str(file.with_name("lock")) for file in project.folder.glob("checkpoints/*/*/last.ckpt")}
        held = {name: psutil.Process(worker.pid).open_files() for name, worker in workers.items()}
        return next((name for name, files in held.items() if locks & {file.path for file in files}), None)

    hosts[wait_until(a_worker_past_a_checkpoint)].unplug()
    assert run.wait() == 0
    assert project.outputs("agents") == serial.outputs("agents")
    for seed in (0, 1):
        ours, theirs = (
            each.read(f"evaluate/prb-mpc-{seed}/random/result.json") for each in (project, serial)
        )
        assert ours | {"seconds": 0} == theirs | {"seconds": 0}
    runs = store.runs("pretrain_prb")
    assert [each.info.status for each in runs] == ["FINISHED"] * 2
    assert list(map(store.points, runs)) == list(map(serial.points, serial.runs("pretrain_prb")))
