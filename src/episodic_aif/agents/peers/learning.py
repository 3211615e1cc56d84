"""Training a peer with Stable-Baselines3."""

import math
from collections.abc import Callable
from typing import Any

from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from episodic_aif.agents.peers.agent import Peer, PeerCard
from episodic_aif.agents.peers.copies import Copies
from episodic_aif.agents.peers.network import PeerNetwork
from episodic_aif.agents.peers.settings import DQNSettings, PeerSettings, PPOSettings
from episodic_aif.errors import UserError
from episodic_aif.networks.palette import Palette
from episodic_aif.progress import progress_bar
from episodic_aif.training.task import Task
from episodic_aif.training.task_settings import check_same_shape
from episodic_aif.training.tasks import Validate, settling_steps

LAST_RANDOM_SHARE = 0.05  # of DQN's actions


def train_peer(
    settings: PPOSettings | DQNSettings,
    task: Task,
    seed: int,
    validate: Validate | None = None,
    start: Peer | None = None,
    label: str = "peer",
) -> tuple[Peer, list[dict[str, float]]]:
    """The last peer, and its learning curve. With `start`, it carries on from that one."""
    card = PeerCard(
        algorithm="ppo" if isinstance(settings, PPOSettings) else "dqn",
        task=task.card,
        shape=settings.shape(),
        forbid_reversal=settings.forbid_reversal,
        greedy=isinstance(settings, DQNSettings) or settings.greedy,
    )
    palette, earlier = Palette(settings.palette), start.train_steps if start else 0
    if start:
        _check_fits(start.card, card)
        palette.load_state_dict(start.palette.state_dict())
    copies = Copies(task, settings, palette)
    common = _common_options(settings, copies, seed, start)
    model = _ppo(settings, common) if isinstance(settings, PPOSettings) else _dqn(settings, common, earlier)
    model.set_logger(Logger(None, []))  # its own would make a temporary folder for each run
    # The network has one mode, and switching it at every decision would take a twelfth of DQN's time.
    model.policy.set_training_mode = lambda mode: None  # type: ignore[method-assign]
    network = (model.q_net if isinstance(model, DQN) else model.policy).features_extractor
    repeat, curve = settings.task.action_repeat, list[dict[str, float]]()

    def peer() -> Peer:
        assert isinstance(network, PeerNetwork)
        if not all(weights.isfinite().all() for weights in network.parameters()):
            raise UserError(f"{card.algorithm}'s weights became NaN: lower its learning_rate")
        trained = card.model_copy(update={"train_steps": earlier + model.num_timesteps * repeat})
        return Peer(trained, palette, network, seed)

    def add_to_curve() -> None:
        if validate:
            agent = peer()
            curve.append(validate(agent.decide, agent.train_steps))

    def after_each_decision(*_: Any) -> bool:
        steps = model.num_timesteps * repeat
        bar.update(min(steps, settings.steps) - bar.n)
        if (len(curve) + 1) * settings.validate_every <= steps < settings.steps:
            add_to_curve()
        if isinstance(model, PPO):  # a rollout that the budget cuts short teaches nothing
            return steps < settings.steps or model.num_timesteps % (model.n_steps * model.n_envs) == 0
        if start and isinstance(settings, DQNSettings):
            model.gradient_steps = settings.gradient_steps * (steps >= settling_steps(settings))
        return True

    with progress_bar(label, settings.steps, "step") as bar:
        model.learn(math.ceil(settings.steps / repeat), after_each_decision, log_interval=None)  # type: ignore[arg-type]
    add_to_curve()
    return peer(), curve


def _check_fits(saved: PeerCard, wanted: PeerCard) -> None:
    if saved.algorithm != wanted.algorithm:
        raise UserError(f"{wanted.algorithm} cannot start from an agent that {saved.algorithm} trained")
    saved.task.check_fits(wanted.task)
    check_same_shape(saved.shape, wanted.shape)
    if saved.shape.view == "pixels" and saved.task.resolution != wanted.task.resolution:
        raise UserError(f"the agent in start_from needs task.resolution: {saved.task.resolution}")


def _common_options(settings: PeerSettings, copies: Copies, seed: int, start: Peer | None) -> dict[str, Any]:
    def network(_space: Any) -> PeerNetwork:
        made = PeerNetwork(settings, copies.task.card, copies.frequency)
        if start:
            made.load_state_dict(start.network.state_dict())
        return made

    policy = {"features_extractor_class": network, "net_arch": [], "optimizer_kwargs": {"fused": True}}
    return {
        "policy": "MlpPolicy",
        "env": copies,
        "seed": seed % 2**32,
        "device": "cpu",
        "policy_kwargs": policy,
    }


def _ppo(settings: PPOSettings, common: dict[str, Any]) -> PPO:
    common["policy_kwargs"]["ortho_init"] = False
    ppo = PPO(
        learning_rate=settings.learning_rate,
        gamma=settings.discount,
        n_steps=settings.rollout,
        batch_size=max(2, math.ceil(settings.rollout * settings.task.side_by_side / settings.minibatches)),
        n_epochs=settings.epochs,
        ent_coef=settings.entropy_weight,
        gae_lambda=settings.trace,
        clip_range=settings.clip_range,
        **common,
    )
    ppo.policy.add_module("action_net", _Readout(lambda logits, _: logits))
    ppo.policy.add_module("value_net", _Readout(lambda _, value: value))
    return ppo


def _dqn(settings: DQNSettings, common: dict[str, Any], earlier: int) -> DQN:
    """Exploration takes up where it was after `earlier` steps."""
    left = max(1, settings.exploration_steps - earlier)
    dqn = DQN(
        learning_rate=settings.learning_rate,
        gamma=settings.discount,
        n_steps=settings.return_decisions,
        train_freq=1,
        gradient_steps=settings.gradient_steps,
        batch_size=settings.batch_size,
        target_update_interval=settings.target_every,
        learning_starts=0 if earlier else settings.first_decisions,
        buffer_size=math.ceil(settings.steps / settings.task.action_repeat),
        exploration_fraction=left / settings.steps,
        exploration_initial_eps=1 - (1 - LAST_RANDOM_SHARE) * min(1, earlier / settings.exploration_steps),
        exploration_final_eps=LAST_RANDOM_SHARE,
        **common,
    )
    for owner in (dqn.q_net, dqn.q_net_target):  # a duelling head, like `tem-value`'s
        owner.add_module("q_net", _Readout(lambda gain, value: value + gain - gain.mean(1, keepdim=True)))
    return dqn


class _Readout(nn.Module):
    """Stands in for one of Stable-Baselines3's own heads, which would break the mirror symmetry."""

    def __init__(self, read: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.read = read

    def forward(self, outputs: Tensor) -> Tensor:
        return self.read(outputs[:, :-1], outputs[:, -1:])
