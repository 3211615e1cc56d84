import numpy as np
import pytest

from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.scores import Entry, Scores
from episodic_aif.evaluation.settings import ReportSettings, SuiteSettings
from episodic_aif.stages.params import Params, flatten


@pytest.fixture(scope="session")
def result():
    """A made-up evaluation of one agent with one seed: its episodes on the random suite and the maps."""

    def make(agent, seed, reward=0.0, meals=(10, 10, 5), imagined=1000, pass_rate=0.5):
        table = {
            "arena": ["random"],
            "category": [""],
            "trial": [0],
            "reward": [float(reward)],
            "steps": [1000],
        }
        table |= {colour: [count] for colour, count in zip(("green", "yellow", "red"), meals, strict=True)}
        played = Episodes(
            {name: np.array(column) for name, column in table.items()},
            curve={"steps": [500, 1000], "reward": [reward / 2, float(reward)]},
            imagined_steps=imagined,
            suite=SuiteSettings(arenas="random", rules="current"),
        )
        suites = {"random": played}
        if pass_rate is not None:
            maps = {
                f"{'near' if k < 50 else 'far'}/{k}": k < round(100 * pass_rate) for k in range(0, 100, 5)
            }
            suites["maps"] = outcomes(maps, SuiteSettings(arenas="maps"))
        return agent, seed, suites

    return make


def outcomes(passed, suite=None):
    count = len(passed)
    table = {
        "arena": np.array(list(passed)),
        "category": np.array([name.rpartition("/")[0] for name in passed]),
    }
    table |= {name: np.zeros(count, int) for name in ("trial", "green", "yellow", "red")}
    table |= {
        "passed": np.array(list(passed.values()), bool),
        "reward": np.ones(count),
        "steps": np.ones(count, int),
    }
    return Episodes(table, suite=suite or SuiteSettings(arenas="files", rules="current"))


@pytest.fixture(scope="session", name="outcomes")
def _outcomes():
    """Made-up episodes, one in each arena, from whether each passed."""
    return outcomes


@pytest.fixture(scope="session")
def scores_of():
    """The scores of some `result`s."""

    def make(results, **settings):
        scores = Scores(ReportSettings(**settings))
        for agent, seed, suites in results:
            for suite, played in suites.items():
                scores.add(agent, suite, seed, played, 70)
        return scores

    return make


@pytest.fixture(scope="session")
def compared(scores_of):
    """As `scores_of`, where `agents` gives the built-in that each is like, and its changes.

    By default the thesis's agents take single steps and learn no remainder, so that claims may compare them.
    """
    plain = {"arena.action_repeat": 1, "train_tem.remainder.learned": False}
    settings = flatten(Params().changed(plain).model_dump())

    def make(results, **agents):
        scores = scores_of(results)
        for name in scores.entries:
            like, change = agents.get(name, (name, {}))
            scores.entries[name] = Entry(like=like, settings=settings | change)
        return scores

    return make


@pytest.fixture(scope="session")
def study(result, scores_of):
    """Seeds differ widely, and each agent differs from the first by the same amount in all."""

    def make(offsets, curves=True, **settings):
        runs = [
            (agent, seed, reward + more)
            for agent, more in offsets.items()
            for seed, reward in enumerate([0, 9100, 9200, 9600, 50_000])
        ]
        scores = scores_of((result(*run, pass_rate=None) for run in runs), **settings)
        scores.curves = [
            {"agent": agent, "seed": seed, "train_steps": at, "steps": 50_000, "reward": reward / 2}
            for agent, seed, reward in runs
            for at in (10, 35, 70)
            if curves
        ]
        return scores

    return make


@pytest.fixture
def no_figures(monkeypatch):
    """For tests that look at none: drawing takes most of a report's time."""
    for module in ("suite_figure", "learning"):
        monkeypatch.setattr(f"episodic_aif.evaluation.report.{module}.files_of", lambda *_: {"png": b"drawn"})


@pytest.fixture(scope="session")
def painted():
    """Grey frames [..., side, side, 3], each with its given number of green sphere pixels."""
    from episodic_aif.arena.interface import SPHERE_RGB

    def make(pixels, side=32):
        green = np.arange(side * side).reshape(side, side) < np.asarray(pixels)[..., None, None]
        return np.where(green[..., None], SPHERE_RGB[0], np.uint8(120))

    return make
