"""Training a peer on one of `tem-value`'s tasks, and playing it like any other agent."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecEnv

from episodic_aif.agents.base import Agent
from episodic_aif.agents.peers.network import ACTIONS, PeerNetwork, Readout, Senses
from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.networks.palette import Palette
from episodic_aif.training.tasks import Task

PALETTE_EVERY = 25  # decisions


class Peer(Agent):
    def __init__(self, model: PPO | DQN, settings: PeerSettings, palette: Palette, seed: int) -> None:
        self.model, self.settings, self.senses = model, settings, Senses(settings, palette)
        self.train_steps = model.num_timesteps * settings.task.action_repeat
        self._rng, self._clock, self._restarted = np.random.default_rng(seed), 0, np.zeros(0, bool)

    @torch.no_grad()
    def decide(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        observations = torch.from_numpy(self.senses.observe(frames, velocity, first)).float()
        owner = self.model.policy.q_net if isinstance(self.model, DQN) else self.model.policy
        scores = owner.features_extractor(observations)[:, :ACTIONS].numpy()
        noise = 0 if self.settings.greedy else self._rng.gumbel(size=scores.shape)
        return self.senses.carry_out((scores + noise).argmax(1))

    def _act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if first.all():
            self._clock, self._restarted = 0, first.copy()
        self._restarted |= first
        if self._clock % self.settings.task.action_repeat == 0:
            self.decide(frames, velocity, self._restarted)
            self._restarted[:] = False
        self._clock += 1
        return self.senses.action.copy()


class _Copies(VecEnv):
    """A task as Stable-Baselines3 sees it. The palette learns from the frames on the way."""

    render_mode = None

    def __init__(self, task: Task, settings: PeerSettings) -> None:
        self.task, self.palette = task, Palette(ValueModelSettings())
        self.senses, self._frames = Senses(settings, self.palette), [task.frames.copy()]
        self.frequency = torch.zeros(len(self.palette.colours))
        self._learn_colours()
        space = gymnasium.spaces.Box(0, 255, self.reset().shape[1:], np.uint8)
        super().__init__(len(task.frames), space, gymnasium.spaces.Discrete(ACTIONS))

    def _learn_colours(self) -> None:
        self.palette.learn(np.concatenate(self._frames))
        self.frequency.copy_(self.palette.frequency())
        self._frames.clear()

    def reset(self) -> np.ndarray:
        first = np.ones(len(self.task.frames), bool)
        self._observations = self.senses.observe(self.task.frames, self.task.velocity, first)
        return self._observations

    def step_async(self, actions: np.ndarray) -> None:
        self._result = self.task.advance(self.senses.carry_out(actions))

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        reward, _, terminated, truncated = self._result
        ended = terminated | truncated
        done = ended & ~(terminated & self.senses.settings.task.endless)
        # An episode that is cut short is valued from its last decision's senses.
        infos = [
            {"terminal_observation": last, "TimeLimit.truncated": cut} if end else {}
            for last, end, cut in zip(self._observations, done, truncated & ~terminated, strict=True)
        ]
        self._frames.append(self.task.frames.copy())
        if len(self._frames) == PALETTE_EVERY:
            self._learn_colours()
        self._observations = self.senses.observe(self.task.frames, self.task.velocity, ended)
        return self._observations, reward.astype(np.float32), done, infos

    def close(self) -> None:
        self.task.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **more: Any) -> list[Any]:
        return [getattr(self, method_name)(*arguments, **more)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


def _build(settings: PeerSettings, copies: _Copies, seed: int) -> PPO | DQN:
    network = {"settings": settings, "palette": copies.palette, "frequency": copies.frequency}
    policy = {
        "features_extractor_class": PeerNetwork,
        "features_extractor_kwargs": network,
        "net_arch": [],
        "optimizer_kwargs": {"fused": True},
    }
    options: dict[str, Any] = settings.options | {"seed": seed % 2**32, "device": "cpu"}
    if settings.algorithm == "ppo":
        ppo = PPO("MlpPolicy", copies, policy_kwargs=policy | {"ortho_init": False}, **options)
        ppo.policy.add_module("action_net", Readout(lambda logits, _: logits))
        ppo.policy.add_module("value_net", Readout(lambda _, value: value))
        return ppo
    decisions = settings.steps // settings.task.action_repeat
    # The class takes the length of exploration as a share of the run, which would tie it to the budget.
    options["exploration_fraction"] = options.pop("exploration_steps", settings.steps / 10) / settings.steps
    dqn = DQN("MlpPolicy", copies, buffer_size=decisions, policy_kwargs=policy, **options)
    for owner in (dqn.q_net, dqn.q_net_target):  # a duelling head, like `tem-value`'s
        owner.add_module("q_net", Readout(lambda gain, value: value + gain - gain.mean(1, keepdim=True)))
    return dqn


def train_peer(
    settings: PeerSettings, task: Task, seed: int, validate: Callable[[Peer], Mapping[str, float]]
) -> tuple[Peer, list[dict[str, float]]]:
    """The last peer, and its learning curve."""
    copies = _Copies(task, settings)
    model, curve = _build(settings, copies, seed), list[dict[str, float]]()

    def after_each_decision(*_: Any) -> bool:
        steps = model.num_timesteps * settings.task.action_repeat
        if settings.validation_steps and steps >= (len(curve) + 1) * settings.validate_every:
            curve.append({"train_steps": steps, **validate(Peer(model, settings, copies.palette, seed))})
        return steps < settings.steps

    model.learn(settings.steps // settings.task.action_repeat, after_each_decision)
    return Peer(model, settings, copies.palette, seed), curve
