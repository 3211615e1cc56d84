"""Settings of the perception network and its training. Checking them needs no torch."""

from pydantic import Field

from episodic_aif.settings import Settings

CARD, CARD_KIND = "navigator.json", "navigator"  # beside the weights, it makes a folder an agent


class NetworkSettings(Settings):
    patch_width: int = Field(40, ge=1, le=512)
    """Features of each patch of 6 x 6 pixels."""
    column_width: int = Field(160, ge=1, le=2048)
    """Features of each column of patches."""
    column_layers: int = Field(4, ge=1, le=16)
    """Rounds in which the columns hear from each other."""
    pixel_width: int = Field(64, ge=1, le=512)
    """Hidden units of the head that answers for one pixel."""


class PerceptionSettings(Settings):
    updates: int = Field(16_384, ge=1)
    """Gradient steps."""
    batch_size: int = Field(32, ge=1, le=1024)
    """Frames in a batch."""
    pixels: int = Field(256, ge=1, le=7056)
    """Pixels of each frame on which the loss is taken."""
    learning_rate: float = Field(0.004, gt=0)
    """The largest step size. It falls linearly to zero."""
    validation_frames: int = Field(1024, ge=1, le=16_384)
    """Views of generated arenas that nothing learns from."""
    network: NetworkSettings = NetworkSettings()
