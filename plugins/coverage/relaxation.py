"""Bounds a `Cover`, and rounds its fractional solution on the way."""

import math
from typing import Protocol

import numpy as np

from heurion.plugins.coverage._lagrangian import Lagrangian
from heurion.plugins.coverage._matrix_swaps import MatrixSwaps
from heurion.plugins.coverage.cover import Cover, Duals
from heurion.problems.kddsp.graph import Nodes, Weights

STEPS = 40
ROOT_PACE, BRANCH_PACE = 0.01, 0.15
"""The descent ends when `STEPS` steps close less than this share of the gap, twice running."""
HEAT = 0.1
MOST_EFFORT = 20_000_000
LARGE_COVER = 500_000


def with_margin(bound: float) -> float:
    """Adds more than the error of floating point to a bound."""
    return bound * (1 + 1e-13) + 1e-4


def whole(bound: float) -> int:
    """Rounds a bound down, since values are whole numbers of ticks."""
    return math.floor(with_margin(bound))


class Best(Protocol):
    """Holds the best solution of a cover."""

    @property
    def rating(self) -> int:
        """The highest value that the cover has given to any solution."""

    def consider(self, rating: int, solution: Nodes, finder: str) -> None:
        """Takes a solution to which the cover gives this value."""

    def expired(self) -> bool:
        """Tells whether the time is up."""


def relax(
    cover: Cover, multipliers: Weights, usage: Weights | None, best: Best, rng: np.random.Generator
) -> Lagrangian | None:
    """Returns the relaxation, or None if the cover leaves no choice.

    `usage` is the fractional solution of a parent. With None, the descent is more patient.
    """
    if cover.limits.allow(columns := np.arange(len(cover.nodes))):
        total = cover.secured + int(cover.weights.sum())
        best.consider(total, cover.solution(columns), "relaxation")
        return None
    relaxed = Lagrangian(cover, multipliers, usage)

    def round_off(effort: int) -> None:
        swaps = MatrixSwaps(cover, duals_of(relaxed, cover), int(rng.integers(2**63)))
        preferences = np.asarray(relaxed.usage) + 0.05
        rating, columns = swaps.solve(preferences, min(effort, MOST_EFFORT), HEAT)
        best.consider(rating, cover.solution(columns), "relaxation")

    steps = 10 if cover.size < LARGE_COVER else 2  # between two looks at the clock
    pace, stalls, rounded_at = ROOT_PACE if usage is None else BRANCH_PACE, 0, 0
    while whole(relaxed.bound) > best.rating and not best.expired() and stalls < 2:
        before = relaxed.bound
        for _ in range(STEPS // steps):
            if best.expired():
                return relaxed
            relaxed.descend(best.rating, steps)
        least = max(pace * (before - best.rating - 1), 1e-3 * cover.unit)
        stalls = stalls + 1 if before - relaxed.bound < least else 0
        if usage is None and relaxed.work > 2 * rounded_at:
            round_off((relaxed.work - rounded_at) // 8)
            rounded_at = relaxed.work
    if whole(relaxed.bound) > best.rating and not best.expired():
        round_off(relaxed.work // (2 if relaxed.rate else 8))
    return relaxed


def duals_of(relaxed: Lagrangian, cover: Cover) -> Duals:
    """Returns what money and a pick are worth at the relaxation's bound."""
    return Duals.of(np.asarray(relaxed.prices), cover.limits, relaxed.rate)
