"""Paired tests on differences that the caller has made independent of each other."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
import scipy  # which imports `special` on first use
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.05
MAX_EXACT = 100


@attrs.frozen
class Paired:
    """The mean of paired differences, its interval and two p-values. Negative ones are wins.

    If all differences are equal, there is no interval and no test.
    """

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
        """Tests whether the differences have a mean of zero."""
        values = np.round(np.asarray(differences, float), 10)  # so that rounding breaks no tie
        size, mean = len(values), float(values.mean())
        wins, losses = int((values < 0).sum()), int((values > 0).sum())
        counts = wins, size - wins - losses, losses
        if np.ptp(values) == 0:
            return cls(*counts, mean)
        t_test = 2 * float(scipy.special.stdtr(size - 1, -abs(mean) / _standard_error(values)))
        half = margin(values)
        return cls(*counts, mean, mean - half, mean + half, t_test, signed_rank(values))

    @property
    def size(self) -> int:
        """The number of differences."""
        return self.wins + self.ties + self.losses


def margin(sample: ArrayLike, quantile: float = 1 - LEVEL / 2) -> float:
    """Returns how far the true mean may lie from the sample's, by a quantile of Student's t."""
    return _standard_error(sample) * float(scipy.special.stdtrit(np.size(sample) - 1, quantile))


def _standard_error(sample: ArrayLike) -> float:
    return float(np.asarray(sample, float).std(ddof=1) / np.size(sample) ** 0.5)


def signed_rank(differences: NDArray[np.float64]) -> float:
    """Returns Wilcoxon's two-sided p, with zeros dropped and tied ranks averaged.

    Solvers tie often, and with ties SciPy's test either enumerates signs or approximates.
    """
    values = differences[differences != 0]
    _, group, counts = np.unique(np.abs(values), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(counts) - counts + 1)[group]  # doubled, to be whole
    total = int(ranks.sum())
    smaller = min(int(ranks[values < 0].sum()), int(ranks[values > 0].sum()))
    if len(values) > MAX_EXACT:
        return 2 * float(scipy.special.ndtr((2 * smaller - total) / np.linalg.norm(ranks)))
    chance = np.zeros(total + 1)
    chance[0] = 1
    for rank in ranks:
        chance = (chance + np.roll(chance, rank)) / 2
    return min(1.0, 2 * float(chance[: smaller + 1].sum()))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Applies Holm's step-down correction to the p-values that are not None."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted, floor = list(p_values), 0.0
    for position, (p, index) in enumerate(made):
        adjusted[index] = floor = max(floor, min(1.0, p * (len(made) - position)))
    return adjusted
