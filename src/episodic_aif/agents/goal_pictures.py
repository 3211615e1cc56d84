"""The pictures of a goal: from an array, an image file or a folder of them."""

import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from episodic_aif.errors import UserError

MOST_PICTURES = 1000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")  # Pillow hands some others to outside programs

Goal = np.ndarray | str | os.PathLike[str]


def read_pictures(goal: Goal, side: int) -> np.ndarray:
    """uint8 [K, side, side, 3]. Of a picture of another size, the middle square is sampled."""
    sources = _files(Path(goal).expanduser()) if isinstance(goal, str | os.PathLike) else _arrays(goal)
    if len(sources) > MOST_PICTURES:
        raise UserError(f"a goal takes at most {MOST_PICTURES:,} pictures, not {len(sources):,}")
    pictures = (_opened(each) if isinstance(each, Path) else Image.fromarray(each) for each in sources)
    return np.array([ImageOps.fit(picture, (side, side), Image.Resampling.NEAREST) for picture in pictures])


def _arrays(goal: np.ndarray) -> list[np.ndarray]:
    pictures = np.asarray(goal)
    if (
        pictures.dtype != np.uint8
        or pictures.ndim not in (3, 4)
        or pictures.shape[-1] != 3
        or not pictures.size
    ):
        raise UserError(
            f"a goal's pictures are uint8 [K, H, W, 3], not {pictures.dtype} {list(pictures.shape)}"
        )
    return list(pictures.reshape(-1, *pictures.shape[-3:]))


def _files(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a long name)
        return [path]
    readable = {suffix for suffix, kind in Image.registered_extensions().items() if kind in _FORMATS}
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in readable and file.name[0] != ".")
    if not files:
        raise UserError(f"{path} holds no pictures for a goal: give it {', '.join(_FORMATS)} files")
    return files


def _opened(file: Path) -> Image.Image:
    try:
        with Image.open(file, formats=_FORMATS) as picture:
            return ImageOps.exif_transpose(picture).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or f"it is no whole {' or '.join(_FORMATS)} file"
        raise UserError(f"cannot read {file} as the picture of a goal: {cause}") from error
