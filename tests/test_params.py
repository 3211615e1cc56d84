import pytest

from episodic_aif import UserError
from episodic_aif.stages.params import Params, load_params


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_params(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "pretrain:\n  updates: 500\n  habit_learning_rate: 0.02\n",
        "\ufeffpretrain:  # réglé\r\n  updates: 500\r\n  habit_learning_rate: 0.02\r\n",
        "pretrain: {updates: 5e2, habit_learning_rate: 2e-2}",
        "pretrain:\n  updates: 500.0\n  habit_learning_rate: .02\nreplay:\n  # alpha: 0\n",
    ],
)
def test_files_as_people_save_them_mean_the_same(tmp_path, text):
    assert load(tmp_path, text) == Params().changed(
        {"pretrain.updates": 500, "pretrain.habit_learning_rate": 0.02}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("replay:\n  alfa: 1\n", r"line 2: replay\.alfa: no such setting; did you mean replay\.alpha\?"),
        ("replay:\n  alpha: -1\n", r"line 2: replay\.alpha: .*greater than or equal to 0"),
        ("replay:\n  alpha: 0,5\n", r"line 2: replay\.alpha: .*'0,5'"),
        ("replay:\n  alpha: .nan\n", r"line 2: replay\.alpha: .*finite"),
        ("replay:\n  alpha: true\n", r"line 2: replay\.alpha: .*number"),
        ("replay:\n  alpha:\n", r"line 2: replay\.alpha"),
        ("replay:\n  alpha:1\n", r"line 1: replay: a space is missing"),
        ("replay:\n  alpha: 1\n  alpha: 2\n", r"line 3: 'alpha' is repeated"),
        (
            "replay:\n  priority: walls\n",
            r"line 2: replay\.priority: .*'autoencoder', 'transition' or 'habit'",
        ),
        ("replay:\n  capacity: 10\n", r"replay\.capacity must be at least 100"),
        ("arena:\n  resolution: 30\n", r"line 2: arena\.resolution: .*multiple of 8"),
        ("pretrain:\n  updates: 2.5\n", r"line 2: pretrain\.updates"),
        ("seeds: [1, 1]\n", r"line 1: seeds: a seed is listed twice"),
        ("seeds: !!python/object/apply:os.getcwd []\n", r"line 1: the tag"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


def test_a_partial_section_keeps_its_own_defaults(tmp_path):
    params = load(tmp_path, "tem_mcts:\n  exploration: 1\n")
    assert (params.tem_mcts.loops, params.mcts.loops) == (15, 30)
