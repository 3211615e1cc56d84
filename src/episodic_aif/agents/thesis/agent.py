"""A generative model joined to a planner."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from pydantic import Field

from episodic_aif import storage
from episodic_aif.agents.base import Beliefs, DecidingAgent, Panel
from episodic_aif.agents.thesis.awareness import Awareness
from episodic_aif.agents.thesis.files import save_experience, save_model
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.goal import Goal
from episodic_aif.agents.thesis.habit import habit_divergence, top_down_precision
from episodic_aif.agents.thesis.imagination import TERMS, Imagination
from episodic_aif.agents.thesis.stage_settings import JumpGateSettings
from episodic_aif.agents.thesis.world_model import WorldModel
from episodic_aif.errors import UserError
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.memory.repetition import Repetitions
from episodic_aif.planning import mcts, mpc
from episodic_aif.planning.world import NO_ACTION, branch, sample
from episodic_aif.settings import Settings


class Behaviour(Settings):
    planner: mpc.MPCSettings | mcts.MCTSSettings
    action_repeat: int = Field(ge=1)
    """Steps in a decision."""
    jump_decisions: int | None = Field(1, ge=1)
    """Decisions that a planned step lasts when it is carried out. None: until the next memory."""
    memory: JumpGateSettings | None = None
    """Without it, no memories form."""
    remainder: bool = True
    repetition_cost: float = Field(0, ge=0)
    train_steps: int = 0


class PlanningAgent(DecidingAgent):
    one_stream = True

    def __init__(
        self,
        networks: GenerativeModel,
        behaviour: Behaviour,
        rng: np.random.Generator,
        experience: EpisodicBank | None = None,
    ) -> None:
        self.networks, self.behaviour, self.rng, self.experience = networks, behaviour, rng, experience
        task = networks.task
        self.resolution, self.vector_size, self.actions = task.resolution, task.vector_size, task.actions
        self.knows_arenas, self.learned_rules = task.in_arenas, task.rules
        self.action_repeat, self.train_steps = behaviour.action_repeat, behaviour.train_steps
        self.world = Imagination(networks, rng, behaviour.remainder)
        # If this is set, it explores: that share of its actions are random, and the rest drawn from P(a).
        self.random_share: float | None = None
        memory = behaviour.memory
        self._rule = memory.jump_rule(self.action_repeat, task.in_arenas) if memory else None
        self.start(0)

    @property
    def model(self) -> WorldModel:
        """Its world model, for NumPy arrays."""
        return WorldModel(self.world, self.actions)

    def start(self, arenas: int) -> None:
        actions = self.networks.task.num_actions
        self.awareness = Awareness(self.networks, self._rule, arenas)
        self._repetitions = Repetitions(arenas, self.networks.settings.state_size + 3, actions)
        self.preferences: np.ndarray | None = None  # [N, E], if each arena has its own
        self.action = np.zeros(arenas, int)
        self.precision = np.full(arenas, self.networks.settings.top_down_precision.d, np.float32)
        # Of the latest plans: where they started, and each action's P(a) and G.
        self.roots = self.world.latent(
            self.networks.believe(self.awareness.posterior.mean, self.awareness.body)
        )
        self.action_probabilities = np.zeros((arenas, actions), np.float32)
        self.g = np.zeros((arenas, actions), np.float32)
        self._paths: list[list[int]] = [[] for _ in range(arenas)]  # steps still to take, last first
        self._held_for = np.zeros(arenas, int)  # decisions
        self._chose = np.zeros(arenas, bool)

    @torch.inference_mode()
    def decide(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        """One decision in each arena. Only those whose path has run out are planned anew."""
        self.model.check(frames, velocity)
        if len(frames) != len(self.action):
            self.start(len(frames))
        self.awareness.perceive(frames, velocity, first, self.action)
        self.precision[first] = self.networks.settings.top_down_precision.d
        self._repetitions.forget(first)

        length, self._held_for = self.behaviour.jump_decisions, self._held_for + 1
        self._chose = first | (self.awareness.remembered if length is None else self._held_for >= length)
        due = np.flatnonzero(self._chose)
        if idle := [arena for arena in due if first[arena] or not self._paths[arena]]:
            for arena, path in zip(idle, self._plan(np.array(idle)).tolist(), strict=True):
                self._paths[arena] = [action for action in reversed(path) if action != NO_ACTION]
        self.action[due], self._held_for[due] = [self._paths[arena].pop() for arena in due], 0
        self._repetitions.note(due, self.awareness.place(due), self.action[due])
        return self.action.copy()

    def _plan(self, arenas: np.ndarray) -> np.ndarray:
        """Paths, int [B, steps]."""
        model, planner, state = self.networks, self.behaviour.planner, self.awareness.posterior.mean[arenas]
        body = torch.cat([self.awareness.body[arenas], self.awareness.recall(arenas)[0]], dim=1)
        belief = model.believe(state, body, model.tensor(self.precision[arenas]))
        root = self.world.latent(belief, None if self.preferences is None else self.preferences[arenas])
        if isinstance(planner, mpc.MPCSettings):
            plan = mpc.search(self.world, root, planner, self.rng)
        else:
            trusting = planner if self.world.learned else planner.model_copy(update={"trust": 1.0})
            plan = mcts.search(self.world, root, trusting, self.rng, self._log_prior(arenas))
        self.imagined_steps = self.world.steps
        self.roots[arenas], self.action_probabilities[arenas], self.g[arenas] = root, *plan[1:]
        divergence = habit_divergence(model.habit(state), state.new_tensor(plan.action_probabilities))
        self.precision[arenas] = (
            top_down_precision(divergence, model.settings.top_down_precision).cpu().numpy()
        )
        if self.random_share is None:
            return plan.path
        share, actions = self.random_share, model.task.num_actions
        return sample((1 - share) * plan.action_probabilities + share / actions, self.rng)[:, None]

    def _log_prior(self, arenas: np.ndarray) -> np.ndarray | None:
        """Of each action, [B, A]. At a goal it should stay, and so may repeat itself."""
        if not self.behaviour.repetition_cost or self.world.goal:
            return None
        return -self.behaviour.repetition_cost * self._repetitions.counts(
            arenas, self.awareness.place(arenas)
        )

    @torch.inference_mode()
    def beliefs(self) -> Beliefs:
        """G is the latest plan's: the three terms of its first step, and then all that it saw beyond."""
        shape = self.g.shape
        rng = np.random.default_rng(0)  # the plans' own stream is spared
        first_step = self.world.foresee(*branch(self.roots, shape[1]), rng)[0].terms.reshape(*shape, -1)
        terms = {name: first_step[..., index] for index, name in enumerate(TERMS)}
        terms["beyond"] = self.g - first_step.sum(-1)
        beliefs = {
            "decided": self._chose & self.decided,
            "action_probabilities": self._for_each_action(self.action_probabilities.copy(), 0),
            "precision": self.precision.copy(),
        }
        if self.awareness.feels_surprise:
            beliefs["surprise"] = self.awareness.surprise * self.decided
        if self.behaviour.memory:
            beliefs["memory"] = self.awareness.remembered & self.decided
        return beliefs | {f"G/{name}": self._for_each_action(term, np.inf) for name, term in terms.items()}

    def memories(self) -> list[np.recarray]:
        """For each arena, this episode's memories, oldest first: their `step`, `frame` and `surprise`.

        With an episodic context, they are the few that it has kept.
        """
        if not self.behaviour.memory:
            raise UserError("this agent forms no episodic memories as it acts, as `tem-mcts` does")
        return self.awareness.memories()

    def prefer(self, weights: Mapping[str, float]) -> None:
        self.networks.prefer(weights)
        if self.world.goal:  # which would otherwise stand in their place
            self.world = Imagination(self.networks, self.rng, self.behaviour.remainder)
            self.start(0)

    def aim_at(self, pictures: np.ndarray) -> None:
        if self.experience is None or not self.experience.gap.any() or self.networks.consequences is None:
            raise UserError(
                "this agent kept no experience to learn a goal from, as `tem-mcts` does by default"
            )
        self.model.check(pictures, np.zeros((len(pictures), 3)))
        self.world.aim_at(Goal(self.networks, self.experience, pictures, seed=0))
        self.start(0)

    def panel(self) -> Panel:
        from episodic_aif.agents.thesis.panel import ImaginationPanel  # late, since acting draws nothing

        return ImaginationPanel(self)

    def save(self, folder: Path) -> None:
        if self.world.goal:
            raise UserError("a goal is not saved with an agent: keep its pictures, and give them to `load`")
        folder = Path(folder)
        save_model(self.networks, folder)
        if self.experience:
            save_experience(self.experience, folder)
        storage.save_json(folder / "agent.json", "planning agent", self.behaviour.model_dump(mode="json"))
