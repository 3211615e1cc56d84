import pytest

from episodic_aif import UserError
from episodic_aif.stages.params import Params, load_params

LEAST_CAPACITY = Params().pretrain.batch_size + Params().arena.side_by_side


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
        ("replay:\n  capacity: 10\n", rf"replay\.capacity must be at least {LEAST_CAPACITY}:"),
        ("arena:\n  resolution: 30\n", r"line 2: arena\.resolution: .*multiple of 8"),
        ("pretrain:\n  updates: 2.5\n", r"line 2: pretrain\.updates"),
        (
            "train_value:\n  steps: 50.000\n",
            r"line 2: train_value\.steps: is 50\.000 meant as 50 or as 50,000",
        ),
        ("agents:\n  a: {like: ppo, change: {train_ppo.steps: 5.000}}\n", r"line 2: .* 5 or as 5,000"),
        ("suites:\n  random: {steps: 100.000}\n", r"line 2: .* 100 or as 100,000"),
        ("tune:\n  space: {pretrain.updates: {low: 1, high: 9.000}}\n", r"line 2: .* 9 or as 9,000"),
        ("train_value.task.arenas: a\n", r'line 1: .*write `train_value: {task: {arenas: "a"}}`'),
        ("agents:\n  ../up:\n", r"line 1: agents: '\.\./up' cannot name a folder"),
        ("agents: [random, Random]\n", r"differ only in their capitals"),
        ("agents:\n  a: {train_value: {steps: 5}}\n", r"line 2: agents\.a\.train_value: .*under `change`"),
        ("suites:\n  random: {trials: 5}\n", r"random suite is played by steps"),
        ("seeds: [1, 1]\n", r"line 1: seeds: a seed is listed twice"),
        ("seeds: !!python/object/apply:os.getcwd []\n", r"line 1: the tag"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


def test_a_partial_section_keeps_its_own_defaults(tmp_path):
    params = load(tmp_path, "tem_mcts:\n  exploration: 1\n")
    assert params.tem_mcts == Params().tem_mcts.model_copy(update={"exploration": 1})
    assert params.tem_mcts.trust != params.mcts.trust


def test_a_bare_no_is_false_and_a_point_in_a_real_number_is_a_point(tmp_path):
    params = load(tmp_path, "train_value: {task: {gymnasium_options: {a: no, b: 'no', c: On, d: 9.810}}}")
    assert params.train_value.task.gymnasium_options == {"a": False, "b": "no", "c": True, "d": 9.81}
    assert load(tmp_path, "replay: {alpha: 1.000}").replay.alpha == 1
