"""Whatever ships has its line, for the report and for MLflow."""

from unittest.mock import Mock

from episodic_aif.agents.families import ABOUT, RECIPES
from episodic_aif.stages.catalogue import STAGES
from episodic_aif.stages.descriptions import describe
from episodic_aif.stages.report import _log_without_links


def test_every_built_in_agent_and_every_kind_of_run_is_described():
    assert RECIPES.keys() <= ABOUT.keys()
    assert [stage for stage in (*STAGES, "tune", "trial", "final") if not describe({"stage": stage})] == []
    assert ABOUT["tem-mcts"] in describe({"stage": "evaluate", "agent": "tem-mcts", "seed": "3"})


def test_a_training_run_says_which_curves_show_learning():
    assert "`held_out`" in describe({"stage": "train_own"})
    assert "`held_out`" not in describe({"stage": "evaluate"})


def test_the_page_in_mlflow_has_no_link_to_blank_its_frame(tmp_path):
    page, logged = tmp_path / "report.html", {}
    page.write_text('<nav id="n">\n<a href="#a">A</a></nav><abbr><a href="#C1">C1</a><image href="data:,"/>')
    _log_without_links(page, Mock(log_file=lambda file: logged.update({file.name: file.read_text()})))
    assert logged == {"report.html": '<abbr>C1<image href="data:,"/>'}
