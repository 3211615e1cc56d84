"""The prioritised replay buffer (PRB) of transitions."""

from collections.abc import Mapping

import numpy as np

from episodic_aif.agents.thesis.experience import Transitions, unrecorded
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES, ReplaySettings
from episodic_aif.memory.replay import PrioritisedReplay

NONE = -1


class TransitionBuffer:
    """A frame is stored once: o' is the o of the transition that follows."""

    def __init__(self, settings: ReplaySettings, arenas: int) -> None:
        self.settings, self.arenas = settings, arenas
        self.replay = PrioritisedReplay(settings.capacity, settings.alpha)
        self._last_frames: dict[int, np.ndarray] = {}  # o' of the transitions that nothing follows

    def __len__(self) -> int:
        return len(self.replay)

    def add(self, fresh: Transitions, priority: np.ndarray) -> np.ndarray:
        """Append transitions [B] that come from each arena in turn. Returns where they went."""
        rows = {name: column for name, column in fresh._asdict().items() if name != "next_frames"}
        index = self.replay.add(rows | {"successor": np.full(len(priority), NONE)}, priority)
        successor, ended = self.replay.columns["successor"], self.replay.columns["ended"]
        for slot, frame, next_frame in zip(index.tolist(), fresh.frames, fresh.next_frames, strict=True):
            self._last_frames[slot], successor[slot] = next_frame.copy(), NONE
            before = (slot - self.arenas) % self.replay.capacity
            last = self._last_frames.get(before)
            if last is not None and not ended[before] and last.tobytes() == frame.tobytes():
                successor[before] = slot
                del self._last_frames[before]
        return index

    def __getitem__(self, index: np.ndarray) -> Transitions:
        rows = self.replay[index]
        successor = rows.pop("successor")
        next_frames = self.replay.columns["frames"][successor]
        for row in np.flatnonzero(successor == NONE):
            next_frames[row] = self._last_frames[index[row]]
        return Transitions(**rows, next_frames=next_frames)

    def following(self, index: np.ndarray, steps: int) -> tuple[list[Transitions], np.ndarray]:
        """These transitions [B] and those after them, and which are not padding, bool [T, B]."""
        transitions, real = [self[index]], [np.ones(len(index), bool)]
        for _ in range(steps - 1):
            successor = self.replay.columns["successor"][index]
            index = np.where(successor == NONE, index, successor)
            transitions.append(self[index])
            real.append(real[-1] & (successor != NONE))
        return transitions, np.stack(real)

    def state_dict(self) -> dict[str, np.ndarray]:
        slots, frames = (
            np.array(list(self._last_frames), np.int64),
            np.array(list(self._last_frames.values())),
        )
        return self.replay.state_dict() | {"last_slots": slots, "last_frames": frames}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self._last_frames = dict(zip(state["last_slots"].tolist(), state["last_frames"].copy(), strict=True))
        if "free_energies" in state:  # as releases 0.1 and 0.2 stored it
            kept = {name: state[name] for name in ("frames", "action", "action_probabilities", "successor")}
            columns = {
                f"column/{name}": each for name, each in (unrecorded(state["action"].shape) | kept).items()
            }
            priority = state["free_energies"][:, FREE_ENERGIES.index(self.settings.priority)]
            state = columns | {"priority": priority, "added": state["added"]}
        self.replay.load_state_dict(state)
