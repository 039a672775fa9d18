"""What a solution is worth: one number, several levels, or an estimate."""

from typing import Self

import numpy as np

Levels = tuple[float, ...]
"""Values in order of importance: a later level only breaks ties among the earlier ones."""

Objective = float | Levels
"""One number, or several levels. Whole numbers stay exact at any size."""


class Estimate(float):
    """An objective that was measured on random samples, with its confidence interval.

    A problem whose `check` returns one is never called optimal. Its bound is understood to hold
    with the same confidence.
    """

    low: float
    high: float
    confidence: float

    def __new__(cls, value: float, low: float, high: float, confidence: float = 0.95) -> Self:
        estimate = super().__new__(cls, value)
        estimate.low, estimate.high, estimate.confidence = float(low), float(high), confidence
        return estimate

    def __getnewargs__(self) -> Levels:  # type: ignore[override]
        return float(self), self.low, self.high, self.confidence


def levels_of(objective: Objective) -> Levels:
    """Returns the objective as a tuple of Python's own numbers."""
    levels = objective if isinstance(objective, tuple) else (objective,)
    return tuple([x.item() if isinstance(x, np.generic | np.ndarray) else x for x in levels])
