"""What every training run shares: the update, the means that it reports, and the state that resumes it."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from episodic_aif.errors import UserError
from episodic_aif.training.soap import Soap, annealed


class Stateful(Protocol):
    def state_dict(self) -> dict[str, np.ndarray]: ...

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None: ...


class NetworkModule(LightningModule):
    def __init__(self, network: nn.Module, learning_rate: float, soap: bool = False) -> None:
        super().__init__()
        self.network, self.learning_rate, self.soap = network, learning_rate, soap

    def configure_optimizers(self) -> torch.optim.Optimizer:
        weights, rate = self.network.parameters(), self.learning_rate
        self.optimiser = Soap(weights, rate) if self.soap else torch.optim.Adam(weights, rate, fused=True)
        return self.optimiser

    def anneal(self, done: int, updates: int) -> None:
        self.optimiser.param_groups[0]["lr"] = self.learning_rate * annealed(done, updates)


class Learner(LightningModule):
    """Trains its child modules, each by its own optimiser. All its randomness is in `rng`."""

    def __init__(self, updates: int, seed: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.updates, self.done = updates, 0
        self.rng = np.random.default_rng(seed)
        self.stateful: dict[str, Stateful] = {}  # whatever else a checkpoint has to hold
        self.history: list[dict[str, float]] = []  # each report so far
        self._noted: dict[str, list[float]] = defaultdict(list)

    def loss(self) -> Tensor:
        """The sum of the networks' losses for the next update. No network's reaches another's weights."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last update."""

    def pictures(self) -> dict[str, np.ndarray]:
        """Images, uint8 [H, W, 3], that show how far learning has got."""
        return {}

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [child.configure_optimizers() for child in self.children() if isinstance(child, NetworkModule)]

    def training_step(self, _batch: int) -> None:
        if self.done == self.updates:  # the last epoch may be short
            return
        loss = self.loss()
        if not loss.isfinite():
            raise UserError(
                f"the loss became {loss.item()} at update {self.done + 1}: lower the learning rates"
            )
        self.manual_backward(loss)
        for optimiser in self.trainer.optimizers:
            optimiser.step()
            optimiser.zero_grad()
        self.done += 1
        if self.done == self.updates:
            self.finish()

    def note(self, values: Mapping[str, float | Tensor]) -> None:
        """Add to the next report. `self.log` would cost about a millisecond for each value."""
        for name, value in values.items():
            self._noted[name].append(value.detach().mean().item() if isinstance(value, Tensor) else value)

    def report(self) -> dict[str, float]:
        """The mean of each value noted since the last report."""
        means = {name: float(np.mean(values)) for name, values in self._noted.items()}
        self._noted.clear()
        self.history.append({"update": self.done, **means})
        return means

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # Tensors and text alone, so that the checkpoint loads weights-only.
        counters = {"done": self.done, "rng": self.rng.bit_generator.state, "history": self.history}
        checkpoint["learner"] = json.dumps(counters)
        for name, part in self.stateful.items():
            checkpoint[name] = {key: torch.from_numpy(value) for key, value in part.state_dict().items()}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        counters = json.loads(checkpoint["learner"])
        self.done, self.history = counters["done"], counters["history"]
        self.rng.bit_generator.state = counters["rng"]
        for name, part in self.stateful.items():
            part.load_state_dict({key: value.numpy() for key, value in checkpoint[name].items()})
