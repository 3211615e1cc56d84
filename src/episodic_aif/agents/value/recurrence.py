"""Two optional parts of `tem-value`'s model, each for a question that the thesis left open."""

import torch
from torch import Tensor, nn

CODE_WIDTH = 16


class Context(nn.Module):
    """An LSTM over percepts [B, P]. What it carries, [B, 2 C], is its output and then its cell."""

    def __init__(self, percept_size: int, size: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(percept_size, size)

    def forward(self, percept: Tensor, carried: Tensor, first: Tensor) -> Tensor:
        """Nothing is carried into the `first` [B] percept of an episode."""
        output, cell = (carried * ~first[:, None]).chunk(2, 1)
        return torch.cat(self.cell(percept, (output, cell)), 1)


class ActionCode(nn.Module):
    """Sorts sequences of actions into K classes. It learns those that best predict where a jump ends."""

    def __init__(self, actions: int, codes: int) -> None:
        super().__init__()
        self.reader, self.classes = (
            nn.GRU(actions, CODE_WIDTH, batch_first=True),
            nn.Linear(CODE_WIDTH, codes),
        )

    def forward(self, sequence: Tensor) -> tuple[Tensor, Tensor]:
        """One-hot actions padded with zeros, [B, L, A] -> one-hot codes [B, K], and a loss.

        It is lowest when each sequence is sure of its code and all codes are used. A planner tries every
        code, and would be misled by one that never trained.
        """
        chances = self.classes(self.reader(sequence.flip(1))[1][0]).softmax(1)
        chosen = torch.eye(chances.shape[1])[chances.argmax(1)]
        loss = _entropy(chances).mean() - _entropy(chances.mean(0))
        return chosen + chances - chances.detach(), loss  # the gradient passes straight through the choice


def _entropy(chances: Tensor) -> Tensor:
    return -(chances * chances.clamp(min=1e-9).log()).sum(-1)
