"""The tables that every report has, on made-up results whose answer is known."""

import csv
from html import escape

import pytest

from episodic_aif.errors import UserError
from episodic_aif.evaluation.report import formats, published, record
from episodic_aif.evaluation.report.arena_tables import arena_tables
from episodic_aif.evaluation.report.content import Number, Table
from episodic_aif.evaluation.report.learning import learning_section, steps_to_reach
from episodic_aif.evaluation.report.origin import Origin
from episodic_aif.evaluation.report.publishing import publish
from episodic_aif.evaluation.report.scores import Entry, file_name
from episodic_aif.evaluation.report.suite_tables import differences
from episodic_aif.evaluation.report.writing import write_run
from episodic_aif.evaluation.settings import SuiteSettings

ODD_NAME = "=<b>$a_$|"
REWARDS = [0, 9100, 9200, 9600, 50_000]
COMPETITION = [f"01-{task:02}-{variant:02}" for task in range(1, 7) for variant in (1, 2, 3)]


def text_of(table):
    return [list(map(str, row)) for row in table.rows]


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def study(result, scores_of):
    """Seeds differ widely, and each agent differs from the first by the same amount in all."""

    def make(offsets, **settings):
        runs = [
            (agent, seed, reward + more)
            for agent, more in offsets.items()
            for seed, reward in enumerate(REWARDS)
        ]
        scores = scores_of((result(*run, pass_rate=None) for run in runs), **settings)
        scores.curves = [
            {"agent": agent, "seed": seed, "train_steps": at, "steps": 50_000, "reward": reward / 2}
            for agent, seed, reward in runs
            for at in (10, 35, 70)
        ]
        return scores

    return make


def test_differences_are_paired_by_seed_with_each_agents_control(study):
    scores = study(
        {"first": 0, "parent": -50, "child": -20, "chosen": 5, "alone": 0},
        controls={"chosen": "child", "alone": None},
    )
    scores.entries["child"] = Entry(like="parent")
    assert [row[:3] for row in text_of(differences(scores, "random"))] == [
        ["parent", "first", "-50 [-50, -50]"],
        ["child", "parent", "+30 [+30, +30]"],
        ["chosen", "child", "+25 [+25, +25]"],
    ]


def test_a_level_is_reached_at_the_first_of_three_points_above_it():
    assert steps_to_reach(dict(enumerate([9, 9, 1, 9, 9, 9, 1], 1)), 5) == 4
    assert steps_to_reach(dict(enumerate([9, 9, 1, 9, 1, 9, 9], 1)), 5) is None


def test_curves_are_read_per_100000_steps_and_paired(study):
    picture, table = learning_section(study({"first": 9001, "other": 0}, level=9000))
    first, other = (dict(zip(table.header, row, strict=True)) for row in text_of(table))
    assert (first["Steps to reach 9,000"], other["Steps to reach 9,000"]) == (
        "10 [10, 10]",
        "4 of 5 seeds do",
    )
    assert other["At 70"].startswith("9,300 [")
    assert other["Mean lead over first"] == "-9,001 [-9,001, -9,001]"
    assert picture.files["pdf"].startswith(b"%PDF")


def test_one_seed_has_intervals_over_tasks_and_the_tasks_set_aside_stand_apart(scores_of, outcomes):
    def played(agent, tasks):
        return agent, 0, {"test": outcomes({name: int(name[3:5]) in tasks for name in COMPETITION})}

    rates, leads = arena_tables(scores_of([played("weak", {1}), played("strong", {1, 3, 6})]), "test")
    assert [(row[0], row[1].value, row[3].value) for row in rates.rows] == [
        ("all", 18, 0.5),
        ("design tasks", 12, 0.25),
        ("tasks set aside", 6, 1),
    ]
    assert rates.rows[1][3].interval == (0, 0.75)  # four tasks, and not twelve arenas
    assert text_of(leads)[0][3:] == ["+0.0% [+0.0%, +0.0%]", "+100.0% [+100.0%, +100.0%]"]


def test_published_results_are_compared_on_the_same_arenas(tmp_path, scores_of, outcomes):
    lines = [
        "\ufeffarena,pass_mark,entrants,winner,children",
        "a,0,60,1,",
        "b,1,2,0,0.25",
        "c,0,7,0,",
        "d,0,0,1,",
        "other,0,0,1,1",
    ]
    (tmp_path / "theirs.csv").write_text("\r\n".join(lines), encoding="utf-8")
    suite = SuiteSettings(
        arenas="files", published=str(tmp_path / "theirs.csv"), published_source="Them 2020"
    )
    scores = scores_of([("ours", 0, {"test": outcomes({"a": 1, "b": 1, "c": 1, "d": 0, "mine": 0}, suite)})])
    rates, pairs, _ = published.comparisons(scores)["published test"].sections["Suite test"]
    assert rates.header[2:] == ["ours", "winner (published)"]
    assert [cell.value for cell in rates.rows[0][1:]] == [4, 0.75, 0.5]
    assert [[row[1], *(cell.value for cell in row[2:])] for row in pairs.rows] == [
        ["winner", 4, 0.25, 0.25],
        ["children", 1, 0.25, 0.75],
    ]
    assert "Them 2020" in pairs.note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "named arena"),
        ("arena;a\nx;1", "by commas"),
        ("arena,a\nx,1\nx,0", "twice"),
        ("arena,a\nx,45", "from 0 to 1"),
    ],
)
def test_a_faulty_file_of_published_results_gets_a_message(tmp_path, text, message):
    (tmp_path / "theirs.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        published.read_published(SuiteSettings(published=str(tmp_path / "theirs.csv")))


def test_a_table_as_csv_and_latex():
    rows = [["[a_1 & b]", Number(-0.25, "share", (-0.5, 0.125), signed=True)], ["=1", ""]]
    table = Table("name", "", "", ["Agent", "Lead"], rows)
    assert formats.table_csv(table) == "Agent,Lead,Lead low,Lead high\n[a_1 & b],-0.25,-0.5,0.125\n'=1,,,\n"
    assert r"{[}a\_1 \& b] & $-$25.0\% [$-$50.0\%, +12.5\%] \\" in formats.table_latex(table).splitlines()


@pytest.mark.parametrize("name", ["=1", "'=1", "'quoted", "007", "a,b\nc"])
def test_a_name_survives_a_csv_file(name):
    assert formats.csv_rows(formats.csv_text([["name", "x"], [name, -1.5]]), ["name"]) == [
        {"name": name, "x": -1.5}
    ]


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
    assert "Claims" not in page
    assert r"| =\<b\>$a\_$\| |" in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_publishing_replaces_the_agents_that_ran_and_carries_over_the_rest(tmp_path, study):
    def run(commit, offsets, **suite):
        scores = study(offsets)
        scores.entries = dict.fromkeys(scores.entries, Entry(origin=Origin(commit=commit)))
        scores.suites["random"] = SuiteSettings(arenas="random", **suite)
        (tmp_path / commit).mkdir()
        for name, text in {
            "scores": scores.scores_csv(),
            "episodes": scores.episodes_csv(),
            "curves": scores.curves_csv(),
        }.items():
            (tmp_path / commit / f"{name}.csv").write_text(text)
        (tmp_path / commit / "reward_curves.csv").write_text(scores.running_csv())
        record.save(tmp_path / commit, scores, {})
        return publish(tmp_path / commit, tmp_path / "results")

    run("0012345", {"ours": 0, "peer": -500})
    assert run("new", {"peer": 100}) == (["peer"], ["ours"])
    with pytest.raises(UserError, match=r"other settings \(rules\)"):
        run("other", {"peer": 0}, rules="2019")

    results = tmp_path / "results"
    rows = [
        (row["agent"], row["commit"], row["reward"])
        for row in rows_of(results / "scores.csv")
        if row["seed"] == "0"
    ]
    assert not (results / "reward_curves.csv").exists()  # it held the peer as it was
    assert rows == [("ours", "0012345", "0.0"), ("peer", "new", "100.0")]
    assert rows_of(results / "tables/differences_random.csv")[0]["Reward, less the control's"] == "100.0"
    assert rows_of(results / "tables/learning_curves.csv")[1]["Mean lead over ours"] == "100.0"
    assert [row[6] for row in record.load(results)[0].episodes if row[2] == 0] == [0, 100]
