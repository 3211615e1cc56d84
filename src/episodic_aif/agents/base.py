"""What every agent offers, so that nothing outside a family has to ask which one it is."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from episodic_aif.arena.interface import ACTION_SETS, BASIC_ACTIONS
from episodic_aif.errors import UserError
from episodic_aif.training.task_settings import Policy, TaskCard

if TYPE_CHECKING:
    from PIL.Image import Image

SENSES = ("reward", "health", "rays")

Beliefs = dict[str, np.ndarray]


class Pose(NamedTuple):
    x: float
    z: float
    yaw: float  # degrees, clockwise from +z, as in arena files


class Panel(Protocol):
    """What an agent has in mind during one episode in one arena, for `eaif watch`."""

    def note(self, true_pose: Pose | None) -> None:
        """Called after each `act`, with the pose from which it acted, if known. That is for drawing alone."""

    def draw(self, step: int, width: int, height: int) -> "Image":
        """Called once the episode is over. `step` runs up to the number of notes, inclusive."""


@contextmanager
def torch_threads(count: int | None) -> Iterator[None]:
    """Within the block, torch computes on that many threads. The caller's setting comes back afterwards."""
    torch = sys.modules.get("torch")  # an agent without it should not wait for its import
    if torch is None or count in (None, before := torch.get_num_threads()):
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Agent(ABC):
    resolution = 32  # of the frames that it is played with
    vector_size: int | None = None  # if set, it learned an environment whose vectors take the frames' place
    actions = "basic"  # or "full"
    senses: tuple[str, ...] = ()  # of SENSES: what `act` needs beyond frames and velocity
    knows_arenas = True  # false if it learned a Gymnasium environment, whose actions are not the arena's
    side_by_side = 256  # episodes that one copy plays at once, which is the unit of work for a worker
    one_stream = (
        False  # one random stream runs through all its arenas, so it plays differently in a new batch
    )
    train_steps = 0  # arena steps that any part of it learned from
    learned_rules: str | None = None  # those of the arenas that it learned in, if they were one version's
    imagined_steps = 0  # model steps spent on planning so far, for all N arenas, retired or not
    # Torch's threads while it acts; None leaves them as they are. They meet after each of many small
    # operations, so if other work holds one of their cores, two are tens of times slower than one.
    threads: int | None = 1
    _translates = False  # it chooses among the basic actions, and answers in the full ones

    def act(
        self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray, **senses: np.ndarray
    ) -> np.ndarray:
        """Choose one of its `actions` in each of N arenas, int [N]. Call it at every step.

        frames: uint8 [N, H, W, 3]; velocity: float [N, 3]; first: bool [N], true as an episode starts.
        The basic actions are forward (0), left (1) and right (2). The full ones are 3 * move + turn.
        """
        frames, velocity, first = np.asarray(frames), np.asarray(velocity), np.asarray(first, bool)
        if not self.vector_size and (frames.dtype != np.uint8 or frames.ndim != 4 or frames.shape[-1] != 3):
            raise UserError(f"frames must be uint8 [N, H, W, 3], not {frames.dtype} {list(frames.shape)}")
        if velocity.shape != (len(frames), 3) or first.shape != (len(frames),):
            raise UserError(
                f"{len(frames)} frames need velocity [{len(frames)}, 3] and first [{len(frames)}], "
                f"not {list(velocity.shape)} and {list(first.shape)}"
            )
        if missing := [name for name in self.senses if name not in senses]:
            raise UserError(f"this agent also senses {', '.join(missing)}: give act {missing[0]}=...")
        sensed = {name: np.asarray(senses[name]) for name in self.senses}
        with torch_threads(self.threads):
            chosen = self._act(frames, velocity, first, **sensed)
        return BASIC_ACTIONS[chosen] if self._translates else chosen

    def answer_in_nine(self) -> None:
        """From now on its `actions` are the full ones, which the environments take by default."""
        if self.actions == "basic" and self.knows_arenas:
            self.actions, self._translates = "full", True

    def _for_each_action(self, values: np.ndarray, untaken: float) -> np.ndarray:
        """[N, its choices] -> [N, its `actions`], with `untaken` for those that it never chooses."""
        if not self._translates:
            return values
        spread = np.full((len(values), len(ACTION_SETS["full"])), untaken, values.dtype)
        spread[:, BASIC_ACTIONS] = values
        return spread

    @abstractmethod
    def _act(
        self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray, **senses: np.ndarray
    ) -> np.ndarray:
        """Gets checked arrays, and only the senses that it declares."""

    def beliefs(self) -> Beliefs:
        """What lay behind the latest `act`, as arrays [N, ...] that no later step overwrites.

        The keys are the same at every step. These mean the same in every agent that has them:
        `decided`, bool [N]: it chose anew, and did not just hold its action; `surprise` [N], in nats;
        `memory`, bool [N]: the step became an episodic memory; `G/NAME` [N, A]: a term of G for each action.
        """
        return {}

    def policy_in(self, task: TaskCard) -> Policy:
        """For a Gymnasium environment, where it is asked once in each decision."""
        raise UserError("this agent plays only arenas")

    def prefer(self, weights: Mapping[str, float]) -> None:
        """Give new log preferences to the named outcomes."""
        raise UserError("this agent has no preferences to change")

    def aim_at(self, pictures: np.ndarray) -> None:
        """Seek what these pictures show, uint8 [K, H, W, 3], in the place of its preferences."""
        raise UserError("this agent cannot be given a goal, as `tem` and `tem-mcts` can")

    def save(self, folder: Path) -> None:
        """Write a folder that `episodic_aif.load` opens."""
        raise UserError("this agent has learned nothing that could be saved")

    def panel(self) -> Panel | None:
        return None

    def retire(self, done: np.ndarray) -> None:  # noqa: B027  (most agents are too cheap to care)
        """From now on, the actions of the arenas that `done` [N] marks are ignored, until all restart."""


class DecidingAgent(Agent):
    """It decides once in `action_repeat` steps, and holds the action in between.

    All arenas decide on one clock, so that their searches share a batch. An episode that starts between two
    decisions inherits the held action until the next.
    """

    action_repeat = 1
    _held = np.zeros(0, int)
    _restarted = np.zeros(0, bool)
    _clock = 0

    @abstractmethod
    def start(self, arenas: int) -> None:
        """Forget the episodes under way, and get ready for this many arenas."""

    @abstractmethod
    def decide(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        """One decision in each arena. `first` marks the episodes that began since the last."""

    def policy_in(self, task: TaskCard) -> Policy:
        return self.decide

    @property
    def decided(self) -> bool:
        """Whether the latest `act` made a decision."""
        return self._clock > 0 and (self._clock - 1) % self.action_repeat == 0

    def _act(
        self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray, **senses: np.ndarray
    ) -> np.ndarray:
        if len(frames) != len(self._held) or first.all():
            self.start(len(frames))
            self._held, self._restarted, self._clock = np.zeros(len(frames), int), np.ones_like(first), 0
        self._restarted = self._restarted | first
        self._clock += 1
        if self.decided and len(frames):
            self._held = self.decide(frames, velocity, self._restarted)
            self._restarted = np.zeros_like(first)
        return self._held.copy()
