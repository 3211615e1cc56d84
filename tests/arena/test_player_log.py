"""The CSV log that `AnimalAIEnvironment` keeps in its `log_folder`."""

import csv
import re

import numpy as np
import pytest

from episodic_aif.arena import ActionTuple, AnimalAIEnvironment
from episodic_aif.errors import UserError

NAME = "AnimalAI?team=0"
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:E[-+]\d+)?")
ROOMS = """
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 100
    mergeNextArena: true
    items:
    - !Item {name: Agent, positions: [{x: 20, z: 5}], rotations: [0], frozenAgentDelays: [0.1]}
    - !Item {name: GoodGoalMulti, positions: [{x: 20, z: 8}], sizes: [{x: 1, y: 1, z: 1}]}
    - !Item
      name: DataZone
      positions: [{x: 20, z: 12}]
      sizes: [{x: 4, y: 1, z: 1}]
      rotations: [0]
      triggerZoneID: ['=a, "b"']
      operations:
      - !toggleObject
        spawnable: !Item {name: BadGoal, positions: [!Vector3 {x: 5, y: 0, z: 5}]}
    - !Item {name: GoodGoal, positions: [{x: 20, z: 16}], sizes: [{x: 1, y: 1, z: 1}]}
  1: !Arena
    timeLimit: 100
    items:
    - !Item {name: Agent, positions: [{x: 20, z: 5}], rotations: [0]}
    - !Item {name: BadGoal, positions: [{x: 20, z: 9}], sizes: [{x: 1, y: 1, z: 1}]}
"""


def forward(env):
    """To the episode's end. It gives all that each step showed."""
    shown, ended = [], ()
    while not len(ended):
        env.set_actions(NAME, ActionTuple(discrete=[[1, 0]]))
        env.step()
        going, ended = env.get_steps(NAME)
        shown.append([*going.obs, going.reward, *ended.obs, ended.reward])
    return shown


def test_it_is_the_log_that_the_player_wrote(public_files, tmp_path):
    env = AnimalAIEnvironment(
        arenas_configurations=public_files / "arenas/v4-e2e/testDatazone.yml",
        log_folder=tmp_path,
        useCamera=False,
        useRayCasts=True,
        raysPerSide=4,
        rayMaxDegrees=30,
    )
    env.step()  # as the makers' test does
    forward(env)
    env.step()
    env.step()
    env.close()
    (log,) = tmp_path.iterdir()
    ours = log.read_text().splitlines()
    theirs = (public_files / "reference/traces/v4_log_datazones.csv").read_text().splitlines()
    assert [NUMBER.sub("", line) for line in ours] == [NUMBER.sub("", line) for line in theirs]
    # As in the makers' test, the few ticks of the second episode are left out: the player brakes in its first
    # fall, as if it were still on the ground, which puts three vertical speeds out by up to 0.02.
    first_episode = 1 + theirs.index("Positive Goals Collected: 1")
    numbers = [
        np.array(NUMBER.findall(",".join(lines[: first_episode + 1])), float) for lines in (ours, theirs)
    ]
    np.testing.assert_allclose(*numbers, atol=0.01, rtol=0)


def test_it_records_what_happens_and_changes_none_of_it(tmp_path):
    (file := tmp_path / "rooms.yaml").write_text(ROOMS)
    plain, logged = (
        AnimalAIEnvironment(arenas_configurations=file, resolution=8, log_folder=folder)
        for folder in ("", tmp_path / "logs")
    )
    np.testing.assert_equal(forward(logged), forward(plain))

    (log,) = (tmp_path / "logs").iterdir()  # it can be read before the environment is closed
    *rows, goals, next_start = csv.DictReader(log.read_text().splitlines())

    def events(column, usual):
        return [row[column] for row in rows if row[column] != usual]

    assert [int(row["Step"]) for row in rows] == list(range(1, len(rows) + 1))
    assert len(events("WasAgentFrozen?", "No")) == 5
    assert events("CollectedRewardType", "None") == ["GoodGoalMulti", "GoodGoal"]
    assert events("DataZoneMessage", "None") == [
        f'Agent {way} DataZone: =a, "b"' for way in ("was in", "left")
    ]
    (spawned,) = events("CombinedSpawnerInfo", "N/A")
    assert re.fullmatch(r'SpawnerButtonID:=a; "b"; Position:20;[\d.]+;12; RewardType:BadGoal', spawned)
    assert [rows[0]["arenaID"], rows[-1]["arenaID"]] == ["0", "1"]
    assert goals["Episode"] == "Positive Goals Collected: 2"
    assert (next_start["Episode"], next_start["CollectedRewardType"]) == ("2", "BadGoal")


def test_no_log_takes_anothers_place_and_a_bad_folder_is_named(tmp_path):
    for _ in range(3):
        AnimalAIEnvironment(useCamera=False, log_folder=tmp_path).close()
    logs = list(tmp_path.iterdir())
    assert len(logs) == 3
    with pytest.raises(UserError, match="cannot write"):
        AnimalAIEnvironment(useCamera=False, log_folder=logs[0])


MAKERS = """
arenas:
  0:
    items:
    - {name: Agent, positions: [{x: 20, z: 5}], rotations: [0]}
    - {name: SpawnerTree, positions: [{x: 8, z: 30}], spawnCounts: [1]}
    - {name: SpawnerButton, positions: [{x: 30, z: 30}]}
    - name: DataZone
      positions: [{x: 20, z: 7}]
      sizes: [{x: 1, y: 1, z: 1}]
      operations:
      - !grantReward {reward: 0.5}
      - !toggleObject {spawnable: !Item {name: Wall, positions: [{x: 5, z: 5}], sizes: [{x: 1, y: 1, z: 1}]}}
    - name: SpawnerButton
      positions: [{x: 20.2, z: 10}]
      rotations: [90]
      moveDurations: [0]
      operations:
      - !toggleObject {spawnable: !Item {name: GoodGoal, positions: [{x: 35, z: 5}]}}
      - !toggleObject {spawnable: !Item {name: BadGoal, positions: [{x: 35, z: 15}]}}
"""


def test_it_names_what_is_dispensed_granted_and_made_as_the_player_does(tmp_path):
    (file := tmp_path / "makers.yaml").write_text(MAKERS)
    env = AnimalAIEnvironment(arenas_configurations=file, useCamera=False, log_folder=tmp_path / "logs")
    for _ in range(2):
        for _ in range(20):
            env.set_actions(NAME, ActionTuple(discrete=[[1, 0]]))
            env.step()
        env.reset()
    (log,) = (tmp_path / "logs").iterdir()
    rows = [row for row in csv.DictReader(log.read_text().splitlines()) if row["Step"]]
    dispensed = [row["DispensedRewardType"] for row in rows if row["WasRewardDispensed?"] == "Yes"]
    assert dispensed == ["GoodGoalMulti"] * 2
    collected = [row["CollectedRewardType"] for row in rows if row["CollectedRewardType"] != "None"]
    assert collected == ["End Episode Operation"] * 2
    made = [row["CombinedSpawnerInfo"] for row in rows if row["WasSpawnerButtonTriggered?"] == "Yes"]
    assert [re.sub(r" Position:\S+", "", each) for each in made] == [  # a wall is no reward
        f"SpawnerButtonID:{number}; RewardType:GoodGoal|SpawnerButtonID:{number}; RewardType:BadGoal"
        for number in (2, 4)
    ]
