"""Seeds for each purpose, all derived from one number and kept apart from each other."""

import hashlib


def derive(seed: int, *purpose: str | int) -> int:
    """A 63-bit seed. Training, validation and evaluation name themselves, so they never share one."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:8]) >> 1
