"""A learner whose model has a G to keep fitted and rollouts to show."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.thesis.experience import Transitions
from episodic_aif.agents.thesis.fitting import ROLLOUT, FittedTermsModule, exact_samples, fit_errors
from episodic_aif.agents.thesis.generative import Belief, GenerativeModel
from episodic_aif.agents.thesis.pictures import most_unusual, rollout_picture
from episodic_aif.training.learner import Learner, NetworkModule


class ModelLearner(Learner):
    def __init__(
        self, model: GenerativeModel, held_out: Transitions, updates: int, optimiser: str, seed: int
    ) -> None:
        super().__init__(updates, seed)
        self.model, self.shown = model, held_out.take(most_unusual(held_out.frames))
        self.fitted, self._soap = FittedTermsModule(model.fitted), optimiser == "soap"

    def learn(self, name: str, network: nn.Module | None, learning_rate: float) -> None:
        """Give the network an optimiser of its own, if it has anything to learn."""
        if network is not None and next(network.parameters(), None) is not None:
            self.add_module(name, NetworkModule(network, learning_rate, self._soap))

    def recent_beliefs(self, count: int) -> Belief:
        """Like those that plans start from."""
        raise NotImplementedError

    def note_rates(self, totals: Mapping[str, float], steps: int) -> None:
        self.note(
            {f"training/{name}_per_100k_steps": 100_000 * total / steps for name, total in totals.items()}
        )

    def prepare_update(self) -> None:
        for child in self.children():
            if isinstance(child, NetworkModule) and child.soap:
                child.anneal(self.done, self.updates)
        if self.done % self.model.g_settings.fit.interval == 0:
            self._refit()

    def _samples(self, rounds: int) -> tuple[Tensor, Tensor]:
        with torch.no_grad():
            starts = self.recent_beliefs(math.ceil(rounds * self.model.g_settings.fit.samples / ROLLOUT))
        return exact_samples(self.model, starts, self.rng)

    def _refit(self) -> None:
        fit, (inputs, parts) = self.model.g_settings.fit, self._samples(1)
        errors = fit_errors(self.model, inputs, parts)  # before the fit has seen these samples
        if not self.model.g_settings.fitted:
            self.note({name: value for name, value in errors.items() if name.startswith("G/")})
            return
        if 0 < self.done < self.updates - fit.interval:  # the last report is of the final fit alone
            self.note(errors)
        self.fitted.refit(inputs, parts, fit.updates, self.rng)

    def finish(self) -> None:
        fit = self.model.g_settings.fit
        if self.model.g_settings.fitted:
            self.fitted.refit(*self._samples(fit.final_rounds), fit.final_rounds * fit.updates, self.rng)
            self.note(fit_errors(self.model, *self._samples(2)))

    def pictures(self) -> dict[str, np.ndarray]:
        if self.model.task.vector_size:
            return {}
        return {"rollouts": rollout_picture(self.model, self.shown.frames[:3], self.shown.velocity[:3])}
