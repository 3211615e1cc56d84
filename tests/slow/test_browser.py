"""Walks through report.html and `eaif ui`, in headless Chromium."""

import csv
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from episodic_aif.evaluation.colours import agent_colours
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
LINES = """() => [...document.querySelectorAll('.js-plotly-plot')]
    .filter(plot => plot.closest('[data-testid=experiment-view-compare-runs-card]')
        ?.querySelector('h4')?.textContent == 'reward')
    .flatMap(plot => plot.data ?? []).map(line => [line.name, line.y.at(-1), line.marker?.color])"""
OFF_THE_SCREEN = """() => [...document.querySelectorAll('th, td, dt, dd, p, img, svg, h1, h2, h3, .verdict')]
    .filter(each => each.checkVisibility())
    .filter(each => each.getBoundingClientRect().right > innerWidth
        || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 200))"""
WIDEST = Path(__file__).parents[2] / "results/study/report.html"  # the most agents and tables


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


@pytest.mark.parametrize("width", [390, 821, 1101, 1280, 1920])
@pytest.mark.parametrize("font", ["DejaVu Sans", "Liberation Sans"])  # as wide as Verdana, and as Arial
def test_a_stranger_can_read_the_report(page, unbroken, width, font):
    requested, report = [], unbroken.folder / "outputs/report"
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": width, "height": 768})
    for file in (WIDEST, report / "paths.html", report / "report.html"):
        page.goto(file.as_uri())
        page.add_style_tag(content=f"body {{ font-family: '{font}'; }}")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(OFF_THE_SCREEN) == []
        assert page.evaluate("[...document.images].every(each => each.naturalWidth)")
    assert all(url.startswith(("file:", "data:")) for url in requested)

    with (report / "scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["suite"] == "random"]
    best = page.locator(".found b").first
    assert max(rows, key=lambda row: float(row["reward"]))["agent"] in best.inner_text()
    assert best.bounding_box()["y"] < 300
    assert page.locator(".agents dt").all_inner_texts() == list(DEFAULT_AGENTS)
    assert page.locator(".verdicts .verdict").all_inner_texts() == ["undecided"] * 7
    assert page.get_by_text("A verdict needs 5 seeds").is_visible()

    figure = page.locator("#rollouts img")
    figure.click()
    assert figure.bounding_box()["width"] == figure.evaluate("image => image.naturalWidth") > 1000
    figure.click()
    assert figure.bounding_box()["width"] <= min(width, 1000)
    assert (
        -figure.bounding_box()["height"] < figure.bounding_box()["y"] < 768
    )  # the reader is back where she was


def test_agents_compare_and_images_and_trials_open(address, page, finished_project):
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def row(name):
        return page.get_by_role("row").filter(has=page.get_by_role("link", name=name))

    def list_the_runs():
        page.goto(address)
        page.evaluate("localStorage.clear(); sessionStorage.clear()")  # where MLflow keeps the last search
        page.goto("about:blank")
        page.goto(address)

    list_the_runs()
    search = page.get_by_placeholder("metrics.rmse < 1")  # the recipe in docs/pipeline.md
    search.fill("tags.stage = 'evaluate'")
    search.press("Enter")
    page.locator("label:has(input[value=CHART])").click()
    page.get_by_placeholder("Search metric charts").fill("^reward$")
    page.wait_for_function(f"new Set(({LINES})().map(([name]) => name)).size == {len(DEFAULT_AGENTS)}")
    lines = page.evaluate(LINES)
    curves = {name: end for name, end, _ in lines}
    assert {name: colour[:7] for name, _, colour in lines} == {
        f"{agent}-0": colour for agent, colour in agent_colours(DEFAULT_AGENTS).items()
    }
    with (finished_project / "outputs/report/scores.csv").open() as file:
        scores = {row["agent"]: row["reward"] for row in csv.DictReader(file) if row["suite"] == "random"}
    for agent in DEFAULT_AGENTS:
        assert curves[f"{agent}-0"] == pytest.approx(float(scores[agent]), abs=1e-3)

    list_the_runs()
    page.get_by_role("link", name="train_tem-0").click()
    page.get_by_text("Trains the model of tem-mcts").first.wait_for()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("rollouts", exact=True).click()
    page.get_by_text("step-0000060.png").click()
    page.wait_for_function("document.querySelector('img[alt^=rollouts]')?.naturalWidth > 100")

    list_the_runs()
    row("study-").wait_for()
    assert not page.get_by_role("link", name="trial-").count()  # they lie inside their study
    row("study-").get_by_role("button").first.click()
    trials = page.get_by_role("link", name=re.compile(r"^trial-\d"))
    trials.nth(1).wait_for()
    assert sorted(trials.all_inner_texts()) == ["trial-0", "trial-1"]
    assert page.get_by_role("link", name="final-").count() == 4  # the best and the defaults, on two seeds
    page.get_by_role("link", name="trial-0", exact=True).click()
    page.get_by_text("One trial of a study").first.wait_for()
    page.get_by_text("validation_reward", exact=True).first.wait_for()
    page.get_by_text("replay.alpha", exact=True).first.wait_for()

    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
