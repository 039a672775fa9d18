"""Branch and bound on a `Cover`, a little at a time."""

import math
from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage._lagrangian import Lagrangian
from heurion.plugins.coverage._swaps import Swaps
from heurion.plugins.coverage.cover import Cover
from heurion.plugins.coverage.evaluator import Weights
from heurion.plugins.coverage.incumbent import Incumbent

ROUNDING = 1e-4
"""More than the error of floating point in a bound."""
STEPS = 40
ROOT_PACE, BRANCH_PACE = 0.01, 0.15
"""Descent ends when `STEPS` steps close less than this share of the gap, twice running."""
OVERHEAD = 300_000
"""What a branch costs in Python, in the kernels' unit of work."""
HEAT = 0.1


def whole(bound: float) -> int:
    return math.floor(bound + ROUNDING)


@attrs.frozen(eq=False)
class Branch:
    """The solutions that have all columns `take` of the root, and otherwise only `keep`."""

    bound: float
    keep: NDArray[np.bool_]
    take: NDArray[np.bool_]
    multipliers: Weights
    usage: Weights


class Proof:
    """Looks for a better solution than the incumbent, until none can be left."""

    def __init__(
        self, cover: Cover, multipliers: Weights, incumbent: Incumbent, rng: np.random.Generator
    ) -> None:
        """Bounds the root at once. `root` is then what is left of the cover after fixing."""
        self._incumbent, self._rng = incumbent, rng
        self.work = self.branches = 0
        self.root, self.multipliers = cover.as_origin(), multipliers
        """The multipliers are those for the whole cover."""
        self._open: list[Branch] = []
        if relaxed := self._relax(self.root, multipliers, None):
            self.multipliers = np.asarray(relaxed.multipliers)
            if not self._is_beaten(relaxed.bound):
                self._restart_from_fixed(relaxed)

    @property
    def bound(self) -> int:
        """No solution of the cover is worth more. It counts those that it has overrated."""
        bounds = [whole(branch.bound) for branch in self._open]
        return max([self._incumbent.rating, *bounds])

    @property
    def is_complete(self) -> bool:
        return self.bound <= self._incumbent.rating

    def advance(self, enough: Callable[[], bool]) -> None:
        while self._open and not enough():
            self._open = self._open[:-1] + self._split(self._open[-1])

    def _is_beaten(self, bound: float) -> bool:
        return whole(bound) <= self._incumbent.rating

    def _restart_from_fixed(self, relaxed: Lagrangian) -> None:
        narrower = self.root.narrowed(*self._fixing(self.root, relaxed))
        multipliers = narrower.from_origin(np.asarray(relaxed.multipliers))
        usage = np.asarray(relaxed.usage)[np.searchsorted(self.root.nodes, narrower.nodes)]
        self.root, everything = narrower.as_origin(), np.ones(len(narrower.nodes), bool)
        self._open = self._split(Branch(relaxed.bound, everything, ~everything, multipliers, usage))

    def _split(self, branch: Branch) -> list[Branch]:
        """What takes the branch's place. The last is explored first."""
        if self._is_beaten(branch.bound):
            return []
        root = self.root
        cover = root.narrowed(branch.keep, np.flatnonzero(branch.take).astype(np.int32))
        self.branches += 1
        self.work += OVERHEAD + root.size + 10 * cover.size
        in_root = np.searchsorted(root.nodes, cover.nodes)
        relaxed = self._relax(cover, cover.from_origin(branch.multipliers), branch.usage[in_root])
        if not relaxed or self._is_beaten(relaxed.bound):
            return []

        kept, taken = self._fixing(cover, relaxed)
        usage = np.zeros(len(root.nodes))
        usage[in_root] = relaxed.usage
        keep, take = np.zeros_like(branch.keep), branch.take.copy()
        keep[in_root[kept]] = take[in_root[taken]] = True
        multipliers = cover.to_origin(np.asarray(relaxed.multipliers), root.weights)
        fixed = Branch(min(branch.bound, relaxed.bound), keep, take, multipliers, usage)
        if kept.sum() < 0.7 * len(kept) or len(taken) == cover.k:
            return [fixed]  # so much less is left that reductions may settle it

        # A heavy column that is half picked moves the bound most, either way.
        doubt = np.minimum(usage, 1 - usage)[in_root] * cover.column_weights
        column = in_root[np.where(kept, doubt, -1).argmax()]
        keep[column] = False
        with_it = attrs.evolve(fixed, take=take | (np.arange(len(take)) == column))
        return [fixed, with_it]

    def _relax(
        self, cover: Cover, multipliers: Weights, usage: Weights | None
    ) -> Lagrangian | None:
        """Bounds the cover and rounds its fractional solution. None if it leaves no choice."""
        incumbent = self._incumbent
        if cover.k == 0 or len(cover.nodes) <= cover.k:
            self._round(cover, np.ones(len(cover.nodes)), 0)
            return None
        relaxed = Lagrangian(cover, multipliers, usage)
        pace = ROOT_PACE if usage is None else BRANCH_PACE
        stalls, rounded_at = 0, 0
        while not self._is_beaten(relaxed.bound) and not incumbent.expired() and stalls < 2:
            before = relaxed.bound
            for _ in range(STEPS // 10):
                if not incumbent.expired():
                    relaxed.descend(incumbent.rating, 10)
            stalled = before - relaxed.bound < pace * (before - incumbent.rating - 1)
            stalls = stalls + 1 if stalled or before - relaxed.bound < 1e-3 else 0
            if usage is None and relaxed.work > 2 * rounded_at:
                self._round(cover, np.asarray(relaxed.usage), (relaxed.work - rounded_at) // 8)
                rounded_at = relaxed.work
        if not self._is_beaten(relaxed.bound):
            self._round(cover, np.asarray(relaxed.usage), relaxed.work // 8)
        self.work += relaxed.work * 3 // 2
        return relaxed

    def _round(self, cover: Cover, usage: Weights, effort: int) -> None:
        swaps = Swaps(cover, int(self._rng.integers(2**63)))
        rating, columns = swaps.solve(usage + 0.05, min(effort, 20_000_000), HEAT)
        self._incumbent.consider(rating, cover.solution(columns), "relaxation")

    def _fixing(
        self, cover: Cover, relaxed: Lagrangian
    ) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
        """The columns that a better solution may have, and apart from them those that it must."""
        prices = np.asarray(relaxed.prices)
        slack = max(0, relaxed.bound + ROUNDING - (self._incumbent.rating + 1))
        first_out, last_in = np.sort(prices)[-cover.k - 1 :][:2]
        needed = prices - first_out > slack
        return (last_in - prices <= slack) & ~needed, np.flatnonzero(needed).astype(np.int32)
