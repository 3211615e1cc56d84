import pickle
import sys
import traceback

import numpy as np
import pytest

from episodic_aif import UserError, load
from episodic_aif.agents.base import Agent
from episodic_aif.agents.own import is_own
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.episodes import Episodes

SEEN = np.zeros((2, 32, 32, 3), np.uint8), np.zeros((2, 3)), np.ones(2, bool)
POLICY = """import numpy as np
class Mine:
    {declared}
    def __init__(self, seed):
        self.seed = seed
    def act(self, frames, velocity, first{senses}):
        return {returned}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in ("policy", "beside"):
        sys.modules.pop(name, None)


def write(file="policy.py", declared="", senses="", returned="[self.seed, 0]"):
    with open(file, "w") as opened:  # noqa: PTH123
        opened.write(POLICY.format(declared=declared, senses=senses, returned=returned))


@pytest.mark.parametrize("name", ["policy.py:Mine", "policy:Mine"])
def test_it_gets_the_seed_and_has_the_default_attributes(name):
    write()
    agent = load(name, seed=2)
    assert agent.act(*SEEN, reward=np.zeros(2)).tolist() == [2, 0]
    assert (agent.resolution, agent.actions, agent.senses, agent.beliefs()) == (32, "basic", (), {})


def test_a_file_imports_its_neighbours_and_hides_no_module(tmp_path):
    (tmp_path / "my code").mkdir()
    (tmp_path / "my code/beside.py").write_text("ACTION = 8")
    write(
        "my code/numpy.py", 'actions = "full"; from beside import ACTION', returned="np.full(2, self.ACTION)"
    )
    assert load("my code/numpy.py:Mine").act(*SEEN).tolist() == [8, 8]
    assert sys.modules["numpy"] is np


def test_what_it_pickled_loads_after_its_folder_has_moved(tmp_path):
    (tmp_path / "a").mkdir()
    write("a/policy.py")
    stored = pickle.dumps(load("a/policy.py:Mine", seed=2).theirs)
    del sys.modules[type(pickle.loads(stored)).__module__]
    (tmp_path / "a").rename(tmp_path / "b")
    load("b/policy.py:Mine")
    assert pickle.loads(stored).seed == 2


def test_an_edit_is_seen_at_the_next_load():
    for action in (1, 2):
        write(returned=f"[{action}, 0]")
        assert load("policy.py:Mine").act(*SEEN)[0] == action


def test_it_gets_the_senses_that_it_declares():
    write(declared='senses = ["health"]', senses=", health", returned="(health > 50).astype(int)")
    agent = load("policy.py:Mine")
    assert agent.act(*SEEN, health=[10, 90], reward=[0, 0]).tolist() == [0, 1]
    with pytest.raises(UserError, match="also senses health"):
        agent.act(*SEEN)


def test_its_beliefs_and_preferences_are_passed_on():
    write(
        declared="prefer = lambda self, weights: vars(self).update(weights); "
        'beliefs = lambda self: {"red": [self.red] * 2}'
    )
    assert load("policy.py:Mine", prefer={"red": 3}).beliefs()["red"].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("mistake", "error", "line"),
    [
        ({"returned": "len(3)"}, TypeError, 7),
        ({"declared": "import no_such_module"}, ModuleNotFoundError, 3),
    ],
)
@pytest.mark.parametrize("name", ["policy.py:Mine", "policy:Mine"])
def test_an_exception_shows_the_user_s_own_line(tmp_path, name, mistake, error, line):
    write(**mistake)
    with pytest.raises(error) as caught:
        load(name).act(*SEEN)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.lineno) == (str(tmp_path / "policy.py"), line)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"returned": "0"}, r"\[2\], one for each arena, not int64 \[\]"),
        ({"returned": "np.zeros((2, 1), int)"}, r"not int64 \[2, 1\]"),
        ({"returned": "[0.5, 1]"}, "not float64"),
        ({"returned": "None"}, "not None"),
        ({"returned": "(np.zeros(2, int), None)"}, "cannot read its result"),
        ({"returned": "[0, 3]"}, 'from 0 to 2, not 3. For all nine, set actions = "full"'),
        ({"returned": "[-1, 0]"}, "not -1"),
        ({"declared": "resolution = 32.5"}, "resolution must be"),
        ({"declared": "actions = 9"}, "actions must be"),
        ({"declared": "senses = ['position']"}, "senses must be"),
        ({"declared": "senses = ['rays']"}, r"needs act\(frames, velocity, first, rays=...\)"),
        ({"senses": ", reward"}, "missing a required argument: 'reward'"),
    ],
)
def test_a_mistake_gets_a_message(mistake, message):
    write(**mistake)
    with pytest.raises(UserError, match=message):
        load("policy.py:Mine").act(*SEEN)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:make", "no file absent.py"),
        ("absent.inner:make", "no module absent.inner"),
        ("policy.py:other", "defines no function or class other"),
        ("policy.py:needy", r"callable as needy\(seed=...\): missing a required argument: 'size'"),
        ("policy.py:make", "must return an object with act"),
        ("policy.py", "FILE.py:NAME"),
    ],
)
def test_a_wrong_name_gets_a_message(tmp_path, name, message):
    (tmp_path / "policy.py").write_text("def needy(seed, size): pass\ndef make(seed): pass")
    with pytest.raises(UserError, match=message):
        load(name)


def test_a_folder_with_a_colon_in_its_name_is_no_module(tmp_path):
    assert is_own("run:a")
    (tmp_path / "run:a").mkdir()
    assert not is_own("run:a")


@pytest.mark.parametrize("suite", [{"suite": "random", "steps": 2}, {"suite": "maps", "trials": 1}])
def test_it_gets_the_experiments_own_seed_in_every_batch(suite, monkeypatch):
    monkeypatch.setattr(Agent, "side_by_side", 4)
    write(declared='beliefs = lambda self: {"seed": [self.seed] * self.n}', returned="self.count(first)")
    with open("policy.py", "a") as file:  # noqa: PTH123
        file.write("    def count(self, first):\n        self.n = len(first)\n        return [0] * self.n\n")
    assert set(evaluate("policy.py:Mine", seed=3, record=True, **suite).steps["seed"]) == {3}


class Talker:
    def __init__(self):
        self.retired, self.steps = [], 0

    def act(self, frames, velocity, first):
        self.arenas, self.steps = len(frames), self.steps + 1
        return np.zeros(len(frames), int)

    def beliefs(self):
        return {"thought": ["on and on" if self.steps > 1 else "go"] * self.arenas}

    def retire(self, done):
        self.retired.append(done)


def test_a_live_agent_is_told_of_finished_arenas_and_may_believe_text(tmp_path):
    episodes = evaluate(agent := Talker(), "maps", trials=1, record=True)
    assert not agent.retired[0].all()
    assert agent.retired[-1].all()
    episodes.save(tmp_path)
    assert Episodes.load(tmp_path).steps["thought"][:2].tolist() == ["go", "on and on"]


def test_a_live_agent_scores_as_its_name_does():
    live, named = (evaluate(agent, steps=300).totals() for agent in (load("follower"), "follower"))
    assert live == named
    with pytest.raises(UserError, match="plays in this process"):
        evaluate(Talker(), "maps", workers=2)


def test_a_second_batch_of_trials_does_not_repeat_the_first_ones_draws(tmp_path):
    dice = "self.rng.integers(3, size=len(frames))"
    code = POLICY.format(declared="resolution = 4", senses="", returned=dice)
    (tmp_path / "dice.py").write_text(
        code.replace("self.seed = seed", "self.rng = np.random.default_rng(seed)")
    )
    agent = "!Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 20}], rotations: [0]}"
    (tmp_path / "a.yaml").write_text(
        f"!ArenaConfig\narenas: {{0: !Arena {{timeLimit: 20, items: [{agent}]}}}}"
    )
    routes = evaluate("dice.py:Mine", "a.yaml", trials=300).table["route"]
    assert len(set(routes)) == 300


def test_a_pickle_that_release_0_2_stored_finds_its_class(tmp_path):
    (tmp_path / "mine.py").write_text(POLICY.format(declared="", senses="", returned="0"))
    assert type(load("mine.py:Mine").theirs) is pickle.loads(b"c_user_code_mine\nMine\n.")
