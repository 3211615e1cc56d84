"""Learning to choose, from experience: the habit by PPO, and each term of G by regression (eq. N11)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.navigator.choice.curriculum import KINDS, Curriculum
from episodic_aif.agents.navigator.choice.experience import Round
from episodic_aif.agents.navigator.choice.network import Choice, centred
from episodic_aif.agents.navigator.choice.pool import Pool
from episodic_aif.agents.navigator.choice.settings import ChoiceSettings
from episodic_aif.agents.navigator.choice.terms import TERMS
from episodic_aif.seeds import derive
from episodic_aif.training.learner import Learner
from episodic_aif.training.soap import Soap

ROUNDS_PER_POOL = 20  # then new tasks are drawn
GUIDED = 0.9  # the share of the training over which the hint fades
ANNEALED = 0.8  # and that over which the step size falls, since the gradient soon is mostly noise
WARM_UP = 4  # rounds
# The weight of each term's squared error, in the network's order. Nats are larger than the other outcomes.
ACCURACY = torch.tensor([6, 6, 2, 2, 2, 0.05])
LONGEST_GRADIENT = 1.0
LEAST_ENTROPY_SHARE = 0.2


class ChoiceLearner(Learner):
    """An update is one round of gathering experience, on that many `threads`, and learning from it."""

    def __init__(
        self, settings: ChoiceSettings, seed: int, network: Choice | None = None, threads: int = 1
    ) -> None:
        super().__init__(settings.updates, seed)
        self.settings, self._threads = settings, threads
        with torch.random.fork_rng():
            torch.manual_seed(derive(seed, "weights"))
            self.network = network or Choice(settings.network)
        self.curriculum = self.stateful["curriculum"] = Curriculum()
        self._pool: Pool | None = None

    def configure_optimizers(self) -> list[Soap]:  # type: ignore[override]
        self.optimiser = Soap(self.network.parameters(), self.settings.learning_rate)
        return [self.optimiser]

    def training_step(self, _batch: int) -> None:
        if self.done == self.updates:
            return
        settings = self.settings
        if self._pool is None or self.done % ROUNDS_PER_POOL == 0:
            self._pool = Pool(settings, self.curriculum.passed, int(self.rng.integers(2**62)))
        lived = self._pool.gather(self.network, self.curriculum, self._threads)
        self.note({"memories_per_glance": float(lived.kept.mean())})

        left = min((1 - self.done / self.updates) / ANNEALED, 1)
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * min((self.done + 1) / WARM_UP, left)
        guidance = settings.guidance * max(1 - self.done / self.updates / GUIDED, 0)
        advantage = (lived.gains * lived.weights).sum(1) + guidance * lived.progress
        advantage = (advantage - advantage.mean()) / (advantage.std() + np.finfo(np.float32).eps)
        entropy_weight = settings.entropy_weight * max(left, LEAST_ENTROPY_SHARE)
        for _ in range(settings.epochs):
            order = self.rng.permutation(len(advantage))
            for batch in np.array_split(order, max(len(order) // settings.batch_size, 1)):
                self._loss(lived, advantage, batch, entropy_weight).backward()
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), LONGEST_GRADIENT)
                self.optimiser.step()
                self.optimiser.zero_grad()
        self.done += 1

    def _loss(self, lived: Round, advantages: np.ndarray, batch: np.ndarray, entropy_weight: float) -> Tensor:
        def taken(part: np.ndarray) -> Tensor:
            return torch.from_numpy(part.take(batch, 0))

        habit, outcomes, differences = self.network(*map(taken, lived.situation))
        rows, action, advantage = torch.arange(len(batch)), taken(lived.action), taken(advantages)
        old, new = taken(lived.log_probability), (habit + taken(lived.pull)).log_softmax(1)
        ratio = (new - old)[rows, action].exp()
        clipped = ratio.clamp(1 - self.settings.clip_range, 1 + self.settings.clip_range)
        habit_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
        entropy = -(new.exp() * new).sum(1).mean()

        outcome_errors = (outcomes - taken(lived.returns)).square().mean(0)  # [T]
        action_errors = (centred(differences, old.exp())[rows, action] - taken(lived.gains)).square().mean(0)
        self.note(
            {"loss/habit": habit_loss, "entropy": entropy, "step_kl": (old.exp() * (old - new)).sum(1)}
            | {f"error/{name}": error.sqrt() for name, error in zip(TERMS, outcome_errors, strict=True)}
        )
        return habit_loss - entropy_weight * entropy + ACCURACY @ (outcome_errors + action_errors)

    def report(self) -> dict[str, float]:
        passed = self.curriculum.passed.mean(1)
        self.note({"passed": passed.mean()})
        self.note({f"passed/{kind}": rate for kind, rate in zip(KINDS, passed, strict=True)})
        return super().report()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        if self._pool and self.done % ROUNDS_PER_POOL:
            state = self._pool.state_dict()
            checkpoint["pool"] = {key: torch.from_numpy(part) for key, part in state.items()}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if state := checkpoint.get("pool"):
            self._pool = Pool.restored(self.settings, {key: part.numpy() for key, part in state.items()})
