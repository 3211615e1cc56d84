"""`arena.player` takes collection and training to the Unity player, here a stand-in."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("animalai")
install = runpy.run_path(str(Path(__file__).parents[1] / "stand_in_player.py"))["install"]


def test_one_setting_trains_on_the_player(new_project, tmp_path):
    player = install(tmp_path)
    value = {"steps": 40, "validation_steps": 4, "task": {"side_by_side": 1}}
    changes = {"arena.player": str(player), "arena.side_by_side": 1, "train_value": value}
    project, launched = new_project(changes | {"pretrain.updates": 10}), []
    for stage in ("collect", "pretrain_prb", "train_value"):
        assert project.run(stage).outputs(stage)
        launched.append(len(player.with_name("launches.txt").read_text().splitlines()))
    assert 0 < launched[0] < launched[1] < launched[2]
