"""Every verdict, on made-up data whose answer is known."""

import numpy as np
import pytest

from episodic_aif.agents.thesis.report.claims import judge_claims
from episodic_aif.agents.thesis.report.measures import Measures
from episodic_aif.agents.thesis.report.pairs import replay_pair, strides_beside, timescale_pair
from episodic_aif.evaluation.report.content import Intervals
from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.params import flatten
from episodic_aif.stages.presets import preset

# A world in which the thesis is right about everything.
AGENTS = {
    "online-mpc": {"reward": 100, "meals": (5, 5, 10)},
    "prb-mpc": {"reward": 300, "meals": (45, 40, 15), "imagined": 10_000},
    "prb-mcts": {"reward": 200, "pass_rate": 0.4},
    "tem-mcts": {"reward": 700, "meals": (40, 35, 25), "imagined": 4000, "pass_rate": 0.7},
}


def top_tenths(autoencoder, transition, habit):
    return np.column_stack([np.full((3, 9), 0.1), [autoencoder, transition, habit]])


MEASURES = Measures(
    sphere_shares=top_tenths(0.02, 0.3, 0.05),
    buffer_share=0.1,
    gaps=np.array([1, 2, 3, 4]),
    distances=np.array([1.0, 5.0, 30.0, 9.0]),
    gain_rates={"true": 0.3, "one-step": 0.05, "TEM": 0.4},
    tracked={"imagined": np.ones(1, bool)},
)


class Wobbling(Intervals):
    """Effects that are equal in all seeds would have no interval."""

    def estimate(self, values):
        return super().estimate({seed: value + (seed - 2) * 1e-4 for seed, value in values.items()})


@pytest.fixture
def judge(result, compared):
    def run(changes=None, seeds=5):
        """`changes` are by agent or by measure, or a function from the seed to those."""
        results, measures = [], {}
        for seed in range(seeds):
            own = (changes(seed) if callable(changes) else changes) or {}
            results += [result(agent, seed, **usual | own.get(agent, {})) for agent, usual in AGENTS.items()]
            measures[seed] = MEASURES._replace(**{key: own[key] for key in own if key not in AGENTS})
        return {claim.key: claim for claim in judge_claims(compared(results), measures, Wobbling(0.95))}

    return run


def parts(claims):
    return {f"{key}.{part.key}": part for key, claim in claims.items() for part in claim.parts}


def having(verdict, judged):
    return {key for key, each in judged.items() if each.verdict == verdict}


def test_every_claim_holds_with_the_worked_effects(judge):
    claims = judge()
    assert having("holds", claims) == {f"C{number}" for number in range(1, 8)}
    assert {key: part.estimate.value for key, part in parts(claims).items()} == pytest.approx(
        {
            "C1.reward": 200,
            "C1.reds": 0.15 - 0.5,  # more reds in number, but fewer as a share
            "C2.transition": 0.2,
            "C2.transition_over_autoencoder": 0.28,
            "C2.autoencoder": -0.08,
            "C2.transition_over_habit": 0.25,
            "C2.habit": -0.05,
            "C3.reward": 500,
            "C4.reward": 400,
            "C4.time": 0.4,
            "C4.reds": 0.1,
            "C5.correlation": 1 - 6 * 2 / (4 * 15),  # Spearman's formula, with two ranks swapped
            "C6.tem": 0.35,
            "C6.one_step": 0.05,
            "C7.maps": 0.3,
        }
    )


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        ({"online-mpc": {"reward": 400}}, {"C1.reward"}),
        ({"online-mpc": {"meals": (10, 9, 1)}}, {"C1.reds"}),
        ({"sphere_shares": top_tenths(0.02, 0.08, 0.05)}, {"C2.transition"}),
        ({"sphere_shares": top_tenths(0.02, 0.3, 0.2)}, {"C2.habit"}),
        ({"sphere_shares": top_tenths(0.02, 0.3, 0.4)}, {"C2.habit", "C2.transition_over_habit"}),
        ({"sphere_shares": top_tenths(0.4, 0.3, 0.05)}, {"C2.autoencoder", "C2.transition_over_autoencoder"}),
        ({"prb-mcts": {"reward": 800}}, {"C3.reward"}),
        ({"prb-mpc": {"reward": 800}}, {"C4.reward"}),
        ({"tem-mcts": {"imagined": 6000}}, {"C4.time"}),
        ({"tem-mcts": {"meals": (400, 400, 25)}}, {"C4.reds"}),
        ({"gaps": np.array([4, 3, 2, 1])}, {"C5.correlation"}),
        ({"gain_rates": {"one-step": 0.05, "TEM": 0.01}}, {"C6.tem"}),
        ({"gain_rates": {"one-step": 0.3, "TEM": 0.6}}, {"C6.one_step"}),
        ({"prb-mcts": {"pass_rate": 0.9}}, {"C7.maps"}),
    ],
)
def test_a_part_that_fails_takes_only_its_own_claim_with_it(judge, changes, failing):
    claims = judge(changes)
    assert having("fails", parts(claims)) == failing
    assert having("fails", claims) == claims.keys() - having("holds", claims) == {key[:2] for key in failing}


@pytest.mark.parametrize(
    ("changes", "undefined"),
    [
        ({"online-mpc": {"meals": (0, 0, 0)}}, "C1"),
        ({"sphere_shares": None, "buffer_share": None}, "C2"),
        ({"prb-mpc": {"imagined": 0}}, "C4"),
        ({"distances": np.full(4, np.nan)}, "C5"),
        ({"gaps": np.ones(4, int)}, "C5"),
        ({"gain_rates": {}}, "C6"),
        ({"tem-mcts": {"pass_rate": None}}, "C7"),
    ],
)
def test_an_effect_that_is_undefined_for_one_seed_in_five_is_undecided(judge, changes, undefined):
    everywhere = judge(changes)
    if undefined in ("C2", "C6"):  # the run has nothing that they are about
        assert having("holds", everywhere) == everywhere.keys() == judge().keys() - {undefined}
    else:
        assert having("undecided", everywhere) == {undefined}
    assert having("undecided", judge(lambda seed: changes if seed == 2 else {})) == {undefined}


def test_four_seeds_show_the_effect_and_decide_nothing(judge):
    claims = judge(seeds=4)
    assert having("undecided", claims) == claims.keys()
    assert claims["C3"].as_json()["parts"]["reward"]["value"] == pytest.approx(500)


def test_seeds_that_disagree_leave_a_claim_undecided(judge):
    claims = judge(lambda seed: {"prb-mcts": {"reward": 700 + (-50, 40, -30, 20, -10)[seed]}})
    assert having("undecided", claims) == {"C3"}


def test_a_failed_part_outweighs_an_undecided_one(judge):
    assert judge({"online-mpc": {"reward": 400, "meals": (0, 0, 0)}})["C1"].verdict == "fails"


def test_pairing_finds_a_small_lead_among_seeds_that_differ_widely(judge):
    claims = judge(
        lambda seed: {"prb-mcts": {"reward": 1000 * seed}, "tem-mcts": {"reward": 1000 * seed + 5}}
    )
    assert claims["C3"].verdict == "holds"
    assert claims["C3"].parts[0].estimate == pytest.approx((5, 5, 5), abs=0.01)


@pytest.mark.parametrize(
    ("agent", "change", "unjudged"),
    [
        ("online-mpc", {"model.unroll": 1}, {"C1"}),
        ("online-mpc", {"mpc.horizon": 2}, {"C1"}),
        ("tem-mcts", {"train_tem.remainder.learned": True}, {"C3", "C4", "C7"}),
        ("tem-mcts", {"accumulate.memory.shortest": 4, "accumulate.memory.longest": 4}, {"C3", "C4", "C7"}),
        ("tem-mcts", {"expected_free_energy.forbid_reversal": False}, {"C3", "C4", "C7"}),
        ("tem-mcts", {"tem_mcts.whole_levels": False}, {"C3", "C7"}),
        ("prb-mcts", {"arena.action_repeat": 2}, {"C3", "C7"}),
        ("prb-mpc", {"arena.action_repeat": None}, {"C1", "C4"}),
        ("tem-mcts", {"arena.action_repeat": 2, "train_tem.updates": 7}, set()),
    ],
)
def test_agents_that_differ_in_an_aid_are_not_compared(result, compared, agent, change, unjudged):
    scores = compared([result(name, 0) for name in AGENTS], **{agent: (agent, change)})
    judged = {claim.key for claim in judge_claims(scores, {}, Intervals(0.95))}
    assert judged == {"C1", "C3", "C4", "C7"} - unjudged


def test_the_study_has_a_pair_for_every_claim_and_a_stride_beside_it(result, compared, tmp_path):
    agents = {
        each.name: (each.like, flatten(each.params.model_dump()))
        for each in entrants(preset("study"), tmp_path)
    }
    scores = compared([result(name, 0) for name in agents], **agents)
    assert replay_pair(scores) == ("prb-mpc", "online-mpc")
    assert timescale_pair(scores, "prb-mcts") == ("tem-search", "step-mcts")
    assert timescale_pair(scores, "prb-mpc") == ("tem-search", "step-mpc")
    assert strides_beside(scores, "tem-search") == ["tem-stride"]
