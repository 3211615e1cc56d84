"""Episodic context: a few of an episode's moments are kept, and a reader turns them into a few numbers."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from episodic_aif.agents.thesis.settings import ContextSettings
from episodic_aif.memory.episodic import NO_PARENT, EpisodicBank
from episodic_aif.memory.store import EpisodicStore, Forgetting, Memory

HEADS, KEY_SIZE, VALUE_SIZE, WIDTH = 2, 4, 4, 32
RECALL_SIZE = HEADS * VALUE_SIZE
EMPTY = -1
_FORGETTING: dict[str, Forgetting] = {"evenly": "evenly", "latest": "oldest"}

Recall = Callable[[np.ndarray], Tensor]  # rows of a bank, int [B] -> what the agent recalled there, [B, R]


def new_store(settings: ContextSettings) -> EpisodicStore:
    return EpisodicStore(settings.moments, _FORGETTING.get(settings.keeps, "least-surprising"))


def importance(
    settings: ContextSettings, surprise: np.ndarray, change: np.ndarray, first: np.ndarray
) -> np.ndarray:
    """What the store ranks moments by, [B]. `change` [B, S] is that of the state since the memory before.

    Nothing foretold an episode's first moment, so none outranks it.
    """
    return np.where(first, np.inf, np.linalg.norm(change, axis=1) if settings.keeps == "change" else surprise)


def kept_rows(bank: EpisodicBank, settings: ContextSettings) -> np.ndarray:
    """For each memory, the rows of those that the agent's store then held, oldest first: int [K, most]."""
    first, store = bank.parent == NO_PARENT, new_store(settings)
    ranks = importance(settings, bank.surprise, bank.mean - np.roll(bank.mean, 1, axis=0), first)
    decisions, longest = bank.gap.cumsum() - bank.gap, np.bincount(first.cumsum()).max()
    rows = np.full((bank.size, min(settings.moments, longest)), EMPTY, np.int32)
    held: list[int] = []
    for row, (starts, decision, rank) in enumerate(
        zip(first, decisions.tolist(), ranks.tolist(), strict=True)
    ):
        if starts:
            store.memories, held = [], []
        held.append(row)
        if dropped := store.add(Memory(0, decision, rank, row)):
            held.remove(dropped.content)
        rows[row, : len(held)] = held
    return rows


class AttentionReader(nn.Module):
    """It is told the moments' order and not their age, so a longer delay than it has met looks the same."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.content = nn.Linear(state_size, WIDTH)
        self.order = nn.Parameter(torch.randn(WIDTH) / math.sqrt(state_size))
        self.keys = nn.Linear(WIDTH, HEADS * KEY_SIZE, bias=False)
        self.values = nn.Linear(WIDTH, HEADS * VALUE_SIZE, bias=False)
        self.query = nn.Linear(state_size, HEADS * KEY_SIZE)

    def forward(self, state: Tensor, moments: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S], [B, K, S], bool [B, K] -> what it recalls [B, R], and its attention to each [B, K]."""
        return self._attend(state, self.content(moments), present)

    def _attend(self, state: Tensor, content: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Keys and values are linear in the hidden units, so each is worked out once for all K moments."""
        order = present.cumsum(1) / present.sum(1, keepdim=True)
        hidden = content.addcmul(order[..., None], self.order).relu_()  # [B, K, width]
        query = 1 + self.query(state).view(len(state), HEADS, KEY_SIZE) / math.sqrt(state.shape[1])
        keys, values = (layer.weight.unflatten(0, (HEADS, -1)) for layer in (self.keys, self.values))
        scores = torch.einsum("bhd,hdw->bhw", query, keys) @ hidden.mT  # [B, heads, K]
        attention = scores.masked_fill(~present[:, None], -torch.inf).softmax(2)
        return torch.einsum("bhw,hdw->bhd", attention @ hidden, values).flatten(1), attention.mean(1)

    def over(self, bank: EpisodicBank, states: Tensor, settings: ContextSettings) -> Recall:
        """`states` [K, S] are the bank's."""
        kept = torch.as_tensor(kept_rows(bank, settings), device=states.device)

        def recall(rows: np.ndarray) -> Tensor:
            distinct, place = kept[rows].unique(return_inverse=True)  # nearby rows hold the same moments
            content = embedding(place, self.content(states[distinct]))
            return self._attend(states[rows], content, kept[rows] != EMPTY)[0]

        return recall


class RecurrentReader(nn.Module):
    """An LSTM that runs through the latest moments, as a rival to attention."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.lstm, self.output = nn.LSTM(state_size, WIDTH, batch_first=True), nn.Linear(WIDTH, RECALL_SIZE)
        # Its cells start with time constants of all lengths (Tallec and Ollivier 2018, arXiv:1804.11188).
        with torch.no_grad():
            input_gate, forget_gate, *_ = self.lstm.get_parameter("bias_ih_l0").chunk(4)
            input_gate.copy_(-forget_gate.copy_(torch.linspace(1, 1000, WIDTH).log()))

    def forward(self, state: Tensor, moments: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """As for attention, of which it pays none."""
        hidden = self.lstm(moments)[0][torch.arange(len(state)), present.sum(1) - 1]
        return self.output(hidden), state.new_zeros(present.shape)

    def over(self, bank: EpisodicBank, states: Tensor, settings: ContextSettings) -> Recall:
        """Rows whose moments begin alike share one run of the LSTM."""
        every = np.arange(bank.size)
        oldest = np.maximum.accumulate(every * (bank.parent == NO_PARENT)).clip(every + 1 - settings.moments)

        def recall(rows: np.ndarray) -> Tensor:
            (starts, run), place = np.unique(oldest[rows], return_inverse=True), rows - oldest[rows]
            runs = np.minimum(starts[:, None] + np.arange(place.max() + 1), bank.size - 1)
            return self.output(self.lstm(states[runs])[0][run, place])

        return recall


def reader_for(settings: ContextSettings, state_size: int) -> AttentionReader | RecurrentReader:
    return (RecurrentReader if settings.reader == "lstm" else AttentionReader)(state_size)
