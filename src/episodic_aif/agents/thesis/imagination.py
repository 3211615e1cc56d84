"""A generative model in the form that the planners take."""

import numpy as np
import torch

from episodic_aif.agents.thesis.generative import Belief, GenerativeModel
from episodic_aif.agents.thesis.transition import NUM_ACTIONS


class Imagination:
    """A `World` whose latent is a belief laid flat: state, context, precision."""

    num_actions = NUM_ACTIONS

    def __init__(self, model: GenerativeModel, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.steps = 0
        self._state_size = model.settings.state_size

    @staticmethod
    def latent(belief: Belief) -> np.ndarray:
        return torch.cat([belief.state, belief.context, belief.precision[:, None]], dim=1).cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.model.autoencoder.background.device)

    @torch.inference_mode()
    def step(self, latent: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.steps += len(action)
        parts = latent[:, : self._state_size], latent[:, self._state_size : -1], latent[:, -1]
        belief, terms = self.model.imagine(Belief(*map(self._tensor, parts)), self._tensor(action), self.rng)
        return self.latent(belief), terms.total(self.model.g_settings).cpu().numpy()

    @torch.inference_mode()
    def habit(self, latent: np.ndarray) -> np.ndarray:
        return self.model.habit(self._tensor(latent[:, : self._state_size])).exp().cpu().numpy()
