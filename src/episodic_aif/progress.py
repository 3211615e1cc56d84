"""Progress and time left, on standard error."""

import sys

from tqdm import tqdm


def progress_bar(label: str, total: int, unit: str, done: int = 0) -> tqdm:
    """Silent for short jobs, and sparing in a log file."""
    interval = 0.5 if sys.stderr.isatty() else 15
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit=unit,
        delay=max(interval, 2),
        mininterval=interval,
        maxinterval=60,
    )
