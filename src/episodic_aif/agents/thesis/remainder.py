"""The learned remainder of G beyond the search. planning/remainder.py has the mathematics."""

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.thesis.settings import RemainderSettings
from episodic_aif.networks.layers import Futures
from episodic_aif.planning.remainder import policies_to_try, remainder_terms


class Remainder(nn.Module):
    policies: Tensor  # the preferences that it has practised, [P, E]
    restart: Tensor  # the futures of a new episode, [P, E]. They stay zero unless the task is endless

    def __init__(
        self, settings: RemainderSettings, inputs: int, actions: int, policies: np.ndarray, endless: bool
    ) -> None:
        super().__init__()
        self.settings, self.endless = settings, endless
        self.futures = Futures(inputs, settings.hidden_size, len(policies), actions, policies.shape[1])
        self.register_buffer("policies", torch.tensor(policies))
        self.register_buffer("restart", torch.zeros(policies.shape))

    def g(self, percept: Tensor, weights: np.ndarray) -> np.ndarray:
        """[B, S + D], the log preferences [B, E] -> the extrinsic G after each action, [B, A]."""
        return self._g(self.futures(percept).cpu().numpy(), weights)

    def g_of_restarting(self, weights: np.ndarray) -> np.ndarray:
        """[B, E] -> [B]."""
        return self._g(self.restart.cpu().numpy()[None, :, None].repeat(len(weights), axis=0), weights)[:, 0]

    def _g(self, futures: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return remainder_terms(futures, weights, policies_to_try(weights, self.policies.cpu().numpy())).sum(2)
