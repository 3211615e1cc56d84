"""SOAP (Vyas et al. 2024, arXiv:2409.11321): Adam, in the eigenbases of each matrix's gradient covariances.

It gets far more than Adam from a run of a few thousand updates.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, VARIANCE_DECAY, COVARIANCE_DECAY = 0.9, 0.99, 0.95
COVARIANCE_EVERY, BASIS_EVERY = 4, 40  # updates
LONGEST_SIDE = 400  # a longer side of a matrix is not rotated, which would cost more than it gains
WARM_UP_UPDATES = 30


def annealed(done: int, updates: int) -> float:
    """The share of the step size: it rises at first, and falls linearly to zero over the second half."""
    return min((done + 1) / WARM_UP_UPDATES, 1, 2 * (1 - done / updates))


def _rotate(matrix: Tensor, left: Tensor | None, right: Tensor | None, back: bool = False) -> Tensor:
    if left is not None:
        matrix = (left if back else left.T) @ matrix
    return matrix if right is None else matrix @ (right.T if back else right)


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], learning_rate: float) -> None:
        super().__init__(parameters, {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in (each for each in group["params"] if each.grad is not None):
                direction = self._direction(self.state[weights], weights.grad.reshape(len(weights), -1))
                weights.sub_(direction.view(weights.shape), alpha=group["lr"])

    def _direction(self, state: dict[str, Any], gradient: Tensor) -> Tensor:
        if not state:
            state.update(count=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        state["count"] = count = state["count"] + 1
        rotated = _rotate(gradient, state.get("left"), state.get("right"))
        mean = state["mean"].lerp_(rotated, 1 - MOMENTUM)
        square = state["square"].lerp_(rotated.square(), 1 - VARIANCE_DECAY)
        scale = (1 - VARIANCE_DECAY**count) ** 0.5 / (1 - MOMENTUM**count)
        direction = mean.div(square.sqrt().add_(1e-9)).mul_(scale)
        direction = _rotate(direction, state.get("left"), state.get("right"), back=True)
        if gradient.shape[1] > 1 and count % COVARIANCE_EVERY == 0:
            self._follow(state, "left", gradient, mean, square)
            self._follow(state, "right", gradient.T, mean.T, square.T)
        return direction

    def _follow(
        self, state: dict[str, Any], side: str, gradient: Tensor, mean: Tensor, square: Tensor
    ) -> None:
        """Track the covariance of the rows, and now and then carry Adam's momentum into its eigenbasis."""
        if (size := len(gradient)) > LONGEST_SIDE:
            return
        covariance = state.setdefault(f"{side} covariance", gradient.new_zeros(size, size))
        covariance.addmm_(gradient, gradient.T, beta=COVARIANCE_DECAY)
        if state["count"] % BASIS_EVERY == 0:
            ridge = 1e-6 * covariance.trace() / size * torch.eye(size, device=gradient.device)
            values, basis = torch.linalg.eigh(covariance + ridge)
            # Once rotated, the variances stay as they are, in the order of the eigenvalues. Rotating them
            # too would leak those of strong directions into weak ones, and stall the weak.
            if side in state:
                mean.copy_(basis.T @ state[side] @ mean)
            else:
                mean.copy_(basis.T @ mean)
                square.copy_(values.clamp(min=0)[:, None] / values.mean().clamp(min=1e-30) * square.mean(0))
            state[side] = basis
