"""An agent to start from: a small recurrent actor-critic that learns to forage. params.yaml names it."""

import logging
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor, nn

from episodic_aif.evaluation import evaluate

ARENAS = 32  # that it trains in at once
HOLD = 4  # arena steps for which each action is held
UNROLL = 8  # decisions in each arena for one update
EPOCHS = 5  # each ends with a point of the learning curve, and a checkpoint
MEMORY = 64  # units of the recurrent state

logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.see = nn.Sequential(nn.Conv1d(2, 8, 1), nn.ReLU(), nn.MaxPool1d(2), nn.Flatten())
        self.remember = nn.GRUCell(8 * 16, MEMORY)
        self.policy = nn.Linear(MEMORY, 3)  # forward, left, right
        self.value = nn.Linear(MEMORY, 1)

    def forward(self, frames: np.ndarray, memory: Tensor) -> Tensor:
        """Frames [N, 32, 32, 3] and the memory [N, MEMORY] give the next memory."""
        red, green, blue = torch.tensor(frames).float().unbind(-1)
        opponents = torch.stack([red - green, green - blue], 1) / 32  # as in a retina
        return self.remember(self.see(opponents.amax(2) - 1), memory)  # the strongest in each column


class Forager:
    """What is scored: any object with `act`."""

    def __init__(self, network: Network, seed: int, temperature: float = 1.0) -> None:
        self.network, self.temperature = network, temperature
        self.random = torch.Generator().manual_seed(seed)

    @torch.no_grad()
    def act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if first.all():
            self.memory, self.clock = torch.zeros(len(frames), MEMORY), 0
        self.memory[torch.tensor(first)] = 0
        if self.clock % HOLD == 0:
            self.memory = self.network(frames, self.memory)
            chances = (self.network.policy(self.memory) / self.temperature).softmax(-1)
            self.held = chances.multinomial(1, generator=self.random)[:, 0].numpy()
        self.clock += 1
        return self.held


class ActorCritic(LightningModule):
    def __init__(self, job: Any, learning_rate: float, discount: float, entropy: float) -> None:
        super().__init__()
        self.job, self.learning_rate, self.discount, self.entropy = job, learning_rate, discount, entropy
        self.network = Network()
        self.arenas = gymnasium.make_vec("episodic_aif.arena:AnimalAI-v0", ARENAS, actions="basic")

    def on_train_epoch_start(self) -> None:
        """An epoch starts afresh, so a checkpoint need hold no arenas and no random state."""
        seed = int(np.random.SeedSequence([self.job.seed, self.global_step]).generate_state(1)[0])
        torch.manual_seed(seed)
        self.frames, self.memory = self.arenas.reset(seed=seed)[0], torch.zeros(ARENAS, MEMORY)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.learning_rate)

    def training_step(self, _: int) -> Tensor:
        memory, decisions = self.memory.detach(), []
        for _ in range(UNROLL):
            memory = self.network(self.frames, memory)
            policy = torch.distributions.Categorical(logits=self.network.policy(memory))
            action, reward, ended = policy.sample(), torch.zeros(ARENAS), np.zeros(ARENAS, bool)
            for _ in range(HOLD):
                self.frames, earned, terminated, truncated, _info = self.arenas.step(action.numpy())
                reward += torch.tensor(earned)
                ended |= terminated | truncated
            decisions.append((policy, action, reward, self.network.value(memory)[:, 0]))
            memory = memory * torch.tensor(~ended)[:, None]
        self.memory, loss = memory, torch.zeros(())
        # The return runs on into the next episode, since the score is reward per step.
        target = self.network.value(self.network(self.frames, memory))[:, 0].detach()
        for policy, action, reward, value in reversed(decisions):
            target = reward + self.discount * target
            advantage = target - value
            actor = -policy.log_prob(action) * advantage.detach() - self.entropy * policy.entropy()
            loss = loss + (actor + advantage.square() / 4).mean() / UNROLL
        self.log("loss", loss)
        return loss

    def on_train_epoch_end(self) -> None:
        seed = 10_000 + self.job.seed  # so that the curve's arenas are not those of the score
        totals = evaluate(Forager(self.network, seed), "random", steps=10_000, seed=seed).totals()
        point = {"validation/reward": totals["reward"], "validation/steps": totals["steps"]}
        self.job.log_metrics(point, self.global_step * ARENAS * UNROLL * HOLD)
        self.trainer.save_checkpoint(self.job.checkpoint, weights_only=False)


def train(
    job: Any, steps: int = 200_000, learning_rate: float = 3e-3, discount: float = 0.9, entropy: float = 0.01
) -> None:
    """Called once for each seed. Its keywords are settings, and what it writes to `job.out` is kept."""
    learner = ActorCritic(job, learning_rate, discount, entropy)
    updates = max(1, steps // (EPOCHS * ARENAS * UNROLL * HOLD))
    trainer = Trainer(
        accelerator="cpu",
        plugins=[LightningEnvironment()],  # one process, under SLURM too
        max_epochs=EPOCHS,
        gradient_clip_val=1,
        logger=job.logger,  # what `self.log` is given goes to the job's MLflow run
        log_every_n_steps=min(10, updates),
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
    )
    trainer.fit(learner, range(updates), ckpt_path=job.checkpoint if job.checkpoint.exists() else None)
    torch.save(learner.network.state_dict(), job.out / "weights.pt")


def make(seed: int, folder: Path, temperature: float = 1.0) -> Forager:
    """Called to play. `folder` holds what `train` wrote, so a change to `temperature` trains nothing."""
    network = Network()
    network.load_state_dict(torch.load(folder / "weights.pt"))
    return Forager(network, seed, temperature)
