"""Episodic context: a few of an episode's moments are kept, and attention reads them into a few numbers."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.thesis.settings import ContextSettings
from episodic_aif.memory.episodic import NO_PARENT, EpisodicBank
from episodic_aif.memory.store import EpisodicStore, Forgetting, Memory

HEADS, KEY_SIZE, VALUE_SIZE, WIDTH = 2, 4, 4, 32
RECALL_SIZE = HEADS * VALUE_SIZE
EMPTY = -1
_FORGETTING: dict[str, Forgetting] = {"evenly": "evenly", "latest": "oldest"}


def new_store(settings: ContextSettings) -> EpisodicStore:
    return EpisodicStore(settings.moments, _FORGETTING.get(settings.keeps, "least-surprising"))


def importance(settings: ContextSettings, surprise: np.ndarray, change: np.ndarray) -> np.ndarray:
    """What the store ranks moments by, [B]. `change` [B, S] is that of the state since the memory before."""
    return np.linalg.norm(change, axis=1) if settings.keeps == "change" else surprise


def kept_rows(bank: EpisodicBank, settings: ContextSettings) -> np.ndarray:
    """For each memory, the rows of those that the agent's store then held, oldest first: int [K, moments]."""
    first, store = bank.parent == NO_PARENT, new_store(settings)
    ranks = importance(settings, bank.surprise, bank.mean - np.roll(bank.mean, 1, axis=0)) * ~first
    decisions, rows = bank.gap.cumsum() - bank.gap, np.full((bank.size, settings.moments), EMPTY, np.int32)
    for row, (starts, decision, rank) in enumerate(
        zip(first, decisions.tolist(), ranks.tolist(), strict=True)
    ):
        if starts:
            store.memories.clear()
        store.add(Memory(0, decision, rank, row))
        rows[row, : len(store.memories)] = [memory.content for memory in store.memories]
    return rows


class Reader(nn.Module):
    """It is told the moments' order and not their age, so a longer delay than it has met looks the same."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.moment = nn.Sequential(
            nn.Linear(state_size + 1, WIDTH), nn.ReLU(), nn.Linear(WIDTH, HEADS * (KEY_SIZE + VALUE_SIZE))
        )
        self.query = nn.Linear(state_size, HEADS * KEY_SIZE)

    def forward(self, state: Tensor, moments: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S], [B, K, S], bool [B, K] -> what it recalls [B, R], and its attention to each [B, K]."""
        order = (present.cumsum(1) / present.sum(1, keepdim=True))[..., None]
        features = self.moment(torch.cat([moments, order], dim=2)).unflatten(2, (HEADS, -1))
        key, value = features.split([KEY_SIZE, VALUE_SIZE], dim=3)  # [B, K, heads, ...]
        query = 1 + self.query(state).view(len(state), 1, HEADS, KEY_SIZE) / math.sqrt(state.shape[1])
        attention = (query * key).sum(3).masked_fill(~present[..., None], -torch.inf).softmax(1)
        return (attention[..., None] * value).sum(1).flatten(1), attention.mean(2)
