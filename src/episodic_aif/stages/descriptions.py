"""What each MLflow run is, for the description on its page."""

from collections.abc import Mapping

from episodic_aif.agents.families import ABOUT

_STAGES = {
    "train_own": "Trains an agent of your own, with its `train` function, which logs the metrics.",
    "evaluate": "Scores an agent on its suites, with no learning. On the random suite, `reward`, `green`, "
    "`yellow` and `red` are running totals against arena steps. Other suites' metrics bear their names.",
    "report": "Compares all the agents. Start with `report.html`, under Artifacts. The metrics are each "
    "agent's score and each claim's effect, with the ends of any interval.",
    "discrete": "Active inference in three models that are small enough to solve exactly: a T-maze, a Markov "
    "decision process and a Gaussian. Their figures are under Artifacts.",
    "tune": "A search for better settings. Expand it in the list of runs to see its trials.",
    "trial": "One trial of a study: the agent is trained with these settings on a small budget, and scored "
    "in validation arenas. Metrics of its training begin with the name of their job.",
    "final": "A study's final round: one of its best trials, or the defaults, on a seed that no trial used.",
}
_CURVES = (
    "Read any `held_out` or `validation` curves first: they are measured on fixed data, so show what was "
    "learned. A loss or free energy on training data can rise, since a better agent meets harder things."
)


def describe(tags: Mapping[str, str]) -> str:
    """In Markdown, from the run's tags."""
    stage, agent = tags.get("stage", ""), tags.get("agent")
    paragraphs = [(_STAGES | ABOUT).get(stage, "")]
    if "train" in stage:
        paragraphs.append(_CURVES)
    if stage == "evaluate" and agent in ABOUT:
        paragraphs.append(f"`{agent}`: {ABOUT[agent]}")
    if agent and "seed" in tags:
        paragraphs.append(f"Run for `{agent}`, with seed {tags['seed']}.")
    return "\n\n".join(filter(None, paragraphs))
