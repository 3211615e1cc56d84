"""`tem-value`'s model as a world to plan in."""

import numpy as np
import torch

from episodic_aif.agents.value.model import ValueModel
from episodic_aif.planning.remainder import remainder_terms
from episodic_aif.planning.world import Imagined


class Imagination:
    """A latent is a belief, the evidence's weights and the policies."""

    def __init__(self, model: ValueModel, forbid_reversal: bool) -> None:
        self.model, self.forbid_reversal = model, forbid_reversal
        self.num_actions, self.steps = model.task.num_actions, 0
        self._policies = -len(model.policies)
        self._weights = self._policies - len(model.evidence_names)

    def step(self, latent: np.ndarray, action: np.ndarray) -> Imagined:
        if not (codes := self.model.settings.action_codes):
            return self._jump(latent, action, None)
        tried = torch.eye(codes).repeat(len(action), 1)
        following, terms, discount = self._jump(latent.repeat(codes, 0), action.repeat(codes), tried)
        totals = terms.sum(1) + discount * self.remainder(following).sum(2).min(1)
        best = totals.reshape(-1, codes).argmin(1) + codes * np.arange(len(action))
        return Imagined(following[best], terms[best], discount[best])

    def _jump(self, latent: np.ndarray, action: np.ndarray, code: torch.Tensor | None) -> Imagined:
        self.steps += len(latent)
        belief = torch.from_numpy(latent[:, : self._weights])
        predicted = self.model.predict(belief, torch.from_numpy(action), torch.ones(len(action)), code)
        terms = -predicted.evidence.numpy() * latent[:, self._weights : self._policies]
        following = np.hstack([predicted.belief.numpy(), latent[:, self._weights :]])
        return Imagined(following, terms, predicted.discount.numpy())

    def remainder(self, latent: np.ndarray) -> np.ndarray:
        futures = self.model.futures(torch.from_numpy(latent[:, : self._weights])).numpy()  # [B, P, A, E]
        weights, tried = latent[:, self._weights : self._policies], latent[:, self._policies :] > 0
        return remainder_terms(futures, weights, tried)

    def forbidden(self, latent: np.ndarray) -> np.ndarray:
        return self.model.reversals(latent[:, : self._weights]) & self.forbid_reversal
