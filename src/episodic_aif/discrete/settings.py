"""Settings of the three examples."""

from pydantic import Field

from episodic_aif.settings import Settings


class TMazeSettings(Settings):
    reward_probability: float = Field(0.98, ge=0, le=1)
    """Chance that the baited arm pays. The other arm pays with the remaining chance."""
    utility: float = Field(3.0, ge=-100, le=100)
    """Log preference for a win over a neutral outcome, in nats. A loss has its negative."""
    trials: int = Field(32, ge=1, le=1000)
    """Number of trials, each of two moves."""
    context_count: float = Field(8.0, ge=0.01, le=1e6)
    """Prior Dirichlet count of each context. Larger counts make learning slower."""
    precision_rate: float = Field(1.0, ge=0.001, le=1000)
    """Rate of the Gamma prior on policy precision, whose mean is 1 / rate."""
    alternating_trials: int = Field(4, ge=0, le=1000)
    """The reward changes sides for this many trials, starting on the right, then stays on the left."""
    forced_loss_trial: int = Field(24, ge=0, le=1000)
    """The trial, counted from 1, on which neither arm pays. 0 for none."""


class MDPSettings(Settings):
    failure_probability: float = Field(0.1, ge=0, le=1)
    """Chance per step that a working system fails."""
    restart_success: float = Field(0.4, ge=0, le=1)
    """Chance that a restart (AC) repairs it."""
    restart_cost: float = Field(0.5, ge=0, le=100)
    """Cost of a restart, where a step spent working earns 1."""
    relocation_success: float = Field(0.95, ge=0, le=1)
    """Chance that a relocation (REL) repairs it."""
    relocation_cost: float = Field(1.0, ge=0, le=100)
    """Cost of a relocation."""
    discount: float = Field(0.9, ge=0, le=0.99)
    """Weight of the next step against this one."""
    preference_strength: float = Field(16.0, ge=0.001, le=1e6)
    """The active-inference agent's log preference per unit of reward, in nats."""
    steps: int = Field(2000, ge=1, le=100_000)
    """Length of the simulated run of each agent."""


class GaussianPrior(Settings):
    """mu ~ N(mean, 1 / (count * tau)) and tau ~ Gamma(shape, rate)."""

    mean: float = Field(0.0, ge=-1e3, le=1e3)
    """Prior mean of mu."""
    count: float = Field(2.0, ge=1e-3, le=1e6)
    """How many observations the prior mean is worth."""
    shape: float = Field(4.0, ge=1e-3, le=1e6)
    """Shape of the prior on the precision tau."""
    rate: float = Field(4.0, ge=1e-3, le=1e6)
    """Rate of the prior on the precision tau."""


class GaussianSettings(Settings):
    true_mean: float = Field(2.0, ge=-1e3, le=1e3)
    """Mean of the data."""
    true_precision: float = Field(2.0, ge=1e-3, le=1e3)
    """Inverse variance of the data."""
    samples: int = Field(20, ge=2, le=100_000)
    """Number of data points."""
    prior: GaussianPrior = GaussianPrior()
    """The Normal-Gamma prior."""


class DiscreteSettings(Settings):
    seed: int = Field(0, ge=0, lt=2**63)
    """Seed of the T-maze's outcomes, the MDP's simulated run and the Gaussian's data."""
    tmaze: TMazeSettings = TMazeSettings()
    """The T-maze."""
    mdp: MDPSettings = MDPSettings()
    """The system that is either OK or KO."""
    gaussian: GaussianSettings = GaussianSettings()
    """The Gaussian with unknown mean and precision."""
