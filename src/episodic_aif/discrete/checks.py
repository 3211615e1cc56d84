"""Turn what the caller gave into read-only arrays, or say by name what is wrong with it.

In a `shape`, a number is a required length and a word stands for any length from 1 up.
"""

import numpy as np
from numpy.typing import ArrayLike

from episodic_aif.errors import UserError

Shape = tuple[int | str, ...]


def numbers(name: str, given: ArrayLike, shape: Shape) -> np.ndarray:
    try:
        array = np.array(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must be a rectangular array of numbers") from error
    if array.ndim != len(shape) or any(
        length == 0 if isinstance(wanted, str) else length != wanted
        for length, wanted in zip(array.shape, shape, strict=True)
    ):
        raise UserError(f"{name} must have shape [{', '.join(map(str, shape))}], not {list(array.shape)}")
    if not np.isfinite(array).all():
        raise UserError(f"{name} holds NaN or infinity")
    array.flags.writeable = False
    return array


def indices(name: str, given: ArrayLike, shape: Shape, limit: int) -> np.ndarray:
    array = numbers(name, given, shape)
    if ((array != array.round()) | (array < 0) | (array >= limit)).any():
        raise UserError(f"{name} must hold whole numbers from 0 to {limit - 1}")
    return array.astype(int)


def counts(name: str, given: ArrayLike, shape: Shape) -> np.ndarray:
    array = _not_negative(name, given, shape)
    _check_columns(name, array, array.sum(0) > 0, "more than 0")
    return array


def distributions(name: str, given: ArrayLike, shape: Shape) -> np.ndarray:
    array = _not_negative(name, given, shape)
    _check_columns(name, array, abs(array.sum(0) - 1) <= 1e-6, "1")
    return array


def transitions(name: str, given: ArrayLike) -> np.ndarray:
    states, _, moves = numbers(name, given, ("next states", "states", "moves")).shape
    return distributions(name, given, (states, states, moves))


def positive(name: str, given: float) -> None:
    if not 0 < given < np.inf:
        raise UserError(f"{name} must be positive and finite, not {given}")


def _not_negative(name: str, given: ArrayLike, shape: Shape) -> np.ndarray:
    array = numbers(name, given, shape)
    if (array < 0).any():
        raise UserError(f"{name} holds a negative number")
    return array


def _check_columns(name: str, array: np.ndarray, good: np.ndarray, wanted: str) -> None:
    if not good.all():
        column = np.unravel_index(np.argmin(good), good.shape)
        label = f"column {name}[:, {', '.join(map(str, column))}]" if column else name
        raise UserError(f"{label} sums to {array.sum(0)[column]:.7g}; it must sum to {wanted}")
