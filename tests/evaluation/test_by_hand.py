"""`eaif play`, with SDL's dummy screen and key events that the tests post. tests/slow presses real keys."""

import csv
import os
from types import SimpleNamespace

import numpy as np
import pytest

from episodic_aif.arena.tasks import built_in
from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.scoring import checked_suite
from episodic_aif.evaluation.suites import SingleEpisodes

pygame = pytest.importorskip("pygame")
from episodic_aif.evaluation.by_hand import session, window  # noqa: E402

DEFAULTS = {"trials": None, "seed": 0, "name": "Ann", "resolution": 32, "frames": False, "out": None}


def press(key, kind=pygame.KEYDOWN):
    pygame.event.post(pygame.event.Event(kind, key=key))


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Its time passes only in sleep. `on_step` is called at each."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    clock = SimpleNamespace(now=0.0, on_step=lambda: None)

    def sleep(seconds):
        clock.now += seconds
        clock.on_step()

    monkeypatch.setattr(window, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    return clock


@pytest.fixture
def play(clock):
    """Hold the up arrow, and close the window a few steps after so many episodes."""

    def run(arena, episodes=None, **options):
        done, closing_at = [], [np.inf]
        clock.on_step = lambda: press(pygame.K_ESCAPE if clock.now > closing_at[0] else pygame.K_UP)
        for episode in session.play_by_hand(checked_suite(arena), **DEFAULTS | options):
            done.append(episode)
            if len(done) == episodes:
                closing_at[0] = clock.now + session.RESULT_SECONDS + 5 * window.STEP_SECONDS
        return done

    return run


def test_keys_give_the_nine_actions_at_the_players_pace(clock):
    screen, actions = window.Window(), []
    down, up = pygame.KEYDOWN, pygame.KEYUP
    for events in (
        [(pygame.K_w, down)],
        [(pygame.K_RIGHT, down)],
        [(pygame.K_a, down)],  # against the right arrow
        [(pygame.K_w, up), (pygame.K_RIGHT, up)],
        [(pygame.K_a, up), (pygame.K_DOWN, down), (pygame.K_DOWN, up)],  # a tap
        [],
    ):
        for event in events:
            press(*event)
        clock.now += 0.02  # drawing takes time, which the step allows for
        actions.append(screen.next_action())
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert (actions, clock.now) == ([3, 4, 3, 2, 6, 0], pytest.approx(6 * 0.06))
    with pytest.raises(window.Closed):
        screen.next_action()
    screen.close()


def test_the_window_shows_the_frame_the_right_way_up():
    screen, frame = window.Window(), np.random.default_rng(0).integers(256, size=(4, 4, 3), dtype=np.uint8)
    screen.show(frame, "", 100)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)[: window.VIEW]
    screen.close()
    np.testing.assert_array_equal(shown[80 :: window.VIEW // 4, 80 :: window.VIEW // 4], frame)


def test_a_person_gets_the_layouts_and_the_tables_that_an_agent_gets(tmp_path, write, merged, play):
    class Ann:
        def act(self, frames, velocity, first):
            return np.zeros(len(frames), int)

    write(tmp_path / "suite" / "a.yaml", "GoodGoal", limit=20, x=-1)
    merged(tmp_path / "suite" / "b.yaml", 6, 3)
    options = {"trials": 2, "seed": 5, "frames": True}
    played = play(tmp_path / "suite", out=tmp_path / "person", **options)
    evaluate(Ann(), tmp_path / "suite", out=tmp_path / "agent", **options)

    assert [episode.table["arena"][0] for episode in played] == list("abab")
    for table in ("episodes.csv", "visits.csv", "scores.csv"):
        person, agent = ((tmp_path / who / table).read_text().splitlines() for who in ("person", "agent"))
        assert sorted(person) == sorted(agent)
    person, agent = (np.load(tmp_path / who / "steps.npz") for who in ("person", "agent"))
    assert set(person.files) == set(agent.files)
    np.testing.assert_array_equal(
        person["frames"][person["episode"] == 2], agent["frames"][agent["episode"] == 1]
    )


def test_closing_loses_nothing_and_later_sittings_add_to_the_folder(tmp_path, write, play):
    file, out = write(tmp_path / "three.yaml", "GoodGoal", "BadGoal", "GoodGoal"), tmp_path / "out"
    play(file, episodes=1, out=out)
    assert [row["arena"] for row in rows_of(out / "episodes.csv")] == ["three#0"]
    play(file, episodes=1, out=out, name="=Bo <b>")
    play(file, out=out)
    play(file, episodes=1, out=out)
    play("random", trials=1, out=out, name="Cy")

    rows = [
        (row["agent"], row["arena"], row["trial"], row["passed"]) for row in rows_of(out / "episodes.csv")
    ]
    anns = [("three#0", "0", "1"), ("three#1", "0", "0"), ("three#2", "0", "1"), ("three#0", "1", "1")]
    others = [("'=Bo <b>", "three#0", "0", "1"), ("Cy", "random", "0", "")]
    assert rows == [("Ann", *row) for row in anns] + others
    steps = [int(row["steps"]) for row in rows_of(out / "episodes.csv")]
    assert np.bincount(np.load(out / "steps.npz")["episode"]).tolist() == steps
    assert "=Bo &lt;b&gt;" in (out / "report.html").read_text()


def test_episodes_that_could_not_stand_in_one_table_are_refused_before_play(tmp_path, write, play):
    file, out = write(tmp_path / "a.yaml", "GoodGoal"), tmp_path / "out"
    play(file, out=out)
    before = (out / "episodes.csv").read_text()
    with pytest.raises(UserError, match="--resolution 32"):
        play(file, out=out, resolution=64)
    with pytest.raises(UserError, match="without --frames"):
        play(file, out=out, frames=True)
    with pytest.raises(UserError, match="a was changed"):
        play(write(tmp_path / "a.yaml", "BadGoal"), out=out)
    assert (out / "episodes.csv").read_text() == before
    (tmp_path / "episodes.csv").write_text("mine")
    with pytest.raises(UserError, match="did not write"):
        play(file, out=tmp_path)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems always have a display")
def test_with_no_display_it_says_so(eaif, tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
    bare = {name: value for name, value in os.environ.items() if name not in hidden}
    result = eaif("play", "maps", "--out", tmp_path / "out", env=bare, timeout=120)
    assert (result.returncode, result.stdout) == (2, "")
    assert "needs a display" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_is_one_suite_however_it_is_typed(play, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms").mkdir()
    (tmp_path / "rooms/a.yaml").write_text("arenas: {0: {t: 2}}")
    for name, spelling in (("Ann", "rooms/"), ("Bob", str(tmp_path / "rooms"))):
        play(spelling, name=name, out=tmp_path / "out")
    assert {row["suite"] for row in rows_of(tmp_path / "out/scores.csv")} == {"rooms"}
    (tmp_path / "rooms/a.yaml").write_text("arenas: {0: {t: 3}}")
    with pytest.raises(UserError, match="was changed"):
        play("./rooms", name="Cy", out=tmp_path / "out")


def test_another_round_of_a_generated_suite_has_new_tasks(play, tmp_path):
    first, second = (play("span:match,delay=10", trials=1, out=tmp_path)[0] for _ in range(2))
    assert (*first.table["arena"], *second.table["arena"]) == ("match/10/001", "match/10/002")


def test_a_persons_control_is_in_no_room_of_their_tests():
    entries = SingleEpisodes(checked_suite("memory:water-maze"), 0, 3, frames=False).entries
    tests, controls = ([entry.config.arenas for entry in part] for part in (entries[:3], entries[3:]))
    assert tests == [task.config.arenas for task in built_in.for_evaluation("memory:water-maze", 3)[:3]]
    seen = [arena.items for arenas in tests for arena in arenas]
    assert not any(arena.items in seen for arenas in controls for arena in arenas)
