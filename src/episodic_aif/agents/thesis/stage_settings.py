"""Settings of the thesis's stages and searches. They are apart so that checking them needs no torch."""

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from episodic_aif.agents.thesis.settings import ContextSettings, RemainderSettings
from episodic_aif.memory.action_summary import SummaryName
from episodic_aif.memory.gate import MemorySettings, Rule
from episodic_aif.planning.mcts import MCTSSettings
from episodic_aif.settings import Settings
from episodic_aif.user_code import CodeName

FreeEnergyName = Literal["autoencoder", "transition", "habit"]
FREE_ENERGIES: tuple[FreeEnergyName, ...] = ("autoencoder", "transition", "habit")
ARENA_JUMP_STEPS = (2, 8)
ARENA_REPETITION_COST = 20.0


def _like(settings: type[Settings], name: str, default: object, **limits: Any) -> Any:
    """That setting, with another default."""
    return Field(default, description=settings.model_fields[name].description, **limits)


class CollectSettings(Settings):
    warm_up_steps: int = Field(20_000, ge=1)
    """Steps of random actions that both arms of pre-training learn from first."""
    held_out_steps: int = Field(8_000, ge=100)
    """Steps of random actions that nothing learns from."""
    longest_hold: int = Field(8, ge=1)
    """A random action is held for up to this many decisions, so that the agent gets somewhere."""


class _Learning(Settings):
    optimiser: Literal["soap", "adam"] = "soap"
    """SOAP, with step sizes that fall to zero over the second half; or Adam, with fixed ones."""


class PretrainSettings(_Learning):
    updates: int = Field(700, ge=1)
    """Rounds of acting and learning. Each gathers one fresh batch and takes one gradient step."""
    batch_size: int = Field(100, ge=1, le=10_000)
    """Transitions in a batch."""
    autoencoder_learning_rate: float = Field(0.006, gt=0)
    """Step size for the encoder and decoder."""
    transition_learning_rate: float = Field(0.003, gt=0)
    """Step size for the transition and its consequences."""
    habit_learning_rate: float = Field(0.001, gt=0)
    """Step size for the habit."""
    final_prior_mix: float = Field(0.8, ge=0, le=1)
    """g of eq. 39, the transition's share of the state prior, rises linearly from 0 to this."""


class ReplaySettings(Settings):
    capacity: int = Field(100_000, ge=1, le=10_000_000)
    """How many of the latest transitions are kept."""
    priority: FreeEnergyName = "transition"
    """The free energy F that sets a transition's priority."""
    alpha: float = Field(0.6, ge=0, le=8)
    """A transition is drawn in proportion to F^alpha (eq. 27). 0 is uniform replay."""
    beta: float = Field(0.0, ge=0, le=1)
    """Its loss is weighted by (N p)^-beta (eq. 28). This is beta at the first update."""
    anneal_beta: bool = False
    """Raise beta linearly to 1 over the training."""

    def beta_at(self, progress: float) -> float:
        """When that share of the training is done."""
        return self.beta + (1 - self.beta) * progress * self.anneal_beta


class JumpGateSettings(MemorySettings):
    threshold: float = _like(MemorySettings, "threshold", 16.0, ge=0)
    decay: float = _like(MemorySettings, "decay", 0.55, gt=0, le=1)
    shortest: int | None = Field(None, ge=1, le=10**6)
    """Steps before which the threshold ends no jump. Null: 2 in arenas, and 1 in a Gymnasium environment."""
    longest: int | None = Field(None, ge=1, le=10**6)
    """Steps after which a jump ends anyway. Null: 8 in arenas, and 1 in a Gymnasium environment, whose
    actions may not bear holding. It is at least `shortest`. Neither binds a `rule`."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.shortest and self.longest and self.shortest > self.longest:
            raise ValueError("shortest cannot be more than longest")
        return self

    def jump_rule(self, action_repeat: int, in_arenas: bool) -> Rule:
        """Whether a jump that has lasted `since` decisions ends on this surprise."""
        rule, usual = self.open_rule(), ARENA_JUMP_STEPS if in_arenas else (1, 1)
        if self.rule:
            return rule
        shortest = math.ceil((self.shortest or min(usual[0], self.longest or usual[0])) / action_repeat)
        longest = (self.longest or usual[1]) // action_repeat
        return lambda surprise, since: (rule(surprise, since) | (since >= longest)) & (since >= shortest)


class AccumulateSettings(Settings):
    steps: int = Field(60_000, ge=1)
    """Steps for which `prb-mpc` acts while memories form."""
    precision: float = Field(0.2, gt=0)
    """Replaces `mpc.precision` here. A low one lets the bank see what poor actions lead to, too."""
    hold: bool = True
    """Each action is held until the next memory, so that a jump is one action. Off, for one decision."""
    random_share: float = Field(0.4, ge=0, le=1)
    """Share of its plans that give way to a random action."""
    memory: JumpGateSettings = JumpGateSettings()


class TEMSettings(_Learning):
    updates: int = Field(1_700, ge=1)
    """Gradient steps."""
    batch_size: int = Field(96, ge=1, le=10_000)
    """Sub-sequences in a batch."""
    sequence_length: int = Field(3, ge=1, le=1000)
    """Jumps to which each is cut or padded."""
    priority_exponent: float = Field(0.5, ge=0, le=8)
    """A sub-sequence is drawn in proportion to its last error to this power. 0 is uniform replay."""
    learning_rate: float = Field(0.003, gt=0)
    """Step size for the LSTM, its head and the consequences."""
    habit_learning_rate: float = Field(0.001, gt=0)
    """Step size for the TEM model's own habit."""
    habit_every: int = Field(10, ge=1)
    """It learns once in this many updates, since its target takes a plan."""
    habit_precision: float = Field(1.0, gt=0)
    """That habit learns P(a) = softmax(-precision G), with G of one jump and what lies beyond it."""
    steps_per_update: float = Field(200.0, ge=0, le=10**6)
    """Steps that it plays by itself and adds to the bank, for each update. 0: `accumulate` alone fills it."""
    rounds: int = Field(8, ge=1, le=10_000)
    """Spells among which those steps are shared. Each starts new episodes, so it should outlast one."""
    loops: int = Field(1, ge=1, le=10_000)
    """Loops of its search while it does so."""
    random_share: float = Field(0.1, ge=0, le=1)
    """Share of those jumps that are random. The rest are drawn from softmax(-G)."""
    kept_memories: int = Field(50_000, ge=0, le=10_000_000)
    """A saved agent keeps up to this many of the bank's memories, from which it can learn a goal."""
    action_summary: SummaryName = "dead_reckoning"
    """How unlike actions between two memories become one. `first_action` is the thesis's ablation."""
    network: CodeName = None
    """`FILE.py:NAME` of your module `NAME(settings)`, which takes the place of the LSTM and its head."""
    remainder: RemainderSettings = RemainderSettings()
    context: ContextSettings = ContextSettings()


class PRBPlannerSettings(MCTSSettings):
    """The search of `prb-mcts`."""

    loops: int = _like(MCTSSettings, "loops", 15, ge=1, le=10_000)
    depth: int = _like(MCTSSettings, "depth", 0, ge=0, le=100)
    whole_levels: bool = _like(MCTSSettings, "whole_levels", True)
    commit: int | None = _like(MCTSSettings, "commit", 1, ge=1)


class TEMPlannerSettings(PRBPlannerSettings):
    """The search of `tem-mcts`."""

    trust: float = _like(MCTSSettings, "trust", 0.5, ge=0, le=1)
    jump_decisions: int | None = Field(None, ge=1, le=1000)
    """Decisions for which a planned jump's action is held. Null: until the next memory."""
    remainder: bool = True
    """Add the learned remainder, if there is one. Off, it acts by search alone."""
    repetition_cost: float | None = Field(None, ge=0)
    """A prior against going in circles: nats for each time that it has lately taken an action in the same
    state. Null: 20 in arenas, and 0 in a Gymnasium environment, where a circle may pay."""
