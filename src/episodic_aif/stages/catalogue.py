"""The stages, in the order in which they run: each family's own, and then those that all share."""

from episodic_aif.agents.families import FAMILIES
from episodic_aif.agents.family import Stage

PLAN = "plan"  # comes first, and has no jobs: see pipeline_file.py
TRAINING = {name: stage for family in FAMILIES.values() for name, stage in family.stages.items()}
STAGES = TRAINING | {
    "evaluate": Stage(f"{__package__}.evaluate:evaluate", ("arena.player",), tuple(TRAINING)),
    "report": Stage(f"{__package__}.report:report", ("seeds", "report"), (*TRAINING, "evaluate")),
    "discrete": Stage(f"{__package__}.discrete:discrete", ("discrete",)),
}
