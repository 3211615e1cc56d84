"""Training `tem-value` in rounds: act, consolidate, learn."""

import copy
import math
from typing import Any

import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from episodic_aif.agents.value.agent import ValueAgent, ValueBehaviour
from episodic_aif.agents.value.consolidation import Lessons, consolidate
from episodic_aif.agents.value.explorer import Explorer
from episodic_aif.agents.value.model import ValueModel
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.training.learner import Learner, NetworkModule
from episodic_aif.training.task import Task
from episodic_aif.training.task_settings import check_same_shape
from episodic_aif.training.tasks import Validate, settling_steps

FIRST_ROUND, SHORTEST_ROUND = 25, 5  # decisions in each copy
ROUND_GROWTH = 25  # a round adds this fraction of the stream, so that reliving it has a steady cost per step
AVERAGE_EVERY, SHORTEST_AVERAGE = 4, 25  # updates
LOSS_WEIGHTS = {
    "remainder": 1.0,
    "colours_used": 1e-2,
    "autoencoder": 1e-6,  # any more, and the state holds enough scenery to learn places by heart
    "transition": 1.25e-4,
    "consequences": 0.3,
    "consistency": 0.3,
    "action_code": 1e-3,
}
LIKELIHOOD_PRECISION = 4.0


def plan_rounds(settings: ValueSettings, carrying_on: bool = False) -> dict[int, tuple[int, int, bool]]:
    """By the update that opens each round: the rows it acts up to, its updates, and if it is validated."""
    row_steps = settings.task.side_by_side * settings.task.action_repeat
    total, every = (math.ceil(steps / row_steps) for steps in (settings.steps, settings.validate_every))
    first = max(FIRST_ROUND, settling_steps(settings) // row_steps * carrying_on)
    rounds, rows, done = {}, 0, 0
    while rows < total:
        length = max(SHORTEST_ROUND, rows // ROUND_GROWTH) if rows else first
        end = min(rows + length, (rows // every + 1) * every, total)
        updates = max(1, round((end - rows) * row_steps * settings.updates_per_step))
        rounds[done] = (end, updates, end % every == 0 or end == total)
        rows, done = end, done + updates
    return rounds


class ValueLearner(Learner):
    """A running average of the weights acts, sets the targets, and is the agent that is kept."""

    def __init__(
        self,
        settings: ValueSettings,
        task: Task,
        seed: int,
        validate: Validate | None,
        start: ValueAgent | None = None,
    ) -> None:
        self.rounds = plan_rounds(settings, start is not None)
        super().__init__(sum(updates for _, updates, _ in self.rounds.values()), seed)
        self.settings, self.validate = settings, validate
        model = ValueModel(settings.model, task.card, seed)
        if start:
            start.model.task.check_fits(task.card)
            check_same_shape(start.model.settings, settings.model, "model.")
            model.load_state_dict(start.model.state_dict())
        self.learning = NetworkModule(model, settings.learning_rate)
        self.average = copy.deepcopy(model, {id(model.palette): model.palette}).requires_grad_(False)
        behaviour = ValueBehaviour(
            search=settings.search,
            jumps=settings.jumps,
            mirror=settings.mirror,
            imagine_in_the_dark=settings.imagine_in_the_dark,
            train_steps=start.train_steps if start else 0,
        )
        self._earlier_updates = behaviour.train_steps * settings.updates_per_step
        rows = self.rounds[max(self.rounds)][0]
        self.rule = settings.jumps.open_rule()
        self.explorer = Explorer(
            ValueAgent(self.average, behaviour, self.rule), task, rows, settings.exploration, self.rng
        )
        self.stateful = {"task": task, "stream": self.explorer.stream, "explorer": self.explorer}
        self.curve: list[dict[str, float]] = []
        self._opened = 0  # the update with which this round began
        self._lessons: list[Tensor] = []

    @property
    def model(self) -> ValueModel:
        assert isinstance(self.learning.network, ValueModel)
        return self.learning.network

    def agent(self) -> ValueAgent:
        """As it stands, apart from the one that explores."""
        behaviour = self.explorer.agent.behaviour.model_copy(update={"train_steps": self.explorer.steps})
        return ValueAgent(self.average, behaviour, self.rule)

    def loss(self) -> Tensor:
        if self.done in self.rounds:
            self._open_round()
        start = (self.done - self._opened) * self.settings.batch_size
        terms = self._losses(
            Lessons(*(part[start : start + self.settings.batch_size] for part in self._lessons))
        )
        if self.done % AVERAGE_EVERY == 0:
            self.note({f"loss/{name}": value for name, value in terms.items()})
        return torch.stack(list(terms.values())) @ torch.tensor([LOSS_WEIGHTS[name] for name in terms])

    def _open_round(self) -> None:
        rows, updates, _ = self.rounds[self.done]
        self.note(self.explorer.act_until(rows))
        for model in (self.model, self.average):
            model.frequency.copy_(model.palette.frequency())
        count, weights = updates * self.settings.batch_size, self.explorer.evidence_weights()
        lessons, figures = consolidate(
            self.average, self.explorer.stream, weights, count, self.settings, self.rule, self.rng
        )
        self.note(figures)
        self._opened, self._lessons = self.done, list(lessons)

    def _losses(self, batch: Lessons) -> dict[str, Tensor]:
        model, size, count = self.model, self.model.settings.state_size, len(batch.action)
        posterior = model.encode(batch.tallies)
        carried = batch.carried
        if model.context:
            for percept, first in zip(batch.window.unbind(1), batch.window_first.unbind(1), strict=True):
                carried = model.context(percept, carried, first)
        belief = torch.cat([posterior.mean, batch.percept[:, size:], carried[:, : model.context_size]], 1)
        code, code_loss = model.action_code(batch.sequence) if model.action_code else (None, None)
        predicted = model.predict(belief.detach(), batch.action, batch.jump, code)
        futures, predicted_futures = model.futures(torch.cat([belief, predicted.belief])).split(count)

        error = futures[torch.arange(count), :, batch.action] - batch.returns  # [B, P, E]
        error_in_g = (error * torch.from_numpy(self.explorer.evidence_weights())).sum(2)
        few = Gaussian(*(part[: count // 4] for part in posterior))  # enough for a term of so little weight
        reconstruction = model.reconstruction_error(few.sample(self.rng), batch.tallies[: count // 4])
        consequences = (
            (predicted.evidence - batch.evidence).square().sum(1)
            + (predicted.discount - batch.discount).square()
            + batch.arrived * (predicted.velocity - batch.next_velocity).square().sum(1)
        )
        # A predicted state has to lead to the same G as the real one, or plans could not use it.
        consistency = (predicted_futures - batch.next_futures).square().sum(3).mean((1, 2))
        terms = {
            "remainder": error.square().sum(2) + error_in_g.square(),
            # A group lasso: colours that predict nothing are ignored, and cannot be used to recognise places.
            "colours_used": model.mixing.norm(dim=1).sum(),
            "autoencoder": LIKELIHOOD_PRECISION * reconstruction + few.kl_to_standard(),
            "transition": batch.seen * Gaussian(batch.next_mean, batch.next_log_variance).kl(predicted.state),
            "consequences": consequences,
            "consistency": batch.seen * consistency,
            "action_code": code_loss,
        }
        return {name: value.mean() for name, value in terms.items() if value is not None}

    def training_step(self, _batch: int) -> None:
        if self.done == self.updates:
            return
        super().training_step(_batch)
        _, updates, validated = self.rounds[self._opened]
        if self.done % AVERAGE_EVERY == 0:
            span = max(
                SHORTEST_AVERAGE, (self._earlier_updates + self.done) / ROUND_GROWTH
            )  # about one round
            blend = get_ema_multi_avg_fn(1 - AVERAGE_EVERY / span)
            blend(list(self.average.parameters()), list(self.model.parameters()), None)
        if self.validate and validated and self.done == self._opened + updates:
            self.curve.append(self.validate(self.agent().decide, self.explorer.steps))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["round"] = {"opened": self._opened, "lessons": self._lessons, "curve": self.curve}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self._opened, self._lessons, self.curve = map(checkpoint["round"].get, ("opened", "lessons", "curve"))
