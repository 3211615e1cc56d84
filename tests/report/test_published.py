"""Other people's results, from a CSV file as people really save one."""

import pytest

from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.published_results import read_published
from episodic_aif.evaluation.report.published import comparisons
from episodic_aif.evaluation.settings import SuiteSettings

ARENAS = ["maze-a", "maze-b", "deep/maze-c#1"]
RATES = {"winner": dict(zip(ARENAS, [0.5, 0, 1], strict=True))}


@pytest.fixture
def suite_with(tmp_path):
    def make(text, **settings):
        (tmp_path / "theirs.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return SuiteSettings(arenas="files", published=str(tmp_path / "theirs.csv"), **settings)

    return make


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffarena,pass_mark,winner\r\nmaze-a,7,0.5\r\nmaze-b,0,0\r\ndeep/maze-c#1,0,1",
        "Arena, winner\nMaze-A , 0.5\nmaze-b.yaml, 0\n./Deep\\maze-c.YML#1, 1\n",
        "arena,winner\nmaze-a,50%\nmaze-b,FALSE\ndeep/maze-c#1,TRUE\n",
        "arena,Pass Mark,winner\nmaze-a,0,0.5\nmaze-b,1,0\ndeep/maze-c#1,0,1",
        "arena;winner\nmaze-a;0,5\nmaze-b;0\ndeep/maze-c#1;1\n",
        "arena\twinner\nmaze-a\t0.5\nmaze-b\t0\ndeep/maze-c#1\t1\n",
        'Table 2: results by arena,,\n\narena,winner,\nmaze-a,"0,5",\n,,\nmaze-b,0,\ndeep/maze-c#1,1,\n',
        ",arena,winner\n0,maze-a,0.5\n1,maze-b,0\n2,deep/maze-c#1,1\n",
    ],
)
def test_however_it_is_saved_it_reads_the_same(suite_with, text):
    assert read_published(suite_with(text), ARENAS) == (RATES, [])


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "#N/A", "NaN", "-"])
def test_a_missing_result_leaves_its_column_in_the_tables(suite_with, scores_of, outcomes, missing):
    suite = suite_with(f"arena,winner,other\na,{missing},1\nb,0,1\nc,1,1\nd,1,0\n")
    scores = scores_of([("ours", 0, {"test": outcomes({"a": 1, "b": 1, "c": 1, "d": 0}, suite)})])
    rates, leads = comparisons(scores)["published test"].sections["Suite test"]
    assert rates.header[3:] == ["winner (published)", "other (published)"]
    assert list(map(str, rates.rows[0][3:])) == ["66.7% (3 of the 4)", "75.0%"]
    assert [row[-1].value for row in leads.rows] == [0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "one of which is arena"),
        ("arena,winner\nmaze-b,1\nmaze-a,0,5", "line 3: the row maze-a, 0, 5 has more cells"),
        ("arena,winner,\nmaze-a,0,5", "line 2"),
        ("arena,winner\nmaze-a,1\nMaze-A.yaml,0", "maze-a twice, in lines 2 and 3"),
        ("arena,winner,winner\nmaze-a,1,0", "two columns named winner"),
        ("arena,winner\nmaze-a,45", "no column of results from 0 to 1"),
        ("arena,winner,other\nmaze-a,1,1\nmaze-b,O.5,1", "line 3: winner has O.5 for maze-b"),
        ("arena,winner\n1/1/2001,1", "none of the suite's arenas. It has 1/1/2001, and the suite maze-a"),
        ("arena,winner\nmaze-a,1".encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(suite_with, text, message):
    with pytest.raises(UserError, match=message):
        read_published(suite_with(text), ARENAS)


def test_an_accent_matches_however_it_is_encoded(suite_with):
    suite = suite_with("arena,x\ncafe\N{COMBINING ACUTE ACCENT},1")
    assert read_published(suite, ["café"]).rates == {"x": {"café": 1}}


def test_a_name_that_fits_two_arenas_must_be_exact(suite_with):
    twins = ["a.yaml", "a.yml"]
    assert read_published(suite_with("arena,x\na.yml,1"), twins).rates == {"x": {"a.yml": 1}}
    with pytest.raises(UserError, match=r"a could be a\.yaml or a\.yml"):
        read_published(suite_with("arena,x\na,1"), twins)


def test_results_are_compared_on_the_same_arenas_and_what_is_left_out_is_said(
    suite_with, scores_of, outcomes
):
    text = "arena,entrants,Trrrrr,children\na,60,1,\nb,2,0,0.25\nc,7,0,\nd,0,1,\nother,0,1,1"
    suite = suite_with(text, published_source="Them 2020", published_labels={"Trrrrr": "the winner"})
    scores = scores_of([("ours", 0, {"test": outcomes({"a": 1, "b": 1, "c": 1, "d": 0, "mine": 0}, suite)})])
    with pytest.warns(UserWarning, match="left out") as said:
        part = comparisons(scores)["published test"]
    rates, pairs = part.sections["Suite test"]
    assert rates.header[2:] == ["ours", "the winner (published)", "children (published)"]
    assert [cell.value for cell in rates.rows[0][1:]] == [4, 0.75, 0.5, 0.25]
    assert [[row[1], *(cell.value for cell in row[2:])] for row in pairs.rows] == [
        ["the winner (Trrrrr)", 4, 0.25, 0.25],
        ["children", 1, 0.25, 0.75],
    ]
    assert "ours passed 75.0% where the winner (Trrrrr) passed 50.0%" in part.findings[0][0]
    rows, columns = (str(each.message) for each in said)
    assert rows.startswith("1 of the 5 rows")
    assert columns.endswith("entrants.")
    assert all(each in rates.note for each in (rows, columns, "Them 2020", "1 of the suite's 5 arenas"))


def test_the_first_agent_stands_beside_the_published_ones_in_the_fair_test(suite_with, scores_of, outcomes):
    arenas = [f"01-{task:02}-01" for task in range(1, 7)]  # tasks 3 and 6 are set aside
    suite = suite_with("arena,winner\n" + "".join(f"{arena},0\n" for arena in arenas))
    passed = {"first": arenas[:4], "ablation": arenas}
    runs = [
        (name, 0, {"test": outcomes({a: a in own for a in arenas}, suite)}) for name, own in passed.items()
    ]
    part = comparisons(scores_of(runs))["published test"]
    assert part.sections["Suite test"][0].header[2:] == ["first", "winner (published)"]
    ((title, text),) = part.findings
    assert "first passed 50.0% where winner passed 0.0%" in title
    assert "2 arenas set aside from design, which are the fair test" in text
    assert "different simulators" in text


def test_a_file_that_matches_no_arena_is_refused_before_any_play(tmp_path, suite_with):
    published = suite_with("arena,winner\nelsewhere,1").published
    with pytest.raises(UserError, match="none of the suite's arenas"):  # and not that there is no such agent
        evaluate("no-such-agent", "maps", out=tmp_path / "out", published=published)
    assert not (tmp_path / "out").exists()
