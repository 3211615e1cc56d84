"""The file that makes a folder of weights a navigator."""

from pathlib import Path
from typing import Self

from pydantic import Field

from episodic_aif import storage
from episodic_aif.agents.navigator.choice.terms import USUAL_PREFERENCE
from episodic_aif.agents.navigator.perception.settings import CARD, CARD_KIND
from episodic_aif.agents.navigator.settings import MindSettings
from episodic_aif.settings import Settings

# A navigator of release 0.1 stored these for its hand-written choice. They mean nothing to a learned one.
HAND_WRITTEN = {"glance_every", "plan_every", "surely_hidden", "perhaps_hidden", "discount"}
HAND_WRITTEN |= {"threshold", "decay"}  # its surprise was on another scale


class Card(Settings):
    train_steps: int = Field(ge=0)
    mind: MindSettings = MindSettings()
    preference: tuple[float, float, float] = USUAL_PREFERENCE  # in the order of COLOURS

    def save(self, folder: Path) -> None:
        storage.save_json(folder / CARD, CARD_KIND, self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with storage.reading(folder / CARD):
            stored = storage.load_json(folder / CARD, CARD_KIND)
            if "plan_every" in (mind := stored.get("mind", {})):
                stored["mind"] = {key: value for key, value in mind.items() if key not in HAND_WRITTEN}
            return cls.model_validate(stored)
