"""The arena under the real TorchRL, Minari and Inspect, and under Gymnasium's conversion to tensors."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
import torch
from gymnasium.vector import AutoresetMode

pytestmark = pytest.mark.slow
NAME = "episodic_aif.arena:AnimalAI-v0"
DOCS = Path(__file__).resolve().parents[2] / "docs/environments.md"
INSPECT = "inspect-ai==0.3.299"
FOOD_AHEAD = """
arenas:
  0:
    items:
    - {name: Agent, positions: [{x: 20, z: 5}], rotations: [0]}
    - {name: GoodGoal, positions: [{x: 20, z: 7}], sizes: [{x: 1, y: 1, z: 1}]}
"""
MOCK_RUN = """
from inspect_ai import eval
from inspect_ai.model import ModelOutput, get_model
from recipe import arena

calls = [ModelOutput.for_tool_call("mockllm/model", "act", {"action": "FORWARD"}) for _ in range(20)]
(log,) = eval(arena(), model=get_model("mockllm/model", custom_outputs=calls), display="none")
print(log.samples[0].scores["total_reward_scorer"].value)
"""


def test_torchrl_rolls_the_vector_env_out_across_episodes():
    from torchrl.envs import GymWrapper

    envs = GymWrapper(gymnasium.make_vec(NAME, num_envs=3, arena="generated:fetch", max_steps=2))
    envs.set_seed(0)
    played = envs.rollout(9, break_when_any_done=False)
    assert played["next", "done"].squeeze(-1).tolist() == [[False, True] * 4 + [False]] * 3
    last, next_first = played["next", "position"][:, 1], played["position"][:, 2]
    assert ((last - played["position"][:, 1]).norm(dim=1) < 1).all()
    assert ((last - next_first).norm(dim=1) > 1).all()


@pytest.mark.filterwarnings("ignore:`.*` is set to None")
def test_minari_records_the_infos(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gymnasium.make(NAME, max_steps=5), record_infos=True)
    env.reset(seed=0)
    for _ in range(5):
        env.step(0)
    infos = env.create_dataset("arena/idle-v0", algorithm_name="idle")[0].infos
    assert (infos["position"].shape, infos["eaten"].shape, infos["heading"].shape) == ((6, 3), (6, 3), (6,))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("senses", [{}, {"rays": 3}])
def test_all_that_the_vector_env_gives_converts_to_tensors(mode, senses):
    envs = gymnasium.make_vec(NAME, 2, max_steps=2, autoreset_mode=mode, **senses)
    envs = gymnasium.wrappers.vector.NumpyToTorch(envs)
    envs.reset(seed=0)
    cuts = [envs.step(torch.zeros(2, dtype=torch.long))[3] for _ in range(3)]
    assert torch.stack(cuts).sum() == 2


def test_the_docs_recipe_for_inspect_plays_with_its_mock_model(tmp_path):
    pytest.importorskip("animalai")
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if not importlib.util.find_spec(
        "inspect_ai"
    ):  # it needs an older click and fsspec than constraints.txt's
        paths.insert(0, str(tmp_path / "packages"))
        numpy = (
            f"numpy=={importlib.import_module('numpy').__version__}"  # which Numba must go on working with
        )
        subprocess.run([sys.executable, "-m", "pip", "install", "-qt", paths[0], INSPECT, numpy], check=True)
    blocks = re.findall(r"^```python\n(.*?)^```", DOCS.read_text(encoding="utf-8"), re.M | re.S)
    (tmp_path / "recipe.py").write_text(next(block for block in blocks if "inspect_ai" in block))
    (tmp_path / "my.yaml").write_text(FOOD_AHEAD)
    own = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "XDG_DATA_HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", MOCK_RUN], cwd=tmp_path, env=own, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert float(run.stdout.split()[-1]) == pytest.approx(0.999)
