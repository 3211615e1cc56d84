"""`eaif publish` and `eaif evaluate --out`, in folders that hold other things too."""

import csv
import itertools
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.report import record
from episodic_aif.evaluation.report.content import Picture, Supplement
from episodic_aif.evaluation.report.origin import ARENA, Origin
from episodic_aif.evaluation.report.publishing import publish, redraw
from episodic_aif.evaluation.report.scores import Entry
from episodic_aif.evaluation.report.writing import write_files
from episodic_aif.evaluation.settings import SuiteSettings

pytestmark = pytest.mark.usefixtures("no_figures")
FIRST_RELEASE = Path(__file__).parent / "published-by-0.1"
MINE = {"figures/a.pdf": b"my figure", "tables/b.tex": b"my table", "notes.md": b"my notes"}


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def finished(tmp_path):
    """As much of a run's report as is read back."""

    def make(scores, supplements=None, commit="", project=None, entry=None, **files):
        folder = tmp_path / (project or list(scores.entries)[-1]) / "report"
        shutil.rmtree(folder, ignore_errors=True)
        scores.entries = dict.fromkeys(
            scores.entries, entry or Entry(origin=Origin(commit=commit, arena=ARENA))
        )
        tables = {"scores": scores.scores_csv(), "episodes": scores.episodes_csv()}
        tables |= {"curves": scores.curves_csv(), "reward_curves": scores.running_csv()}
        write_files(folder, {f"{name}.csv": text for name, text in tables.items()} | files)
        record.save(folder, scores, supplements or {})
        return folder

    return make


@pytest.fixture
def on_files(finished, scores_of, outcomes):
    """A run of one agent on a suite of arena files, named `test`."""

    def make(agent, passed=(("a", 1), ("b", 0)), digest="same", **more):
        scores = scores_of([(agent, 0, {"test": outcomes(dict(passed))})])
        return finished(replace(scores, digests={"test": digest}), **more)

    return make


def test_the_agents_that_ran_are_replaced_and_the_rest_carried_over(results, finished, study):
    publish(finished(study({"ours": 0, "peer": -500}), commit="0012345"), results)
    assert publish(finished(study({"peer": 100}), commit="new"), results) == (["peer"], ["ours"])

    rows = [row for row in rows_of(results / "scores.csv") if row["seed"] == "0"]
    assert [(row["agent"], row["commit"], row["reward"]) for row in rows] == [
        ("ours", "0012345", "0.0"),
        ("peer", "new", "100.0"),
    ]
    assert not (results / "reward_curves.csv").exists()  # it held the peer as it was
    redraw(results)
    assert rows_of(results / "tables/differences_random.csv")[0]["Reward, less the control's"] == "100.0"
    assert rows_of(results / "tables/learning_curves.csv")[1]["Mean lead over ours"] == "100.0"
    assert [row[6] for row in record.load(results)[0].episodes if row[2] == 0] == [0, 100]


@pytest.fixture
def of_seeds(finished, scores_of, outcomes):
    """A run of `ours`, with the arenas that each seed passed out of a and b."""

    def make(passed, suite=None, name="test", digest="same", **more):
        runs = [
            ("ours", seed, {name: outcomes({arena: arena in own for arena in "ab"}, suite)})
            for seed, own in passed.items()
        ]
        scores = replace(scores_of(runs), digests={name: digest})
        scores.curves = [
            {"agent": "ours", "seed": seed, "train_steps": 70, "steps": 10, "reward": 1.0} for seed in passed
        ]
        return finished(scores, **more)

    return make


def test_added_seeds_give_the_report_of_one_run_and_keep_their_origins(tmp_path, results, of_seeds):
    publish(of_seeds({0: "a", 1: "ab", 2: ""}), whole := tmp_path / "whole")
    publish(of_seeds({0: "a", 2: "ab"}, commit="first"), results)
    publish(of_seeds({1: "ab"}, commit="second", project="elsewhere"), results, add_seeds=True)
    for _ in range(2):  # as after a kill
        publish(of_seeds({2: ""}, commit="third"), results, add_seeds=True, overwrite=True)

    for name in ("episodes.csv.gz", "curves.csv", "metrics.json"):
        assert (results / name).read_bytes() == (whole / name).read_bytes()
    ours, theirs = ((each / "summary.md").read_text(encoding="utf-8") for each in (results, whole))
    assert ours.partition("## Origin")[0] == theirs.partition("## Origin")[0]
    redraw(results)
    assert [row["commit"] for row in rows_of(results / "scores.csv")] == ["first", "second", "third"]
    origins = {row["Agents"]: row["Commit"] for row in rows_of(results / "tables/origin.csv")}
    assert origins == {"ours (seed 0)": "first", "ours (seed 1)": "second", "ours (seed 2)": "third"}

    publish(of_seeds({1: "a"}, commit="last"), results)
    assert [(row["seed"], row["commit"]) for row in rows_of(results / "scores.csv")] == [("1", "last")]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"entry": Entry(origin=Origin(arena=ARENA), settings={"rate": 2})}, r"other settings \(rate\)"),
        ({"entry": Entry(origin=Origin(arena=ARENA), like="ppo")}, r"other settings \(like\)"),
        ({"entry": Entry(origin=Origin(arena="9.9"))}, f"the arena of release {ARENA}"),
        ({"name": "more"}, "other suites"),
        ({"suite": SuiteSettings(arenas="files", rules="2019")}, r"test with other settings \(rules\)"),
        ({"digest": "edited"}, "other contents"),
        ({"project": "elsewhere"}, "another experiment's rows for ours .*seeds 1"),
    ],
)
def test_seeds_are_added_only_to_the_same_agent_on_the_same_suites(results, of_seeds, other, message):
    publish(of_seeds({0: "a", 1: "a"}), results)
    before = files_in(results)
    with pytest.raises(UserError, match=message):
        publish(of_seeds({1: "ab", 2: "b"}, **other), results, add_seeds=True)
    assert files_in(results) == before


def test_added_seeds_are_compared_anew_and_a_familys_part_says_which_it_shows(tmp_path, results, of_seeds):
    (tmp_path / "theirs.csv").write_text("arena,winner\na,1\nb,0")
    suite = SuiteSettings(arenas="files", rules="current", published="theirs.csv")
    part = {"family": Supplement(["ours"], {"More": [Picture("chart", "", "")]})}
    publish(of_seeds({0: "a"}, suite), results)
    run = of_seeds({1: "ab"}, suite, supplements=part, **{"figures/chart.png": b"drawn"})
    publish(run, results, add_seeds=True, project=tmp_path)
    summary = (results / "summary.md").read_text(encoding="utf-8")
    assert "ours passed 75.0% where winner passed 50.0%" in summary
    assert "**Some parts are of seed 1 alone.** They need the training runs: More." in summary


def test_the_users_files_outlast_any_publishing_and_our_outdated_ones_go(results, on_files):
    mine = MINE | {"figures/chart.pdf": b"beside ours", "claims.json": b"{}"}
    write_files(results, mine)
    part = {"family": Supplement(["first"], {"More": [Picture("chart", "", "")]})}
    publish(on_files("first", supplements=part, **{"figures/chart.png": b"ours"}), results)
    publish(on_files("second"), results)
    assert (results / "figures/chart.png").read_bytes() == b"ours"  # carried over
    publish(on_files("first"), results)
    assert not (results / "figures/chart.png").exists()
    assert mine.items() <= files_in(results).items()


@pytest.mark.parametrize("name", ["summary.md", "scores.csv", "run.json", "metrics.json"])
def test_a_clash_is_refused_before_anything_changes(results, on_files, name):
    write_files(results, {name: b"mine"})
    with pytest.raises(UserError, match=f"holds {name}, which eaif publish would replace"):
        publish(on_files("first"), results)
    assert files_in(results) == {name: b"mine"}


def test_an_edit_to_a_published_file_is_not_lost_but_other_line_endings_are_no_edit(results, on_files):
    publish(on_files("first"), results)
    summary = results / "summary.md"
    summary.write_bytes(summary.read_bytes().replace(b"\n", b"\r\n"))
    publish(on_files("second"), results)
    summary.write_bytes(summary.read_bytes() + b"My conclusion.")
    before = files_in(results)
    with pytest.raises(UserError, match=r"summary\.md"):
        publish(on_files("third"), results)
    assert files_in(results) == before


def test_a_list_of_files_cannot_reach_outside_its_folder(results, on_files):
    publish(run := on_files("first"), results)
    listed = json.loads((results / "eaif-files.json").read_text())
    (results / "eaif-files.json").write_text(
        json.dumps(listed | {"files": {"../first/report/scores.csv": ""}})
    )
    with pytest.raises(UserError, match="damaged"):
        publish(run, results)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("renames", [3, 7, 8, 9, 12, 15])
def test_a_killed_publish_finishes_when_it_is_repeated(
    tmp_path, results, on_files, monkeypatch, renames, earlier
):
    first, second, rename, count = on_files("first"), on_files("second"), Path.replace, itertools.count()
    for folder in (results, tmp_path / "unbroken") * earlier:
        publish(first, folder)
    publish(second, tmp_path / "unbroken")

    def dying(source, target):
        if next(count) == renames:
            raise Killed
        return rename(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a killed process tidies nothing
        with pytest.raises(Killed):
            publish(second, results)
    publish(second, results)
    assert files_in(results) == files_in(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("other", "message"),
    [({"digest": "other"}, "other contents"), ({"passed": {"a": 1, "c": 0}}, "only one of the two has b")],
)
def test_a_suite_of_the_same_name_and_other_arenas_is_refused(results, on_files, other, message):
    publish(on_files("first"), results)
    before = files_in(results)
    with pytest.raises(UserError, match=message):
        publish(on_files("second", **other), results)
    assert files_in(results) == before
    assert publish(on_files("first", **other), results) == (["first"], [])  # nothing is left to mix with


def test_a_suite_of_the_same_name_and_other_settings_is_refused(results, finished, study):
    publish(finished(study({"ours": 0}, curves=False)), results)
    scores = study({"peer": 0}, curves=False)
    scores.suites["random"] = scores.suites["random"].model_copy(update={"rules": "2019"})
    with pytest.raises(UserError, match=r"other settings \(rules\)"):
        publish(finished(scores), results)


def test_a_pass_rate_is_rounded_once(results, on_files):
    publish(on_files("ours", {f"arena-{number}": number < 142 for number in range(252)}), results)
    summary = (results / "summary.md").read_text(encoding="utf-8")
    assert "56.3%" in summary
    assert "56.4%" not in summary  # 142 of 252 is 0.5635 to four decimals


def test_rows_from_another_releases_arena_are_kept_but_never_compared(results, on_files):
    shutil.copytree(FIRST_RELEASE, results)
    write_files(results, MINE)
    arenas = {f"arena-{number}": 0 for number in range(252)}
    assert publish(on_files("new", arenas), results) == (["new"], ["old"])
    assert MINE.items() <= files_in(results).items()
    summary = (results / "summary.md").read_text(encoding="utf-8")
    assert "On the suite test (arena of 0.1), old passed 56.3%" in summary
    assert "On the suite test, new passed 0.0%" in summary
    assert "Control" not in summary
    before = files_in(results)
    redraw(results, for_papers=False)
    assert files_in(results) == before


def test_learning_curves_from_different_arenas_are_not_compared(results, finished, study):
    publish(finished(study({"old": 0}), entry=Entry(origin=Origin(arena="0.2"))), results)
    publish(finished(study({"new": 5})), results)
    assert "Mean lead" not in (results / "summary.md").read_text(encoding="utf-8")


def test_rows_from_the_unity_player_are_not_mixed_with_the_embedded_arenas(results, on_files):
    publish(on_files("first"), results)
    in_unity = Entry(settings={"arena.player": "aai.x86_64"}, origin=Origin(arena=ARENA))
    with pytest.raises(UserError, match="another simulator"):
        publish(on_files("second", entry=in_unity), results)


def test_another_experiments_rows_are_never_lost_unasked(results, on_files):
    better = {"a": 1, "b": 1}
    publish(on_files("ppo", project="theirs"), results)
    before = files_in(results)
    with pytest.raises(UserError, match=r"rows for ppo \(suites test; seeds 0\)"):
        publish(on_files("ppo", better, project="mine"), results)
    assert files_in(results) == before

    publish(on_files("ppo", project="mine"), results)  # the same rows, which now belong to both
    with pytest.raises(UserError, match="another experiment's rows"):
        publish(on_files("ppo", better, project="theirs"), results)
    publish(on_files("ppo", better, project="mine"), results, overwrite=True)
    assert rows_of(results / "scores.csv")[0]["pass_rate"] == "1.0"


def test_an_earlier_releases_rows_are_replaced_only_by_a_rerun(results, finished, scores_of, outcomes):
    def run(suite):
        like = record.load(FIRST_RELEASE)[0].entries["old"].like
        return finished(scores_of([("old", 0, {suite: outcomes({"a": 1})})]), entry=Entry(like=like))

    shutil.copytree(FIRST_RELEASE, results)
    with pytest.raises(UserError, match=r"rows for old \(suites test"):
        publish(run("other"), results)
    assert publish(run("test"), results) == (["old"], [])


@pytest.mark.parametrize("folder", ["tests/dark", "./maps", "/home/ada/dark"])
def test_a_folder_is_never_published_as_the_built_in_suite_of_its_name(
    results, finished, scores_of, outcomes, folder
):
    played = outcomes({"a": 1, "b": 0}, SuiteSettings(arenas=folder, trials=1))
    publish(finished(scores_of([("ours", 0, {"unlit": played})])), results)
    redraw(results)
    summary = (results / "summary.md").read_text(encoding="utf-8")
    assert "On the suite unlit, ours passed 50.0%" in summary
    assert "The arenas are read from" in summary


def test_a_folder_that_release_0_2_took_for_a_built_in_suite_opens(results, on_files):
    publish(on_files("ours"), results)
    stored = json.loads((results / "run.json").read_text())
    stored["suites"]["test"] |= {"arenas": "dark", "trials": 1}
    (results / "run.json").write_text(json.dumps(stored))
    assert record.load(results)[0].suites["test"].arenas == "./dark"


@pytest.mark.parametrize(
    "folder",
    ["/home/ada/my work/", "C:\\Users\\ada\\", "~ada/", "../../ada/", "\\\\ada\\share\\", "file:///ada/"],
)
def test_no_path_of_the_machine_is_published(results, on_files, folder):
    settings = {"demos": [{"file": f"{folder}demo.npz"}], "flags": f"--log={folder}log", "id": "ALE/Pong-v5"}
    entry = Entry(like=f"{folder}mine.py:make", change={"arena.player": f"{folder}aai"}, settings=settings)
    publish(on_files("ours", entry=entry), results)
    assert [name for name, content in files_in(results).items() if re.search(rb"\bada\b", content)] == []
    summary = (results / "summary.md").read_text(encoding="utf-8")
    assert "The user's own code: …/mine.py:make" in summary
    assert record.load(results)[0].entries["ours"].settings["id"] == "ALE/Pong-v5"


def test_a_published_page_stands_alone_and_redrawing_adds_what_no_page_links_to(results, finished, study):
    part = {"family": Supplement(["b"], {"More": [Picture("chart", "", "")]})}
    drawn = {"figures/chart.png": b"kept", "figures/chart.svg": b"the only copy"}
    publish(finished(study({"a": 0, "b": 1}), part, **drawn), results)
    assert set(re.findall(r'src="(.{5})', (results / "report.html").read_text(encoding="utf-8"))) == {"data:"}
    lean = files_in(results)
    assert drawn.items() <= lean.items()
    assert not (results / "tables").exists()
    redraw(results)
    assert (results / "tables/totals_random.tex").exists()
    redraw(results, for_papers=False)
    assert files_in(results) == lean


def test_evaluating_twice_into_a_folder_leaves_one_runs_files(tmp_path, results, on_files):
    write_files(out := tmp_path / "out", MINE)
    (tmp_path / "theirs.csv").write_text("arena,winner\ngreen-ahead-1/a,1")
    evaluate("follower", "maps", trials=1, out=out, published=str(tmp_path / "theirs.csv"))
    assert (out / "tables/published_rates_maps.csv").exists()
    for folder in (out, tmp_path / "fresh"):
        evaluate("follower", steps=5, out=folder)
    assert files_in(out).keys() == files_in(tmp_path / "fresh").keys() | MINE.keys()

    publish(on_files("first"), results)
    write_files(tmp_path / "mine", {"scores.csv": "mine"})
    for folder, message in {results: "results of eaif publish", tmp_path / "mine": "scores.csv"}.items():
        with pytest.raises(UserError, match=message):  # before any play, since there is no such agent
            evaluate("no-such-agent", out=folder)
