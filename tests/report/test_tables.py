"""The tables that every report has, on made-up results whose answer is known."""

from html import escape

import pytest

from episodic_aif.arena.tasks import ABILITIES, SINGLE_KINDS
from episodic_aif.evaluation.report import formats
from episodic_aif.evaluation.report.arena_tables import arena_tables
from episodic_aif.evaluation.report.content import Number, Table
from episodic_aif.evaluation.report.learning import learning_section, steps_to_reach
from episodic_aif.evaluation.report.scores import Entry, file_name
from episodic_aif.evaluation.report.suite_tables import differences
from episodic_aif.evaluation.report.writing import write_run

ODD_NAME = "=<b>$a_$|"
COMPETITION = [f"01-{task:02}-{variant:02}" for task in range(1, 7) for variant in (1, 2, 3)]


def text_of(table):
    return [list(map(str, row)) for row in table.rows]


def test_differences_are_paired_by_seed_with_each_agents_control(study):
    scores = study(
        {"first": 0, "parent": -50, "child": -20, "chosen": 5, "alone": 0},
        controls={"chosen": "child", "alone": None},
    )
    scores.entries["child"] = Entry(like="parent")
    assert [row[:3] for row in text_of(differences(scores, "random"))] == [
        ["parent", "first", "-50"],
        ["child", "parent", "+30"],
        ["chosen", "child", "+25"],
    ]


def test_a_level_is_reached_at_the_first_of_three_points_above_it():
    assert steps_to_reach(dict(enumerate([9, 9, 1, 9, 9, 9, 1], 1)), 5) == 4
    assert steps_to_reach(dict(enumerate([9, 9, 1, 9, 1, 9, 9], 1)), 5) is None


def test_curves_are_read_per_100000_steps_and_paired(study):
    picture, table = learning_section(study({"first": 9001, "other": 0}, level=9000))
    first, other = (dict(zip(table.header, row, strict=True)) for row in text_of(table))
    assert (first["Steps to reach 9,000"], other["Steps to reach 9,000"]) == (
        "10",
        "4 of 5 seeds do",
    )
    assert other["At 70"].startswith("15,580 [")
    assert other["Mean lead over first"] == "-9,001"
    assert picture.files["pdf"].startswith(b"%PDF")


def test_seeds_that_log_at_different_steps_still_give_a_curve(study, no_figures):
    scores = study({"mine": 0})
    scores.entries["mine"] = Entry(like="mine.py:make")
    scores.curves = [
        {"agent": "mine", "seed": seed, "train_steps": at + seed, "steps": 100_000, "reward": at + seed}
        for seed in (0, 1)
        for at in (10, 70)
    ]
    picture, table = learning_section(scores)
    assert (table.header[-1], str(table.rows[0][-1])) == ("At 70", "70")
    assert "the user's code logged" in picture.caption


def test_one_seed_has_intervals_over_tasks_and_the_tasks_set_aside_stand_apart(scores_of, outcomes):
    def played(agent, tasks):
        return agent, 0, {"test": outcomes({name: int(name[3:5]) in tasks for name in COMPETITION})}

    scores = scores_of([played("weak", {1}), played("strong", {1, 3, 6})])
    (rates,) = arena_tables(scores, "test")
    assert [(row[0], row[1].value, row[3].value) for row in rates.rows] == [
        ("all", 18, 0.5),
        ("tasks set aside", 6, 1),
        ("design tasks", 12, 0.25),
    ]
    assert rates.rows[0][2].interval[1] == pytest.approx(
        1 / 6 + 2.571 / 6, abs=1e-3
    )  # six tasks, and not 18 arenas
    assert text_of(differences(scores, "test"))[0][2:5] == ["+33.3% [-20.9%, +87.5%]", "+100.0%", "+0.0%"]


def test_generated_tasks_are_totalled_by_ability_and_their_kinds_folded_away(scores_of, outcomes):
    passed = {f"{kind}/001": kind in ABILITIES["numerosity"] for kind in SINGLE_KINDS}
    abilities, kinds = arena_tables(scores_of([("a", 0, {"test": outcomes(passed)})]), "test")
    assert {row[0]: row[2].value for row in abilities.rows[1:]} == {
        name: name == "numerosity" for name in ABILITIES
    }
    assert (abilities.folded, kinds.folded) == (False, True)


def test_a_table_as_csv_and_latex():
    rows = [["[a_1 & b]", Number(-0.25, "share", (-0.5, 0.125), signed=True)], ["=1", ""]]
    table = Table("name", "", "", ["Agent", "Lead"], rows)
    assert formats.table_csv(table) == "Agent,Lead,Lead low,Lead high\n[a_1 & b],-0.25,-0.5,0.125\n'=1,,,\n"
    assert r"{[}a\_1 \& b] & $-$25.0\% [$-$50.0\%, +12.5\%] \\" in formats.table_latex(table).splitlines()


@pytest.mark.parametrize("name", ["=1", "'=1", "'quoted", "007", "a,b\nc"])
def test_a_name_survives_a_csv_file(tmp_path, name):
    (tmp_path / "table.csv").write_text(formats.csv_text([["name", "x"], [name, -1.5]]))
    assert formats.csv_rows(tmp_path / "table.csv", ["name"]) == [{"name": name, "x": -1.5}]


def test_suites_with_similar_names_get_files_of_their_own():
    names = ["a b", "A/b", "../c"]
    assert [file_name(name, names) for name in names] == ["a_b_1", "a_b_2", "_c"]


def test_scores_have_the_contracts_columns_and_names_stay_text(tmp_path, study):
    scores = study({ODD_NAME: 200})
    scores.entries[ODD_NAME] = Entry(settings={"arena.player": "<script>"})
    write_run(tmp_path, scores, {}, [])
    assert (tmp_path / "scores.csv").read_text().splitlines()[:2] == [
        "agent,suite,seed,train_steps,steps,reward,green,yellow,red,episodes,pass_rate,imagined_steps",
        f"'{ODD_NAME},random,0,70,1000,200.0,10,10,5,1,,1000",
    ]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert escape(ODD_NAME) in page
    assert escape("<script>") in page.replace("&#34;", "")
    assert "<script" not in page
    assert "Verdicts" not in page
    assert r"| =\<b\>$a\_$\| |" in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_a_table_that_is_too_wide_is_shown_in_parts_that_lose_no_cell():
    table = Table("name", "", "", ["Agent", *"abcde"], [["x", *"12345"], ["y", "6", "", "", "", ""]])
    assert [(part.header, part.rows) for part in table.in_parts(4)] == [
        (["Agent", *"abc"], [["x", *"123"], ["y", "6", "", ""]]),
        (["Agent", *"de"], [["x", *"45"]]),
    ]
