"""A learner whose model has a G to keep fitted and rollouts to show."""

import math

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.fitting import ROLLOUT, FittedTermsModule, exact_samples, fit_errors
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.pictures import rollout_picture
from episodic_aif.training.learner import Learner


class ModelLearner(Learner):
    def __init__(self, model: GenerativeModel, shown_frames: np.ndarray, updates: int, seed: int) -> None:
        super().__init__(updates, seed)
        self.model, self.shown_frames = model, shown_frames
        self.fitted = FittedTermsModule(model.fitted)

    def recent_states(self, count: int) -> Tensor:
        """States [count, S] like those that plans start from."""
        raise NotImplementedError

    def _samples(self, rounds: int) -> tuple[Tensor, Tensor]:
        with torch.no_grad():
            starts = self.recent_states(math.ceil(rounds * self.model.g_settings.fit.samples / ROLLOUT))
        return exact_samples(self.model, starts, self.rng)

    def refit_when_due(self) -> None:
        fit = self.model.g_settings.fit
        if self.done % fit.interval:
            return
        inputs, parts = self._samples(1)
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
        return {"rollouts": rollout_picture(self.model, self.shown_frames[:3])}
