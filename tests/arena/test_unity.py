"""The unmodified `animalai` client, against a stand-in player that runs the embedded arena."""

import json
import os
import runpy
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.files import dump_arena
from episodic_aif.arena.interface import Rays
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.arena.unity.arenas import UnityArenas
from episodic_aif.errors import UserError

pytest.importorskip("animalai")
install = runpy.run_path(str(Path(__file__).parents[1] / "stand_in_player.py"))["install"]


def course(*spheres, pass_mark=0.0):
    """Spheres in a row ahead of the agent, with nothing left to chance."""
    items = [Item("Agent", positions=((20, 0, 5),), rotations=(0,))]
    for index, name in enumerate(spheres):
        items.append(Item(name, positions=((20, 0, 8 + 3 * index),), rotations=(0,), sizes=((1, 1, 1),)))
    return Arena(tuple(items), time_limit=100, pass_mark=pass_mark)


GREEN = ArenaConfig((course("GoodGoal"),))
SEQUENCE = ArenaConfig(
    (course("GoodGoalMulti", "GoodGoal", pass_mark=1.5), course("BadGoal"), course("GoodGoal", pass_mark=3))
)


def launches(player):
    """The process id and port of each."""
    return np.loadtxt(player.with_name("launches.txt"), int, ndmin=2).tolist()


def assert_no_process_is_left(player):
    for process, _ in launches(player):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


@pytest.mark.parametrize(("quirk", "senses"), [("", {}), ("late", {"grayscale": True, "rays": Rays(1, 30)})])
def test_the_player_gives_what_the_embedded_arena_gives(tmp_path, quirk, senses, capfd):
    player = install(tmp_path, quirk)
    configs, options = (
        [SEQUENCE, GREEN],
        {"seed": 2**63 - 1, "resolution": 16, "max_steps": [0, 12], **senses},
    )
    embedded = EmbeddedArenas(configs, **options)
    steps = []
    with closing(UnityArenas(configs, player=player, **options)) as unity:
        np.testing.assert_equal(unity.reset(), embedded.reset()._replace(heading=None))
        for count in range(60):
            actions = np.array([3, 3 if count < 20 else count % 9])
            active = np.array([True, count % 7 > 0])
            ours, theirs = embedded.step(actions, active), unity.step(actions, active)
            ours = ours._make([*(seen._replace(heading=None) for seen in ours[:2]), *ours[2:]])
            np.testing.assert_allclose(theirs.reward, ours.reward, atol=1e-6)
            np.testing.assert_equal(theirs._replace(reward=0), ours._replace(reward=0))
            assert [array.dtype for array in (*theirs.final[:4], *theirs[2:])] == [
                array.dtype for array in (*ours.final[:4], *ours[2:])
            ]
            steps.append(theirs)
        assert np.isnan(unity.sphere_distance()).all()
        assert (unity.load_state_dict(unity.state_dict()).position[:, 2] == 5).all()

    assert sum(step.eaten[0] for step in steps).all()
    assert [bool(step.passed[0]) for step in steps if step.ended[0]][:4] == [True, False, False, True]
    assert any(step.truncated[1] for step in steps)
    assert capfd.readouterr().out == ""
    assert len({port for _, port in launches(player)}) == 2
    assert_no_process_is_left(player)


def test_gymnasium_gets_the_same_rays_from_a_player_with_more_tags(tmp_path):
    def episodes(**settings):
        name = "episodic_aif.arena:AnimalAI-v0"
        with gymnasium.make(name, arena=SEQUENCE, camera=False, rays=5, **settings) as env:
            seen = [env.reset(seed=0)[0]]
            for _ in range(30):
                rays, _, terminated, _, _ = env.step(3)
                seen += [rays, env.reset()[0]] if terminated else [rays]
        return seen

    expected = episodes()
    assert len(expected) > 32
    np.testing.assert_array_equal(episodes(player=install(tmp_path, "more-tags")), expected)


@pytest.mark.parametrize(
    ("quirk", "cause"),
    [
        ("crash:1", "exited with code 3"),
        ("crash:2", "exited with code 3"),
        ("crash:5", "exited with code 3"),
        ("hang:1", "did not answer within 2 seconds"),
        ("hang:3", "did not answer within 2 seconds"),
        ("no-agent", "shows no agent"),
    ],
)
def test_a_failing_player_is_a_short_error_and_leaves_no_process(tmp_path, quirk, cause):
    player = install(tmp_path, quirk)
    unity = UnityArenas([GREEN], player=player, seed=0, timeout=2 if "hang" in quirk else 120)

    def play():
        unity.reset()
        for _ in range(5):
            unity.step(np.array([0]))

    with pytest.raises(UserError, match=cause):
        play()
    assert_no_process_is_left(player)
    unity.close()


def test_a_player_that_cannot_be_launched_is_named(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "text").touch(0o755)
    for player, cause in [
        (tmp_path / "absent", "nothing is downloaded"),
        (tmp_path, "is a folder"),
        (tmp_path / "plain", "not executable"),
        (tmp_path / "text", "Exec format error"),
        (install(tmp_path / "my.apps"), "misreads a path"),
    ]:
        with pytest.raises(UserError, match=cause):
            UnityArenas([GREEN], player=player, seed=0).reset()


@pytest.mark.parametrize("limit", [50, 0])
def test_a_blackout_that_the_player_would_refuse_is_refused_first(tmp_path, limit):
    def open_with(*blackouts):
        config = ArenaConfig((Arena(time_limit=limit, blackouts=blackouts),))
        return UnityArenas([config], player=install(tmp_path), seed=0)

    open_with(-60).close()
    with pytest.raises(UserError, match=f"blackout at 60, which is past the time limit of {limit}"):
        open_with(5, 60)


def test_a_busy_port_is_a_short_error():
    from episodic_aif.arena.unity.link import LoopbackLink

    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(UserError, match="is busy"):
        LoopbackLink(timeout=1, port=busy.getsockname()[1])


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's table of sockets")
def test_the_link_listens_on_loopback_alone():
    from episodic_aif.arena.unity.link import LoopbackLink

    with closing(LoopbackLink(timeout=1)) as link:
        rows = [
            row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()
        ]
    listening = [row[1] for row in rows if row[1].endswith(f":{link.port:04X}") and row[3] == "0A"]
    assert [address[-13:-5] for address in listening] == ["0100007F"]


def test_python_exits_and_ends_a_player_that_was_never_closed(tmp_path):
    player = install(tmp_path)
    program = (
        "import sys; from episodic_aif.arena import suites\n"
        "from episodic_aif.arena.unity.arenas import UnityArenas\n"
        "arenas = UnityArenas([suites.random_arena()], player=sys.argv[1], seed=0)\n"
        "arenas.reset()"
    )
    finished = subprocess.run([sys.executable, "-c", program, player], capture_output=True, timeout=300)
    assert finished.returncode == 0, finished.stderr
    assert_no_process_is_left(player)


def test_evaluate_scores_the_same_with_and_without_the_player(tmp_path, eaif):
    (tmp_path / "tasks.yaml").write_text(dump_arena(ArenaConfig(SEQUENCE.arenas[::2])))
    command = ("evaluate", "follower", "--suite", tmp_path / "tasks.yaml", "--json")
    embedded = json.loads(eaif(*command).stdout)
    unity = json.loads(eaif(*command, "--player", install(tmp_path)).stdout)
    assert (unity["green"], unity["yellow"], unity["pass_rate"]) == (2, 1, 0.5)
    assert unity | {"seconds": 0} == pytest.approx(embedded | {"seconds": 0}, abs=1e-5)


def test_watching_through_the_player_shows_the_view_without_a_plan(tmp_path, eaif):
    out = tmp_path / "episode.gif"
    assert eaif("watch", "random", "--steps", 3, "--player", install(tmp_path), "--out", out).returncode == 0
    with Image.open(out) as animation:
        assert (animation.n_frames, animation.width) == (4, 320)
