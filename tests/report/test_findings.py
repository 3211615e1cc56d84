"""What the page opens with, and what it says of agents, suites and paths."""

from dataclasses import replace

import numpy as np

from episodic_aif.arena.suites import configuration_maps
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.findings import findings
from episodic_aif.evaluation.report.paths import MOST_TRIALS, gallery
from episodic_aif.evaluation.report.scores import Entry
from episodic_aif.evaluation.report.suite_tables import totals
from episodic_aif.evaluation.report.wording import about_agent, terms_in
from episodic_aif.evaluation.settings import SuiteSettings


def test_the_best_agent_is_named_and_a_lead_that_never_varies_decides_nothing(study):
    ((title, text),) = findings(study({"weak": 0, "strong": 300, "middling": 100}), {})
    assert title == "On the suite random, strong earned most:"
    assert text.startswith("15,880 [")
    assert "Next is middling, with 15,680 [" in text
    assert text.endswith("Only seeds that differ could tell that gap from chance.")


def test_a_yardstick_is_not_passed_off_as_the_best_learner(study):
    ((_, text),) = findings(study({"follower": 500, "random": 200, "mine": 100}), {})
    assert "learns nothing. The best of the others is mine" in text


def test_a_gap_that_could_be_chance_is_called_so(result, scores_of):
    rewards = {"a": [0, 500, 600], "b": [400, 300, 200]}
    runs = [
        result(agent, seed, each, pass_rate=None)
        for agent in rewards
        for seed, each in enumerate(rewards[agent])
    ]
    assert findings(scores_of(runs), {})[0][1].endswith("which could be chance.")
    assert findings(scores_of(runs[::3]), {})[0][1].endswith("could tell that gap from chance.")


def test_agents_that_tie_are_all_named(study):
    assert findings(study({"a": 5, "b": 0, "c": 5}), {})[0][0] == "On the suite random, a and c earned most:"


def test_the_page_and_the_totals_say_who_played_under_other_rules_than_it_learned_under(result, scores_of):
    def learned(agent, rules):
        played = result(agent, 0)[2]["random"]
        suite = SuiteSettings(arenas="random", rules="2019")
        return agent, 0, {"random": replace(played, learned_rules=rules, suite=suite)}

    scores = scores_of([learned("stranger", "current"), learned("native", "2019"), learned("script", None)])
    assert findings(scores, {})[1][0].startswith(
        "stranger learned under the current rules, but played random"
    )
    table = totals(scores, "random")
    assert [table.header[-1], *(row[-1] for row in table.rows)] == [
        "Learned under other rules",
        "current",
        "",
        "",
    ]


def test_each_agent_has_a_line(study):
    scores = study(
        dict.fromkeys(["tem-mcts", "deep", "deeper", "mine", "told"], 0), about={"told": "My idea."}
    )
    scores.entries["deep"] = Entry(like="tem-mcts", change={"tem_mcts.depth": 3})
    scores.entries["deeper"] = Entry(like="deep", change={"tem_mcts.depth": 3, "tem_mcts.loops": 9})
    scores.entries["mine"] = Entry(like="mine.py:make")
    first, *others = (about_agent(scores, agent) for agent in scores.entries)
    assert "temporal episodic memory" in first
    assert others == [
        "Like tem-mcts, but with tem_mcts.depth = 3.",
        "Like deep, but with tem_mcts.loops = 9.",
        "The user's own code: mine.py:make.",
        "My idea.",
    ]


def test_only_terms_that_are_used_are_defined():
    assert {"PRB", "MPC", "free energy", "G"} <= terms_in("prb-mpc").keys()
    assert not terms_in("Green system, e.g. this")


def test_imagined_steps_that_counted_finished_arenas_are_not_shown(result, scores_of):
    scores = scores_of([result("old", 0)])
    scores.rows[1] = {**scores.rows[1], "imagined_steps": 60}
    assert totals(scores, "maps").header[-1] == "Imagined steps per step"
    scores.entries["old"] = Entry(counts_finished_arenas=True)
    assert [totals(scores, suite).header[-1] for suite in scores.suites] == [
        "Imagined steps per step",
        "Steps",
    ]


def test_a_failed_path_is_never_left_out_and_is_drawn_last():
    trials = np.arange(3 * MOST_TRIALS)
    table = {"arena": np.full(len(trials), "a"), "trial": trials, "route": trials, "passed": trials != 1}
    steps = {"episode": trials, "position": np.zeros((len(trials), 3))}
    ((card,),) = gallery("", Episodes(table | {"end": steps["position"]}, steps), 5).shelves.values()
    assert [path.outcome for path in card.paths] == ["passed"] * (MOST_TRIALS - 1) + ["failed"]


def test_paths_have_a_key_and_pass_marks_and_name_every_failure_that_they_leave_out():
    played = evaluate("random", "maps", trials=1, record=True)
    drawn = gallery("", played, 4)
    cards = drawn.shelves["Failed"]
    named = [card.arena for card in cards] + [line.partition(":")[0] for line in drawn.undrawn]
    assert drawn.undrawn
    assert sorted(named) == sorted(played.table["arena"][~played.table["passed"]])
    mark = configuration_maps()[cards[0].arena].arenas[0].pass_mark
    assert cards[0].caption.split()[-3:] == ["pass", "mark", f"{mark:g}"]
    assert "GoodGoal: food that ends the episode" in drawn.key
