"""A walk through `eaif ui` in headless Chromium."""

import csv
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from episodic_aif.stages.params import DEFAULT_AGENTS
from episodic_aif.stages.tuning.study import tune
from episodic_aif.stages.workers import Workers

pytestmark = pytest.mark.slow
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
CURVES = "() => document.querySelector('.js-plotly-plot')?.data?.map(l => [l.name, l.y.at(-1)])"


@pytest.fixture
def address(finished_project, environment, monkeypatch):
    """What `eaif ui` prints, in a project that has a study too."""
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    tune(finished_project, 2, Workers())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"cwd": finished_project, "env": environment, "process_group": 0, "text": True}
    with subprocess.Popen(["eaif", "ui", "--port", str(port)], stdout=subprocess.PIPE, **options) as server:
        try:
            printed = server.stdout.readline().split()[-1]
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield printed
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1700, "height": 1100})
        page.set_default_timeout(240_000)
        yield page
        browser.close()


def test_agents_compare_and_images_and_trials_open(address, page, finished_project):
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def row(name):
        return page.get_by_role("row").filter(has=page.get_by_role("link", name=name))

    def list_the_runs():
        page.goto("about:blank")
        page.goto(address)

    list_the_runs()
    for agent in DEFAULT_AGENTS:
        row(f"{agent}-0").locator(".ag-checkbox-input").click()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("link", name="reward", exact=True).click()
    page.wait_for_function(f"new Set(({CURVES})()?.map(([name]) => name)).size == {len(DEFAULT_AGENTS)}")
    curves = dict(page.evaluate(CURVES))
    with (finished_project / "outputs/report/scores.csv").open() as file:
        scores = {row["agent"]: row["reward"] for row in csv.DictReader(file) if row["suite"] == "random"}
    for agent in DEFAULT_AGENTS:
        assert curves[f"{agent}-0"] == pytest.approx(float(scores[agent]), abs=1e-3)

    list_the_runs()
    page.get_by_role("link", name="train_tem-0").click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("rollouts", exact=True).click()
    page.get_by_text("step-0000060.png").click()
    page.wait_for_function("document.querySelector('img[alt^=rollouts]')?.naturalWidth > 100")

    list_the_runs()
    row("study-").get_by_role("button").first.click()
    row("trial-1").wait_for()
    assert page.get_by_role("link", name="trial-").count() == 2
    page.get_by_role("link", name="trial-0").click()
    page.get_by_text("validation_reward", exact=True).first.wait_for()
    page.get_by_text("replay.alpha", exact=True).first.wait_for()

    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
