"""Pre-training: the agent acts with MPC and learns in turns, from a PRB or online."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.buffer import TransitionBuffer
from episodic_aif.agents.thesis.experience import Experience, Transitions
from episodic_aif.agents.thesis.generative import Belief, GenerativeModel
from episodic_aif.agents.thesis.habit import habit_divergence
from episodic_aif.agents.thesis.losses import Stretch, autoencoder_terms, transition_terms
from episodic_aif.agents.thesis.model_learner import ModelLearner
from episodic_aif.agents.thesis.pictures import reconstruction_picture
from episodic_aif.agents.thesis.stage_settings import PretrainSettings, ReplaySettings
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.planning.mpc import MPCSettings

CALIBRATION_FRAMES = 2000
HELD_OUT_TRANSITIONS = 250
RECENT_BATCHES = 40  # the fit starts its rollouts from frames of this many fresh batches
RETURN_DISCOUNT = 0.98  # of the returns that set an environment's scale of reward


class Pretraining(ModelLearner):
    """With `replay` None this is the online baseline, which learns once from each fresh batch.

    Both arms take the warm-up as their first fresh batches, so their steps and updates are equal.
    """

    def __init__(
        self,
        model: GenerativeModel,
        settings: PretrainSettings,
        planner: MPCSettings,
        replay: ReplaySettings | None,
        experience: Experience,
        warm_up: Transitions,
        held_out: Transitions,
        seed: int,
    ) -> None:
        super().__init__(model, held_out.flat(), settings.updates, settings.optimiser, seed)
        self.held_out = _spread(held_out.flat(), HELD_OUT_TRANSITIONS)
        self.settings, self.experience, self.warm_up = settings, experience, warm_up.flat()
        self.learn("autoencoder", model.autoencoder, settings.autoencoder_learning_rate)
        self.learn("transition", model.transition, settings.transition_learning_rate)
        self.learn("habit", model.habit, settings.habit_learning_rate)
        self.learn("consequences", model.consequences, settings.transition_learning_rate)

        behaviour = Behaviour(planner=planner, action_repeat=model.task.action_repeat)
        self.agent = PlanningAgent(model, behaviour, self.rng)
        self.agent.start(len(experience))
        self.decisions = math.ceil(settings.batch_size / len(experience))  # in a round
        self.fresh_size = self.decisions * len(experience)
        sample = _spread(self.warm_up, CALIBRATION_FRAMES).frames
        model.autoencoder.calibrate(model.autoencoder.inputs(sample))
        if not model.task.in_arenas:
            model.outcome_scale.fill_(_largest_return(warm_up) or 1)
        self.recent = _Recent(
            np.resize(sample, (RECENT_BATCHES * self.fresh_size, *sample.shape[1:])), self.agent
        )

        # The online arm keeps only the steps that its latest batch is unrolled over.
        self.online, self._lag = replay is None, (model.settings.unroll - 1) * len(experience)
        least = ReplaySettings(capacity=self.fresh_size + self._lag + len(experience))
        self.buffer = TransitionBuffer(replay or least, len(experience))
        self.stateful = {"experience": experience, "recent": self.recent}
        if replay or self._lag:
            self.stateful["buffer"] = self.buffer

    @property
    def train_steps(self) -> int:
        return self.done * self.fresh_size * self.model.task.action_repeat

    def loss(self) -> Tensor:
        self.prepare_update()
        fresh, replay, chosen = self._fresh_batch(), self.buffer.replay, self.buffer.settings.priority
        if self.online:
            index = self.buffer.add(fresh, np.ones(self.fresh_size))
            lag = self._lag if replay.added >= self.fresh_size + self._lag else 0
            return self._losses((index - lag) % replay.capacity)["loss"].mean()

        if not (priority := self._priority_of(fresh)).isfinite().all():
            return priority.sum()  # from which the trainer tells that learning has diverged
        self.buffer.add(fresh, priority.cpu().numpy())
        beta = self.buffer.settings.beta_at(self.done / self.updates)
        index, weights = replay.sample(self.settings.batch_size, beta, self.rng)
        drawn, whole = replay.priority[index].mean(), replay.priority[: len(replay)].mean()
        self.note({"replay/drawn_batch": float(drawn), "replay/whole_buffer": float(whole)})
        terms = self._losses(index)
        if terms["loss"].isfinite().all():  # or else the trainer is about to say so
            replay.update(index, terms[chosen].detach().cpu().numpy())
        return (terms["loss"] * self.model.tensor(weights)).mean()  # eq. 28

    @property
    def _mix(self) -> float:
        """g of eq. 39."""
        return self.settings.final_prior_mix * self.done / self.updates

    def _losses(self, index: np.ndarray) -> dict[str, Tensor]:
        terms = self._terms(*self.buffer.following(index, self.model.settings.unroll), self._mix, self.rng)
        self.note({f"training_free_energy/{name}": value for name, value in terms.items() if name != "loss"})
        return terms

    @torch.no_grad()
    def free_energies(self, batch: Transitions) -> dict[str, Tensor]:
        """Of single transitions [B], under the networks as they are."""
        return self._terms([batch], np.ones((1, len(batch.action)), bool), self._mix, self.rng)

    @torch.no_grad()
    def _priority_of(self, fresh: Transitions) -> Tensor:
        model, chosen = self.model, self.buffer.settings.priority
        if chosen != "transition":
            return self.free_energies(fresh)[chosen]
        state, body = model.encode(fresh.frames).mean, model.body(fresh.velocity, fresh.previous)
        return model.encode(fresh.next_frames).kl(model.next_step(state, body, model.tensor(fresh.action)))

    def _terms(
        self, steps: Sequence[Transitions], real: np.ndarray, mix: float, rng: np.random.Generator
    ) -> dict[str, Tensor]:
        """The free energies of the first of T steps and their parts, and the `loss` of all T. Each is [B]."""
        model, first = self.model, steps[0]
        pixels = [model.autoencoder.inputs(step.next_frames) for step in steps]
        posterior = model.autoencoder.encode(pixels[0])
        stretch = self._stretch(steps, real, pixels, posterior)
        transition = transition_terms(model, stretch, rng)
        habit = habit_divergence(
            model.habit(stretch.states.mean[0]), model.tensor(first.action_probabilities)
        )
        autoencoder = autoencoder_terms(model, pixels[0], posterior, transition.first, mix, rng)
        return {
            "transition": transition.kl[0],
            "habit": habit,
            "variational": autoencoder.reconstruction + transition.kl[0] + habit,  # eq. 19
            "autoencoder": autoencoder.total,
            "reconstruction": autoencoder.reconstruction,
            "standard_kl": autoencoder.standard_kl,
            "loss": autoencoder.total + transition.loss.mean(0) + habit,
        }

    @torch.no_grad()
    def _stretch(
        self, steps: Sequence[Transitions], real: np.ndarray, pixels: Sequence[Tensor], posterior: Gaussian
    ) -> Stretch:
        model = self.model

        def stacked(name: str) -> np.ndarray:
            return np.stack([getattr(step, name) for step in steps])

        states = [model.encode(steps[0].frames), posterior, *map(model.autoencoder.encode, pixels[1:])]
        velocity = np.concatenate([steps[0].velocity[None], stacked("next_velocity")])
        return Stretch(
            states=Gaussian.stack(states),
            body=model.body(velocity, np.concatenate([steps[0].previous[None], stacked("action")])),
            action=model.tensor(stacked("action")),
            decisions=torch.ones(real.shape, device=model.device),
            outcomes=model.tensor(stacked("outcomes")) / model.outcome_scale,
            sight=torch.stack([model.preference.evidence(each) for each in pixels]),
            terminated=model.tensor(stacked("terminated")),
            real=model.tensor(real),
        )

    @torch.no_grad()
    def report(self) -> dict[str, float]:
        """Training batches get harder as the agent learns, so the free energies of a fixed set are added.

        The frames, the random draws and g are the same each time. The habit's target is the present plan.
        """
        rng, held_out = np.random.default_rng(0), self.held_out  # training's own stream is spared
        planner, all_new = (
            PlanningAgent(self.model, self.agent.behaviour, rng),
            np.ones(len(held_out.action), bool),
        )
        planner.decide(held_out.frames, held_out.velocity, all_new)
        planned = held_out._replace(action_probabilities=planner.action_probabilities)
        terms = self._terms([planned], all_new[None], self.settings.final_prior_mix, rng)
        self.note({f"held_out_free_energy/{name}": value for name, value in terms.items() if name != "loss"})
        return super().report()

    def _fresh_batch(self) -> Transitions:
        start = self.done * self.fresh_size
        if start + self.fresh_size <= len(self.warm_up.action):
            fresh = self.warm_up.take(slice(start, start + self.fresh_size))
        else:
            fresh = Transitions.stacked(self._decide() for _ in range(self.decisions)).flat()
        start %= len(self.recent.frames)
        self.recent.frames[start : start + self.fresh_size] = fresh.frames
        return fresh

    def _decide(self) -> Transitions:
        experience, agent = self.experience, self.agent
        agent.action = experience.previous % self.model.task.num_actions  # which a checkpoint holds
        action = agent.decide(experience.task.frames, experience.task.velocity, experience.first)
        decision = experience.advance(action, agent.action_probabilities)
        totals = dict(zip(experience.card.outcomes, decision.outcomes.sum(0), strict=True))
        self.note_rates(totals | {"reward": experience.reward.sum()}, len(action) * agent.action_repeat)
        self.note({"training/top_down_precision": agent.precision.mean()})
        return decision

    def recent_beliefs(self, count: int) -> Belief:
        state = self.model.encode(
            self.recent.frames[self.rng.integers(len(self.recent.frames), size=count)]
        ).mean
        moving = self.warm_up.take(self.rng.integers(len(self.warm_up.action), size=count))
        return self.model.believe(state, self.model.body(moving.velocity, moving.previous))

    def pictures(self) -> dict[str, np.ndarray]:
        pictures = super().pictures()
        return pictures and {
            "reconstructions": reconstruction_picture(self.model, self.shown.frames),
            **pictures,
        }


def _spread(transitions: Transitions, count: int) -> Transitions:
    """This many, evenly spaced."""
    return transitions.take(np.linspace(0, len(transitions.action) - 1, count).astype(int))


def _largest_return(recording: Transitions) -> float:
    returns, largest = np.zeros(recording.action.shape[1]), 0.0
    for reward, ended in zip(recording.outcomes[::-1, :, 0], recording.ended[::-1], strict=True):
        returns = reward + RETURN_DISCOUNT * returns * ~ended
        largest = max(largest, np.abs(returns).max())
    return largest


class _Recent:
    """What the acting side carries from round to round: its latest frames, and each arena's precision."""

    def __init__(self, frames: np.ndarray, agent: PlanningAgent) -> None:
        self.frames, self.agent = frames, agent

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"frames": self.frames, "precision": self.agent.precision}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.frames[:], self.agent.precision[:] = state["frames"], state["precision"]
