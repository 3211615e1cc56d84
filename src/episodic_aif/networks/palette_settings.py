"""How frames become counts of colours. It is apart from the palette so that checking it needs no torch."""

from pydantic import Field

from episodic_aif.settings import Settings


class PaletteSettings(Settings):
    palette_size: int = Field(12, ge=2, le=255)
    """The most colours that it learns to tell apart."""
    palette_radius: float = Field(45.0, gt=0)
    """A colour further than this from every known one, in RGB out of 255, joins the palette."""
    columns: int = Field(16, ge=1, le=64)
    """A frame is cut into this many columns, and the pixels of each colour are counted in each cell."""
    rows: int = Field(1, ge=1, le=64)
    """Rows of that grid. Seen from the floor, things differ in bearing and size, so one is enough."""
    colour_channels: int = Field(4, ge=1, le=255)
    """Learned mixtures of the palette that the encoder sees in each cell."""
