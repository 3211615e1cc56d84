"""Training the TEM model on the episodic bank, over the PRB agent's frozen autoencoder."""

import math
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np
from torch import Tensor

from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.agent import PlanningAgent
from episodic_aif.agents.thesis.experience import Experience, Transitions
from episodic_aif.agents.thesis.generative import Belief, GenerativeModel
from episodic_aif.agents.thesis.habit import habit_divergence
from episodic_aif.agents.thesis.imagination import Imagination
from episodic_aif.agents.thesis.losses import Stretch, transition_terms
from episodic_aif.agents.thesis.model_learner import ModelLearner
from episodic_aif.agents.thesis.rehearsal import TRACED_JUMPS, Jumps, RemainderLearning
from episodic_aif.agents.thesis.stage_settings import JumpGateSettings, TEMPlannerSettings, TEMSettings
from episodic_aif.agents.thesis.store import behaviour_of
from episodic_aif.errors import UserError
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.memory.replay import Priorities
from episodic_aif.planning import mpc
from episodic_aif.seeds import derive
from episodic_aif.training.settings import ArenaSettings

UNTOLD_EVERY = 10  # one start in this many is not told the last action, as one from a notebook is not
NEWCOMERS_RANK = 0.9  # until a jump is first learned from, its error is taken to be this quantile


def subjective_model(pretrained: GenerativeModel, settings: TEMSettings, seed: int) -> GenerativeModel:
    """A new model over jumps, which sees and is surprised as the one-step model is."""
    has_outcomes = pretrained.consequences is not None
    parts = {
        "timescale": "subjective",
        "network": settings.network,
        "remainder": settings.remainder if settings.remainder.learned and has_outcomes else None,
        "context": settings.context if settings.context.moments else None,
        "surprised_by_steps": True,
    }
    model = GenerativeModel(pretrained.card.model_copy(update=parts), derive(seed, "weights"))
    assert model.one_step
    for frozen, source in (
        (model.autoencoder, pretrained.autoencoder),
        (model.one_step, pretrained.transition),
    ):
        frozen.load_state_dict(source.state_dict())
        frozen.requires_grad_(False)
    model.fitted.load_state_dict(pretrained.fitted.state_dict())  # the same decoder, so a near fit
    model.outcome_scale.copy_(pretrained.outcome_scale)
    return model


class SubjectiveTraining(ModelLearner):
    """It learns from the bank, and between updates plays by itself and adds to it."""

    def __init__(
        self,
        model: GenerativeModel,
        settings: TEMSettings,
        bank: EpisodicBank,
        task: ArenaSettings,
        memory: JumpGateSettings,
        held_out: Transitions,
        seed: int,
    ) -> None:
        if not bank.gap.any():
            raise UserError("no episode has two memories to learn from: lower accumulate.memory.threshold")
        super().__init__(model, held_out.flat(), settings.updates, settings.optimiser, seed)
        self.settings, self.task, self.seed = settings, task, seed
        planner = TEMPlannerSettings(
            loops=settings.loops, repetition_cost=0
        )  # random jumps break its circles
        self.behaviour = behaviour_of(planner, model, memory)
        self.learn("transition", model.transition, settings.learning_rate)
        self.learn("habit", model.habit, settings.habit_learning_rate)
        self.learn("consequences", model.consequences, settings.learning_rate)
        self.learn("reader", model.reader, settings.learning_rate)
        self.q_learning = model.remainder and RemainderLearning(model.remainder)
        if self.q_learning:
            self.learn("remainder", self.q_learning.network, settings.remainder.learning_rate)

        self.rehearsed = _Rehearsed(model, bank, settings)
        if settings.steps_per_update or settings.priority_exponent:
            self.stateful = {"rehearsed": self.rehearsed}
        # The last updates are spared, so that the last spell is learned from too.
        due = np.linspace(0, settings.updates, settings.rounds + 2)[1:-1].astype(int)
        self._spells = np.bincount(due, minlength=settings.updates) * bool(settings.steps_per_update)

    def loss(self) -> Tensor:
        self.prepare_update()
        for spell in range(self._spells[self.done]):
            self._play(derive(self.seed, "arenas", self.done, spell))
        model, settings = self.model, self.settings

        index, stretch = self.rehearsed.draw("model", settings.batch_size, settings.sequence_length, self.rng)
        stretch.body[0, ::UNTOLD_EVERY, model.last_action] = 0
        transition = transition_terms(model, stretch, self.rng)
        self.rehearsed.update("model", index, transition.loss.sum(0) / stretch.real.sum(0))
        self.note({"training_free_energy/transition": transition.kl[stretch.real]})
        loss = transition.loss.sum() / stretch.real.sum()
        if self.done % settings.habit_every == 0:
            loss = loss + self._habit_divergence(stretch)
        return loss + self._remainder_error() if self.q_learning else loss

    def _remainder_error(self) -> Tensor:
        assert self.q_learning
        self.q_learning.follow(self.rehearsed.jumps, self.rng)
        index, stretch = self.rehearsed.draw(
            "remainder", self.settings.remainder.batch_size, TRACED_JUMPS, self.rng
        )
        error = self.q_learning.error(self.model, stretch)
        self.rehearsed.update("remainder", index, (error.sum(0) / stretch.real.sum(0)).sqrt())
        self.note({"loss/remainder": error})
        return error.mean()

    def _habit_divergence(self, stretch: Stretch) -> Tensor:
        """Its target is P(a) from the G of one jump under this model, and of what lies beyond."""
        belief = self.model.believe(stretch.states.mean[0], stretch.body[0])
        world = Imagination(self.model, self.rng)
        one_jump = mpc.MPCSettings(horizon=1, precision=self.settings.habit_precision, sample_action=False)
        planned = mpc.search(world, world.latent(belief), one_jump, self.rng).action_probabilities
        divergence = habit_divergence(self.model.habit(belief.state), belief.state.new_tensor(planned))
        self.note({"training_free_energy/habit": divergence})
        return divergence.mean()

    def _play(self, seed: int) -> None:
        settings, remainder = self.settings, self.model.remainder
        agent = PlanningAgent(self.model, self.behaviour, self.rng)
        agent.random_share = settings.random_share
        with closing(Experience(self.task, seed)) as experience:
            agent.start(len(experience))
            if remainder and len(remainder.policies) > 1:
                others = self.rng.integers(1, len(remainder.policies), len(experience))
                practised = others * (self.rng.random(len(others)) < settings.remainder.other_preferences)
                agent.preferences = remainder.policies.cpu().numpy()[practised]
            bank, _, steps, reward = accumulate(
                agent, experience, math.ceil(settings.steps_per_update * settings.updates / settings.rounds)
            )
        self.rehearsed.add(bank, steps)
        totals = dict(zip(self.model.task.outcomes, bank.outcomes.sum(0), strict=True))
        self.note_rates(totals | {"reward": reward}, steps)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Releases 0.1 and 0.2 kept no one-step model here. It is frozen, so the present one serves."""
        frozen = {key: value for key, value in self.state_dict().items() if key.startswith("model.one_step.")}
        checkpoint["state_dict"] = frozen | checkpoint["state_dict"]
        super().on_load_checkpoint(checkpoint)

    def recent_beliefs(self, count: int) -> Belief:
        jumps = self.rehearsed.jumps
        index = self.rng.integers(jumps.bank.size, size=count)
        return self.model.believe(self.model.tensor(jumps.bank.mean[index]), jumps.body(index))


class _Rehearsed:
    """The growing bank, with each jump's last error for the model and for the remainder."""

    def __init__(self, model: GenerativeModel, bank: EpisodicBank, settings: TEMSettings) -> None:
        self._model, self._settings, self.steps = model, settings, 0
        self.errors = {
            name: np.ones(np.count_nonzero(bank.gap), np.float32) for name in ("model", "remainder")
        }
        self._index(bank)

    def _index(self, bank: EpisodicBank) -> None:
        self.jumps = Jumps(self._model, bank, self._settings.action_summary)
        count = len(self.jumps.starts)
        self._priorities = {name: Priorities(count, self._settings.priority_exponent) for name in self.errors}
        for name, errors in self.errors.items():
            self._priorities[name].update(np.arange(count), errors)

    def add(self, bank: EpisodicBank, steps: int) -> None:
        for name, errors in self.errors.items():
            guess = np.full(np.count_nonzero(bank.gap), np.quantile(errors, NEWCOMERS_RANK), np.float32)
            self.errors[name] = np.concatenate([errors, guess])
        self.steps += steps
        self._index(EpisodicBank.joined([self.jumps.bank, bank]))

    def draw(
        self, name: str, count: int, length: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Stretch]:
        index, _ = self._priorities[name].sample(count, len(self.jumps.starts), 0, rng)
        return index, self.jumps.stretch(self.jumps.starts[index], length)

    def update(self, name: str, index: np.ndarray, errors: Tensor) -> None:
        self.errors[name][index] = errors.detach().cpu().numpy()
        self._priorities[name].update(index, self.errors[name][index])

    def state_dict(self) -> dict[str, np.ndarray]:
        errors = {f"{name} errors": each for name, each in self.errors.items()}
        return self.jumps.bank._asdict() | errors | {"steps": np.array(self.steps)}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.errors = {name: state[f"{name} errors"].copy() for name in self.errors}
        self.steps = int(state["steps"])
        self._index(EpisodicBank.from_arrays(state))
