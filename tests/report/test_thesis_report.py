"""The thesis's part of the report, from untrained models and made-up recordings."""

import csv
import json
import re
from unittest.mock import Mock

import numpy as np
import pytest

from episodic_aif.agents.thesis.accumulation import Trace
from episodic_aif.agents.thesis.report import contribute, supplement
from episodic_aif.agents.thesis.report.pairs import AGENTS
from episodic_aif.agents.thesis.report.rollouts import Rollouts
from episodic_aif.agents.thesis.report.training_figures import G_TERMS
from episodic_aif.agents.thesis.report.training_run import BufferSample, TrainingRun
from episodic_aif.agents.thesis.stage_settings import JumpGateSettings
from episodic_aif.evaluation.report import record
from episodic_aif.evaluation.report.writing import write_run
from episodic_aif.stages.params import Params


@pytest.fixture(scope="module")
def models(thesis_model):
    timescales = {"online": "objective", "PRB": "objective", "TEM": "subjective"}
    return {name: thesis_model(16, timescale=timescale) for name, timescale in timescales.items()}


def rollouts(models, frames):
    """Each holds one action, and all comes about as imagined."""
    actions, steps = np.indices(frames.shape[:2])
    return dict.fromkeys(models, Rollouts(actions[:, 1:] % 3, 2 * steps, frames, frames, frames, steps >= 0))


def read_json(path):
    return json.loads(path.read_text(), parse_constant=lambda name: pytest.fail(f"{name} in {path.name}"))


@pytest.fixture(scope="module")
def scores(result, compared):
    agents = ("follower", "mine", *AGENTS)
    return compared(
        result(agent, seed, 100 * place + seed**2 + (agent == "prb-mcts") * seed)
        for seed in range(5)
        for place, agent in enumerate(agents)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, scores, painted, models):
    rng = np.random.default_rng(0)
    frames = painted(rng.integers(3, size=(30, 6)).clip(max=1) * 30, 16)
    first, is_memory = np.arange(180).reshape(30, 6) % 90 < 6, rng.random((30, 6)) < 0.5
    trace = Trace(first, rng.random((30, 6)), is_memory | first, rng.random((30, 6)), frames[:, :4])
    keys = [f"fitted_G/{term}_{kind}" for term in G_TERMS for kind in ("rmse", "r2")]
    keys += ["replay/drawn_batch", "replay/whole_buffer"]
    history = [{"update": update, **dict.fromkeys(keys, 1 / update)} for update in (2, 4)]
    buffer = BufferSample(frames[:10].reshape(60, 16, 16, 3), rng.random((60, 3)))
    run = TrainingRun(models, {"PRB": history}, rollouts(models, frames), buffer, trace)
    folder = tmp_path_factory.mktemp("report")
    write_run(folder, scores, {"thesis": supplement(scores, lambda seed: run, JumpGateSettings())}, [])
    return folder


def test_a_run_that_trains_a_model_for_some_seeds_only_has_no_figures_of_it(tmp_path, result, compared):
    (tmp_path / "0").mkdir()
    inputs = dict.fromkeys(("collect", "pretrain_prb", "accumulate", "train_tem"), tmp_path)
    scores = compared([result("tem-mcts", seed, 100) for seed in (0, 1)])
    part = contribute(Mock(inputs=inputs, params=Params()), scores)
    assert part.agents == ["tem-mcts"]
    assert "Episodic memory" not in part.sections


def test_the_page_holds_every_figure_and_fetches_nothing(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    shown = set(re.findall(r'<figure id="(\w+)">', page))
    assert shown == {file.stem for file in (folder / "figures").iterdir()}
    assert shown >= {
        "sorted_buffer",
        "drawn_batch",
        "reconstructions",
        "rollouts",
        "sub_sequences",
        "fitted_g",
        "horizon",
        "memory_gaps",
    }
    assert shown >= {"tem_rollouts", "imagined_objects", "reward_curves", "counts_by_colour", "maps"}
    assert all(link.startswith(("#", "data:", "paths")) for link in re.findall(r'(?:src|href)="(.{5})', page))
    assert "Animal-AI 2.0.1" in page


def test_the_files_agree_on_scores_and_verdicts(folder):
    assert read_json(folder / "metrics.json")["reward"]["tem-mcts"]["value"] == pytest.approx(506)
    claims = read_json(folder / "claims.json")["claims"]
    assert claims["C3"]["parts"]["reward"]["by_seed"] == {str(seed): 100 - seed for seed in range(5)}
    assert (claims["C3"]["verdict"], claims["C7"]["verdict"]) == ("holds", "undecided")
    summary, page = ((folder / name).read_text(encoding="utf-8") for name in ("summary.md", "report.html"))
    assert "| tem-mcts | 70 | 506 [" in summary
    assert "| PRB | 0.25 (R² 0.25) |" in summary
    verdicts = [claim["verdict"] for claim in claims.values()]
    assert re.findall(r"\| \*\*(\w+)\*\*", summary) == verdicts
    assert re.findall(r'class="claim".*?class="verdict \w+">(\w+)', page, re.DOTALL) == verdicts


def test_the_page_defines_its_terms_and_every_column(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    defined = set(re.findall(r"<dt>([^<]+)</dt>", page))
    assert defined >= {"PRB", "TEM", "G", "MPC", "MCTS"}
    columns = set(re.findall(r'<th scope="col" class="[\w ]*">([^<]+)</th>', page))
    plain = {"Agent", "Agents", "Model", "follower", "mine", *AGENTS}
    assert {
        name.rpartition("s: ")[2].removeprefix("random: ") for name in columns - defined - plain
    } <= defined
    assert "A verdict needs" not in page
    assert re.search(r"of the 7 claims below held\.</b> Held: C3[,.]", page)


def test_the_claims_and_their_figures_can_be_read_back(folder):
    thesis = record.load(folder)[1]["thesis"]
    assert [claim.key for claim in thesis.claims] == [f"C{number}" for number in range(1, 8)]
    assert thesis.sections["Behaviour"][0].files["svg"] == (folder / "figures/reward_curves.svg").read_bytes()


def test_a_claim_is_judged_only_if_its_agents_ran(result, compared):
    scores = compared(result(agent, 0, pass_rate=None) for agent in ("online-mpc", "prb-mpc"))
    part = supplement(scores, None, JumpGateSettings())
    assert ([claim.key for claim in part.claims], list(part.sections)) == (["C1"], ["Behaviour"])


def test_curves_have_a_column_for_each_agent(folder):
    rows = list(csv.DictReader((folder / "reward_curves.csv").read_text().splitlines()))
    assert [row["steps"] for row in rows] == ["0", "500", "1000"]
    assert [float(row["prb-mpc"]) for row in rows] == pytest.approx([0, 153, 306])


def test_a_run_with_nothing_to_measure_leaves_figures_out_and_claims_undecided(
    tmp_path, result, compared, painted, models
):
    """One decision, one memory, no meals, no maps, no distances and no fitted G."""
    frames, first, unknown = painted([[0] * 6], side=8), np.ones((1, 1), bool), np.full((1, 1), np.nan)
    trace = Trace(first, np.zeros((1, 1)), first, unknown, frames[:, :1])
    run = TrainingRun(
        models, {}, rollouts(models, frames), BufferSample(frames[0, :1], np.ones((1, 3))), trace
    )
    scores = compared(result(agent, 7, meals=(0, 0, 0), pass_rate=None) for agent in AGENTS)
    write_run(tmp_path, scores, {"thesis": supplement(scores, lambda seed: run, JumpGateSettings())}, [])

    assert {claim["verdict"] for claim in read_json(tmp_path / "claims.json")["claims"].values()} == {
        "undecided"
    }
    metrics = read_json(tmp_path / "metrics.json")
    assert metrics.keys() == {"reward", "C1", "C3", "C4"}
    assert metrics["C1"] == {"reward": {"value": 0}}  # one seed has no interval
    drawn = {file.stem for file in (tmp_path / "figures").iterdir()} - {"scores_random"}
    assert drawn == {"reward_curves", "counts_by_colour", "sorted_buffer", "reconstructions", "sub_sequences"}
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b", summary)
    assert "A verdict needs 5 seeds and this run has 1" in summary
    assert "results/study." in summary
    assert not re.search(
        "bands|dots are seeds|all seeds|Its configuration maps", summary
    )  # none is true of it
