"""How `tem-value` gathers experience: curiously, under changing preferences, and now and then at random."""

from collections.abc import Mapping

import numpy as np

from episodic_aif.agents.value.agent import ValueAgent
from episodic_aif.agents.value.settings import ExplorationSettings
from episodic_aif.agents.value.stream import Stream
from episodic_aif.networks.palette import is_dark
from episodic_aif.training.task import Task

LONGEST_HOLD = 6  # decisions for which a random action lasts, so that it gets somewhere
LASTING_CURIOSITY, LASTING_RANDOMNESS = 1 / 20, 1 / 3


class Explorer:
    def __init__(
        self,
        agent: ValueAgent,
        task: Task,
        rows: int,
        settings: ExplorationSettings,
        rng: np.random.Generator,
    ) -> None:
        self.agent, self.task, self.settings, self.rng = agent, task, settings, rng
        self.model, copies = agent.model, len(task.frames)
        self.stream = Stream(rows, task.frames, self.model.palette.shape, len(task.card.outcomes))
        agent.start(copies)
        self._first = np.ones(copies, bool)
        self._policy = np.zeros(copies, int)  # whose preferences each episode has
        self._random_action, self._hold = np.zeros((2, copies), int)
        self._record_senses()

    @property
    def steps(self) -> int:
        """With those of the agent that it started from."""
        return self.agent.train_steps + self.stream.rows * len(self._first) * self.task.card.action_repeat

    def evidence_weights(self) -> np.ndarray:
        """Of each policy, [P, E]."""
        information = np.tile(self.agent.behaviour.information_weights, (len(self.model.policies), 1))
        return np.hstack([self.model.policies, information], dtype=np.float32)

    def act_until(self, rows: int) -> dict[str, float]:
        """Lengthen the stream, and return the outcomes met per 1,000 steps. A novice acts at random."""
        stream, start, steps_before = self.stream, self.stream.rows, self.steps
        fresh = max(0.0, 1 - self.steps / self.settings.fading_steps)
        curiosity = max(LASTING_CURIOSITY, fresh)
        self._be_curious(
            curiosity * self.settings.state_information_weight,
            curiosity * self.settings.parameter_information_weight,
        )
        share = self.settings.random_share * max(LASTING_RANDOMNESS, fresh) if steps_before else 1.0
        for row in range(start, rows):
            stream.action[row] = self._choose(share)
            _, *consequence = self.task.advance(stream.action[row])
            stream.outcomes[row], stream.terminated[row], stream.truncated[row] = consequence
            self._first = stream.terminated[row] | stream.truncated[row]
            stream.rows += 1
            self._record_senses()
        grew = self.model.palette.learn(stream.frames[start + 1 : rows + 1][stream.led_to_light()[start:]])
        for row in range(0 if grew else start, rows + 1, 16):
            some = slice(row, min(row + 16, rows + 1))
            tallies = self.model.palette.tally(np.concatenate(stream.frames[some]))
            stream.tallies[some] = tallies.reshape(stream.tallies[some].shape)
        rates = stream.outcomes[start:rows].sum((0, 1)) * 1000 / (self.steps - steps_before)
        return {
            f"acting/{name}": rate for name, rate in zip(self.task.card.outcomes, rates.tolist(), strict=True)
        }

    def _be_curious(self, *weights: float) -> None:
        self.agent.behaviour = self.agent.behaviour.model_copy(update={"information_weights": weights})

    def _record_senses(self) -> None:
        stream, task, row = self.stream, self.task, self.stream.rows
        stream.frames[row], stream.velocity[row], stream.dark[row] = (
            task.frames,
            task.velocity,
            is_dark(task.frames),
        )

    def _choose(self, random_share: float) -> np.ndarray:
        rng, model, copies = self.rng, self.model, len(self._first)
        if len(model.policies) > 1:
            other = rng.integers(1, len(model.policies), copies) * (
                rng.random(copies) < self.settings.other_preferences
            )
            self._policy = np.where(self._first, other, self._policy)
        planned = self.agent.decide(
            self.task.frames, self.task.velocity, self._first, model.policies[self._policy]
        )

        mean_hold = (LONGEST_HOLD + 1) / 2
        chance = random_share / (
            mean_hold * (1 - random_share) + random_share
        )  # so that holds fill that share
        starting = (self._hold == 0) & (rng.random(copies) < chance)
        actions = np.arange(model.task.num_actions)
        odds = np.where(model.mirrored_action[actions] == actions, 2, 1)  # the two turns count as one kind
        self._random_action[starting] = rng.choice(actions, starting.sum(), p=odds / odds.sum())
        self._hold[starting] = rng.integers(1, LONGEST_HOLD + 1, starting.sum())
        self.agent.action = np.where(self._hold > 0, self._random_action, planned)
        self._hold = np.maximum(self._hold - 1, 0)
        return self.agent.action

    def state_dict(self) -> dict[str, np.ndarray]:
        return {
            "first": self._first,
            "policy": self._policy,
            "random_action": self._random_action,
            "hold": self._hold,
            "action": self.agent.action,
            "belief": self.agent.belief,
            "carried": self.agent.carried,
            "since_memory": self.agent.memories.since,
            "information_weights": np.array(self.agent.behaviour.information_weights),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        """Call it after the task's and the stream's."""
        self._first, self._policy = state["first"].copy(), state["policy"].copy()
        self._random_action, self._hold = state["random_action"].copy(), state["hold"].copy()
        self.agent.action, self.agent.belief = state["action"].copy(), state["belief"].copy()
        self.agent.carried, self.agent.memories.since = state["carried"].copy(), state["since_memory"].copy()
        self._be_curious(*state["information_weights"].tolist())
        stream = self.stream
        restarted = (stream.frames[stream.rows] != self.task.frames).any(
            (1, 2, 3)
        )  # a task that cannot resume
        stream.truncated[stream.rows - 1] |= restarted
        self._first |= restarted
        self._record_senses()
