"""How the belief is compiled. Its kernels allocate nothing, and work on one record for each arena."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

from episodic_aif.arena.engine.compiling import cached
from episodic_aif.arena.engine.records import Record
from episodic_aif.arena.engine.vectors import OPTIONS, Function

__all__ = ["Record", "compiled", "inlined", "kernel", "norm", "real", "record", "unsigned", "whole"]

_OPTIONS = OPTIONS | {"fastmath": {"contract", "arcp", "nsz"}}  # infinities keep their meaning


def kernel_of(folder: Path) -> Callable[[Function], Function]:
    """For what Python calls, from any thread. It is cached until the belief, or that folder, changes."""
    return cached(watching=(Path(__file__).parent, folder), nogil=True, **_OPTIONS)


kernel = kernel_of(Path(__file__).parent)
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """For what only other compiled functions call."""
    return cast(Function, numba.njit(**_INNER)(function))


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


# Numba would compile a function once more for each constant that it is called with, unless that is cast.
real = cast(Callable[[Any], float], np.float64)
whole = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)  # such an index is spared the test for a negative one


@inlined
def norm(x: float, z: float) -> float:
    """`math.hypot` guards against overflow, and is several times slower."""
    return math.sqrt(x * x + z * z)


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)
