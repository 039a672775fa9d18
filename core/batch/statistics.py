"""Paired tests on differences that the caller has made independent of each other."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtr, stdtrit

LEVEL = 0.05
MAX_EXACT = 100


@attrs.frozen
class Paired:
    """Negative differences are wins. Without any spread there is no interval and no test."""

    wins: int
    ties: int
    losses: int
    mean: float
    low: float | None = None
    high: float | None = None
    t_test: float | None = None
    wilcoxon: float | None = None

    @classmethod
    def of(cls, differences: ArrayLike) -> Self:
        values = np.round(np.asarray(differences, float), 10)  # so that rounding breaks no tie
        size, mean = len(values), float(values.mean())
        wins, losses = int((values < 0).sum()), int((values > 0).sum())
        counts = wins, size - wins - losses, losses
        if np.ptp(values) == 0:
            return cls(*counts, mean)
        error = float(values.std(ddof=1)) / size**0.5
        margin = error * float(stdtrit(size - 1, 1 - LEVEL / 2))
        t_test = 2 * float(stdtr(size - 1, -abs(mean) / error))
        return cls(*counts, mean, mean - margin, mean + margin, t_test, signed_rank(values))

    @property
    def size(self) -> int:
        return self.wins + self.ties + self.losses


def signed_rank(differences: NDArray[np.float64]) -> float:
    """Wilcoxon's two-sided p, with zeros dropped and tied ranks averaged.

    Solvers tie often, and with ties SciPy's test either enumerates signs or approximates.
    """
    values = differences[differences != 0]
    _, group, counts = np.unique(np.abs(values), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(counts) - counts + 1)[group]  # doubled, to be whole
    total = int(ranks.sum())
    smaller = min(int(ranks[values < 0].sum()), int(ranks[values > 0].sum()))
    if len(values) > MAX_EXACT:
        return 2 * float(ndtr((2 * smaller - total) / np.linalg.norm(ranks)))
    chance = np.zeros(total + 1)
    chance[0] = 1
    for rank in ranks:
        chance = (chance + np.roll(chance, rank)) / 2
    return min(1.0, 2 * float(chance[: smaller + 1].sum()))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction, over the tests that could be made."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted, floor = list(p_values), 0.0
    for position, (p, index) in enumerate(made):
        adjusted[index] = floor = max(floor, min(1.0, p * (len(made) - position)))
    return adjusted
