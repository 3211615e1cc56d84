import gymnasium
import numpy as np
import pytest

from episodic_aif import UserError
from episodic_aif.arena.files import load_arenas
from episodic_aif.training.arena_task import playlists
from episodic_aif.training.task_settings import TaskSettings
from episodic_aif.training.tasks import open_task, play_task


class Stripe(gymnasium.Env):
    """The left half is bright. It pays for its lowest action, which is -1."""

    action_space = gymnasium.spaces.Discrete(3, start=-1)

    def __init__(self, shape=(24, 40, 3), keys=()):
        self.frame = np.zeros(shape, np.uint8)
        np.moveaxis(self.frame, shape.index(40), 0)[:20] = 200
        self.observation_space = space = gymnasium.spaces.Box(0, 255, shape, np.uint8)
        if keys:
            self.observation_space = gymnasium.spaces.Dict(dict.fromkeys(keys, space))
            self.frame = dict.fromkeys(keys, self.frame)

    def reset(self, *, seed=None, options=None):
        return self.frame, {}

    def step(self, action):
        return self.frame, float(action == -1), False, False, {}


gymnasium.register("Stripe-v0", Stripe, disable_env_checker=True)


def write_arenas(file, *limits):
    arenas = (f"  {index}: !Arena {{timeLimit: {limit}}}\n" for index, limit in enumerate(limits))
    file.write_text("!ArenaConfig\narenas:\n" + "".join(arenas))
    return str(file)


def episode_lengths(count, **settings):
    task, ends, step = open_task(TaskSettings(action_repeat=1, resolution=8, **settings), 1, 0), [0], 0
    while len(ends) <= count:
        result, step = task.advance(np.array([1])), step + 1
        if result.terminated[0] or result.truncated[0]:
            ends.append(step)
    return np.diff(ends).tolist()


def test_a_file_is_played_in_its_order_and_to_its_time_limits(tmp_path):
    arenas = write_arenas(tmp_path / "task.yaml", 6, 60, 30, 330)
    assert episode_lengths(6, arenas=arenas) == pytest.approx([10, 100, 50, 550, 10, 100], abs=1)


def test_only_an_arena_with_no_time_limit_is_cut(tmp_path):
    assert episode_lengths(2, arenas=write_arenas(tmp_path / "a.yaml", 330, 0)) == pytest.approx(
        [550, 660], abs=1
    )


def test_the_copies_start_at_different_files_of_a_folder(tmp_path):
    write_arenas(tmp_path / "a.yaml", 1, 2)
    write_arenas(tmp_path / "b.yaml", 3, 4)
    played = [[arena.time_limit for arena in each.arenas] for each in playlists(load_arenas(tmp_path), 3)]
    assert played == [[1, 2, 3, 4], [1, 2, 3, 4], [3, 4, 1, 2]]


def test_sub_folders_and_misspelt_objects_are_taken_when_asked_for(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/a.yaml").write_text(
        "!ArenaConfig\narenas: {0: !Arena {timeLimit: 6, items: [!Item {name: Wal}]}}"
    )
    with pytest.raises(UserError, match="Wal"):
        episode_lengths(1, arenas=str(tmp_path), recursive=True)
    with pytest.warns(match="Wal"):
        assert episode_lengths(1, arenas=str(tmp_path), recursive=True, lenient=True) == pytest.approx(
            [10], abs=1
        )


def test_the_full_actions_can_go_backwards():
    task = open_task(TaskSettings(actions="full"), 3, 0)
    task.advance(np.array([0, 3, 6]))
    assert np.sign(task.velocity[:, 2].round()).tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    "options", [{}, {"shape": [24, 40]}, {"shape": [24, 40, 1]}, {"shape": [3, 24, 40]}, {"keys": ["image"]}]
)
def test_a_picture_is_found_in_its_usual_forms_and_actions_may_start_below_zero(options):
    task = open_task(TaskSettings(gymnasium_id="Stripe-v0", gymnasium_options=options, resolution=8), 2, 0)
    assert task.advance(np.array([0, 1])).reward.tolist() == [2, 0]
    assert task.frames.tolist() == [[[[200] * 3] * 4 + [[0] * 3] * 4] * 8] * 2


def test_a_folder_of_arenas_is_played_in_full(tmp_path):
    for name in ("GoodGoal", "BadGoal"):
        (tmp_path / f"{name}.yaml").write_text(
            f"""!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 100
    items:
    - !Item {{name: Agent, positions: [!Vector3 {{x: 20, y: 0, z: 20}}], rotations: [0]}}
    - !Item
      name: {name}
      positions: [!Vector3 {{x: 20, y: 0, z: 23}}]
      sizes: [!Vector3 {{x: 2, y: 2, z: 2}}]
"""
        )
    totals = play_task(
        lambda frames, *_: np.zeros(len(frames), int), TaskSettings(arenas=str(tmp_path)), 100, 0
    )
    assert min(totals["green"], totals["red"]) > 2


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"arenas": "no-such-folder"}, "cannot read"),
        ({"gymnasium_id": "NoSuchThing-v0"}, "cannot make"),
        ({"gymnasium_id": "Stripe-v0", "gymnasium_options": {"keys": ["a", "b"]}}, "no uint8 picture"),
        ({"gymnasium_id": "Stripe-v0", "gymnasium_options": {"shape": [4, 24, 40]}}, "no uint8 picture"),
        ({"gymnasium_id": "Pendulum-v1"}, "continuous actions.* discrete ones"),
        ({"gymnasium_id": "Stripe-v0", "gymnasium_options": {"colour": 1}}, "cannot make"),
        ({"gymnasium_id": "Stripe-v0", "gymnasium_turns": (0, 3)}, "two different actions"),
    ],
)
def test_an_unusable_task_is_refused(task, message):
    with pytest.raises(UserError, match=message):
        open_task(TaskSettings(**task), 1, 0)
