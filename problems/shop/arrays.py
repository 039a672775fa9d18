"""The types of array that shops and their kernels share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.int32]
Times = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NONE = -1
"""Stands for no machine, no worker or no pinned start."""
MAX_HORIZON = 10**15
"""Readers refuse a shop whose times could add up to more, so no sum overflows or loses a digit."""
NEVER = 4 * MAX_HORIZON
"""A time after any schedule: the due date of a job without one, and when a calendar that has
closed for good is taken to open again."""


def indices(values: ArrayLike) -> Indices:
    """Returns the values as the kernels take indices."""
    return np.ascontiguousarray(values, dtype=np.int32)


def times(values: ArrayLike) -> Times:
    """Returns the values as the kernels take ticks."""
    return np.ascontiguousarray(values, dtype=np.int64)


def offsets(counts: ArrayLike) -> Indices:
    """Returns where each of several runs with these lengths begins, and where the last one ends."""
    return indices(np.append(0, np.cumsum(counts)))


def runs(first: Indices, chosen: Indices) -> Indices:
    """Returns the indices from `first[i]` up to `first[i + 1]`, for each chosen `i` in turn."""
    counts = first[chosen + 1] - first[chosen]
    begins = offsets(counts)
    return indices(np.repeat(first[chosen] - begins[:-1], counts) + np.arange(begins[-1]))
