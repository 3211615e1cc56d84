"""A rival in the tests of span: sb3-contrib's PPO with an LSTM over every decision.

It learns the tasks that `tem-mcts` does, from the same frames. Its network is small, since a few minutes of
one core then hold the most episodes.
"""

import time

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import RecurrentPPO
from sb3_contrib.ppo_recurrent import MlpLstmPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.tasks import open_task

COPIES, ROLLOUT, WIDTH, POOLED, CONTRAST = 128, 32, 64, 4, 8
WEIGHTS = "policy.pt"


def features(observations: np.ndarray) -> np.ndarray:
    """Frames are averaged over squares of pixels. Vectors stay as they are."""
    if observations.ndim == 2:
        return observations
    pixels = torch.from_numpy(observations).permute(0, 3, 1, 2).float()
    return torch.nn.functional.avg_pool2d(pixels, POOLED).flatten(1).numpy() * (CONTRAST / 255)


class Eyes(BaseFeaturesExtractor):
    def __init__(self, space: spaces.Box) -> None:
        super().__init__(space, WIDTH)
        self.register_buffer("usual", torch.zeros(space.shape))
        self.layer = torch.nn.Linear(space.shape[0], WIDTH)

    def forward(self, seen: torch.Tensor) -> torch.Tensor:
        return self.layer(seen - self.usual).relu()


NETWORK = {
    "features_extractor_class": Eyes,
    "lstm_hidden_size": WIDTH,
    "shared_lstm": True,
    "enable_critic_lstm": False,
    "net_arch": [WIDTH],
    "activation_fn": torch.nn.ReLU,
}


def spaces_of(size: int, actions: int) -> tuple[spaces.Box, spaces.Discrete]:
    return spaces.Box(-np.inf, np.inf, (size,)), spaces.Discrete(actions)


class Copies(VecEnv):
    def __init__(self, settings: ArenaSettings, seed: int) -> None:
        self.task, self.returns = open_task(settings, COPIES, seed), np.zeros(2)
        super().__init__(COPIES, *spaces_of(self.reset().shape[1], self.task.card.num_actions))

    def reset(self) -> np.ndarray:
        return features(self.task.frames)

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self):
        reward, _, terminated, truncated = self.task.advance(self.actions)
        self.returns += reward.sum(), (terminated | truncated).sum()
        return features(self.task.frames), reward, terminated | truncated, [{}] * COPIES

    def get_attr(self, attr_name, indices=None):
        return [None] * COPIES

    close = set_attr = env_method = env_is_wrapped = None


def train(
    job,
    task: dict,
    rollouts: int = 140,
    learning_rate: float = 0.002,
    entropy_weight: float = 0.02,
    discount: float = 0.97,
    epochs: int = 3,
) -> None:
    """`task` holds keys of the section `arena`."""
    copies, started = Copies(ArenaSettings(**task), job.seed), time.process_time()
    learner = RecurrentPPO(
        MlpLstmPolicy,
        copies,
        learning_rate,
        n_steps=ROLLOUT,
        batch_size=COPIES * ROLLOUT // 4,
        n_epochs=epochs,
        gamma=discount,
        ent_coef=entropy_weight,
        policy_kwargs=dict(NETWORK),
        seed=job.seed,
        device="cpu",
    )
    learner.policy.features_extractor.usual[:] = torch.from_numpy(np.median(copies.reset(), axis=0))
    hold = copies.task.card.action_repeat
    for _ in range(0, rollouts, 10):
        copies.returns[:] = 0
        learner.learn(10 * COPIES * ROLLOUT, reset_num_timesteps=False)
        measures = {"return": np.divide(*copies.returns), "cpu_seconds": time.process_time() - started}
        job.log_metrics(measures, steps := learner.num_timesteps * hold)
    shapes = {"size": copies.observation_space.shape[0], "actions": int(copies.action_space.n)}
    torch.save(
        {"policy": learner.policy.state_dict(), "steps": steps, "hold": hold} | shapes, job.out / WEIGHTS
    )


class Player:
    """It takes its likeliest action."""

    def __init__(self, seed: int, folder) -> None:
        saved = torch.load(folder / WEIGHTS, weights_only=True)
        self.policy = MlpLstmPolicy(*spaces_of(saved["size"], saved["actions"]), lambda _: 0, **NETWORK)
        self.policy.load_state_dict(saved["policy"])
        self.train_steps, self.hold = saved["steps"], saved["hold"]

    def act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if first.all():
            self.state, self.clock, self.began = None, 0, first
        self.began = self.began | first
        if self.clock % self.hold == 0:
            self.held, self.state = self.policy.predict(features(frames), self.state, self.began, True)
            self.began = np.zeros_like(first)
        self.clock += 1
        return self.held
