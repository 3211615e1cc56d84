"""The tests of memory span: their timing, that they can be passed, and that only memory passes them."""

import itertools
from collections import Counter

import gymnasium
import numpy as np
import pytest

from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.files import dump_arena, load_arena_file
from episodic_aif.arena.interface import BASIC_ACTIONS, FORWARD, LEFT, RIGHT, Rays
from episodic_aif.arena.tasks import built_in, span
from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.training.arena_task import ArenaTask
from episodic_aif.training.task_settings import TaskSettings

pytestmark = pytest.mark.filterwarnings("error::episodic_aif.arena.embedded.CrowdedArenaWarning")
IDS = {"response": "DelayedResponse", "match": "DelayedMatch", "order": "SerialOrder"}


def task(test, delay, answer=built_in.ANSWERS[0], seed=0, **design):
    return span.Design(**design).task(test, delay, answer, np.random.default_rng(seed))


def paying_side(config):
    *_, left, _ = config.arenas[-1].items
    return span.LEFT if left.options["operations"][0].fields["reward"] > 0 else span.RIGHT


def told(configs, sides, **options):
    """A script that wanders until the choice, turns once towards its side and walks. 0 is straight on."""
    arenas, rng = EmbeddedArenas(configs, seed=0, camera=False, **options), np.random.default_rng(0)
    arenas.reset()
    last, turn = [len(config.arenas) - 1 for config in configs], np.choose(sides + 1, [LEFT, FORWARD, RIGHT])
    playing, (taken, passed, total) = np.ones(len(configs), bool), np.zeros((3, len(configs)))
    while playing.any():
        choosing = arenas.playing() == last
        actions = np.where(choosing, np.where(taken, FORWARD, turn), rng.integers(3, size=len(configs)))
        step = arenas.step(BASIC_ACTIONS[actions], playing)
        taken, passed, total = taken + choosing * playing, passed + step.passed, total + step.reward
        playing &= ~step.ended
    return passed, total, taken


@pytest.mark.parametrize(
    ("name", "rules"),
    [("span", "current"), ("span:moving,delay=10-1000", "current"), ("span:delay=100", "2019")],
)
def test_a_script_that_is_told_the_answer_is_always_right_within_a_few_steps(name, rules):
    configs = [each.config for each in built_in.for_evaluation(name, 4)]
    passed, total, taken = told(configs, np.array([paying_side(each) for each in configs]), rules=rules)
    assert passed.all()
    assert total == pytest.approx(1, abs=0.002)
    assert taken.max() <= 9


@pytest.mark.parametrize(("side", "rate"), [(span.LEFT, 0.5), (span.RIGHT, 0.5), (0, 0)])
def test_a_habit_scores_chance_and_failing_to_choose_is_wrong(side, rate):
    configs = [each.config for each in built_in.for_evaluation("span:delay=10", 8)]
    passed, total, _ = told(configs, np.full(len(configs), side))
    assert passed.mean() == rate
    assert total == pytest.approx(2 * passed - 1, abs=0.001)


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("test", span.TESTS)
def test_nothing_after_the_sample_gives_the_answer_away(test, moving):
    """Two tasks with opposite answers look and feel alike from the sample's end until the agent chooses."""
    for seed, colour in itertools.product(range(2), range(2)):
        answers = span.Answer(span.LEFT, colour), span.Answer(span.RIGHT, 1 - colour)
        twins = [
            EmbeddedArenas([task(test, 200, each, seed, moving=moving)], seed=0, rays=Rays())
            for each in answers
        ]
        for arenas in twins:
            arenas.reset()
        alike, playing, ended = [], [], False
        while not ended:
            steps = [arenas.step_one(BASIC_ACTIONS[LEFT if len(alike) % 3 else FORWARD]) for arenas in twins]
            ended = steps[0].terminated
            alike.append(all(np.array_equal(*pair) for pair in zip(*steps, strict=True)))
            playing.append(twins[0].playing()[0])
        choice = playing.index(playing[-1])
        assert all(alike[choice - 200 : -1])
        assert not alike[choice - 201]


def stretches(config):
    """The steps of each arena before the choice, each as the pixels that differ from the empty stage."""
    arenas = EmbeddedArenas([config], seed=0)
    frames, playing = [arenas.reset().frames[0]], [0]
    while playing[-1] < len(config.arenas) - 1:
        frames.append(arenas.step_one(3).frame)
        playing.append(arenas.playing()[0])
    changed = (np.abs(np.array(frames[:-1], int) - frames[-2]).max(-1) > 40).sum((1, 2))
    return np.split(changed, np.flatnonzero(np.diff(playing[:-1])) + 1)


@pytest.mark.parametrize("test", span.TESTS)
def test_the_sample_and_the_distractors_are_alike_in_size_and_last_ten_steps_or_more(test):
    shown = [each for each in stretches(task(test, 1000)) if each.any()]
    assert len(shown) == 12 + 1 + (test == "order")
    assert all((each > 0).sum() >= 10 for each in shown)
    sizes = [each.sum() for each in shown]
    assert max(sizes) < 1.5 * min(sizes)


def test_the_wait_is_up_to_half_the_delay():
    waits = [sum(map(len, stretches(task("match", 30, seed=seed)))) - 12 - 30 for seed in range(60)]
    assert (min(waits), max(waits)) == (0, 15)


@pytest.mark.parametrize(
    ("distractors", "delay", "count"),
    [(12, 79, 0), (12, 300, 3), (12, 2000, 12), (0, 1000, 0), (48, 1000, 48), (500, 1000, 66)],
)
def test_the_number_of_distractors(distractors, delay, count):
    parts = stretches(task("match", delay, distractors=distractors))
    assert sum(each.any() for each in parts) == count + 1
    assert delay + 12 <= sum(map(len, parts)) <= 1.5 * delay + 12


@pytest.mark.parametrize("test", span.TESTS)
@pytest.mark.parametrize("moving", [False, True])
def test_the_gymnasium_ids(test, moving):
    name, settings = f"episodic_aif.arena:{IDS[test]}-v0", {"distractors": 0, "actions": "basic"}
    env = gymnasium.make(name, delay=100, moving=moving, resolution=16, **settings)
    frame, info = env.reset(seed=0)
    assert (frame.shape, info["arena"]) == ((16, 16, 3), f"{test}/100")
    assert (max(env.step(FORWARD)[4]["position"][2] for _ in range(110)) > 11) == moving
    envs = gymnasium.make_vec(name, 20, delay=range(10, 13), **settings)
    envs.reset(seed=0)
    assert set(envs.arena_names) == {f"{test}/{delay}" for delay in (10, 11, 12)}


def test_the_suite_is_fixed_and_balanced_and_training_draws_other_tasks():
    suite = built_in.for_evaluation("span")
    kinds = Counter((each.kind, paying_side(each.config)) for each in suite)
    assert (len(kinds), set(kinds.values())) == (3 * 7 * 2, {50})
    some = [each.config for each in built_in.for_evaluation("span:match,delay=1000", 5)]
    assert some == [each.config for each in suite if each.kind == "match/1000"][:5]
    draw = built_in.drawing("span:match,delay=1000")
    assert not any(draw(np.random.default_rng(seed)) in some for seed in range(20))


def test_a_written_task_is_played_to_its_choice_in_evaluation_and_in_training(tmp_path, monkeypatch):
    config = task("match", 1200, moving=True)
    (file := tmp_path / "match.yaml").write_text(dump_arena(config))
    assert evaluate("random", file).table["steps"][0] > 1200
    assert told([load_arena_file(file)], np.array([paying_side(config)]))[0].all()
    monkeypatch.setattr(built_in, "SPAN_POOL", 2)
    for arenas in (str(file), "span:match,delay=1200,distractors=3,moving"):
        learned = ArenaTask(TaskSettings(arenas=arenas, action_repeat=100), 1, 0, None)
        results = [learned.advance(np.array([FORWARD])) for _ in range(19)]
        assert not any(each.truncated for each in results)
        assert [bool(each.terminated[0]) for each in results].index(True) >= 12


@pytest.mark.parametrize(
    "name", ["span:", "span:mtach", "span:delay=0", "span:delay=30-10", "span:moving,moving"]
)
def test_a_bad_name_is_refused(name):
    with pytest.raises(UserError):
        evaluate("random", name)


@pytest.mark.parametrize(
    "settings", [{"delay": 1.5}, {"delay": (1, 2, 3)}, {"moving": "no"}, {"arena": "dark"}]
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        gymnasium.make("episodic_aif.arena:DelayedMatch-v0", **settings)
