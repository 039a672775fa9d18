"""Branch and bound on a `Cover`, a little at a time."""

from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage._lagrangian import Lagrangian
from heurion.plugins.coverage.cover import Cover, Duals, Indices
from heurion.plugins.coverage.incumbent import Incumbent
from heurion.plugins.coverage.relaxation import duals_of, relax, whole, with_margin
from heurion.problems.kddsp.graph import Weights

OVERHEAD = 300_000
"""What a branch costs in Python, in the kernels' unit of work."""
MOST_OPEN_ENTRIES = 50_000_000
"""With more than this in the open branches, the search goes depth first, to save memory."""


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
        self.duals = Duals()
        self._open: list[Branch] = []
        if relaxed := self._relax(self.root, multipliers, None):
            self.multipliers, self.duals = np.asarray(relaxed.multipliers), duals_of(relaxed, cover)
            if not self._is_beaten(relaxed.bound):
                self._restart_from_fixed(relaxed)

    @property
    def bound(self) -> int:
        """No solution of the cover is worth more. It counts those that it has overrated."""
        highest = max((branch.bound for branch in self._open), default=0)
        return max(self._incumbent.rating, whole(highest))

    @property
    def is_complete(self) -> bool:
        """Whether no branch can hold a better solution."""
        return self.bound <= self._incumbent.rating

    def advance(self, enough: Callable[[], bool]) -> None:
        """Explores branches until `enough` says so. Each dive starts from the highest bound."""
        while self._open and not enough():
            children = self._split(self._open[-1])
            self._open = self._open[:-1] + children
            if not children and len(self._open) * self.root.size < MOST_OPEN_ENTRIES:
                # Another thread may ask for the bound, and a list looks empty during `sort`.
                self._open = sorted(self._open, key=lambda branch: branch.bound)

    def _is_beaten(self, bound: float) -> bool:
        return whole(bound) <= self._incumbent.rating

    def _restart_from_fixed(self, relaxed: Lagrangian) -> None:
        keep, take = self._fixing(self.root, relaxed)
        if not self.root.limits.allow(take):
            return
        narrower = self.root.narrowed(keep, take)
        multipliers = narrower.from_origin(np.asarray(relaxed.multipliers))
        usage = np.asarray(relaxed.usage)[np.searchsorted(self.root.nodes, narrower.nodes)]
        self.root, everything = narrower.as_origin(), np.ones(len(narrower.nodes), bool)
        self._open = self._split(Branch(relaxed.bound, everything, ~everything, multipliers, usage))

    def _split(self, branch: Branch) -> list[Branch]:
        """Returns what takes the branch's place. The last is explored first."""
        root, required = self.root, np.flatnonzero(branch.take).astype(np.int32)
        if self._is_beaten(branch.bound) or not root.limits.allow(required):
            return []
        cover = root.narrowed(branch.keep, required)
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
        if kept.sum() < 0.7 * len(kept) or len(taken) >= cover.limits.k:
            return [fixed]  # so much less is left that reductions may settle it

        # A heavy column that is half picked moves the bound most, either way.
        doubt = np.minimum(usage, 1 - usage)[in_root] * cover.column_weights
        column = in_root[np.where(kept, doubt, -1).argmax()]
        keep[column] = False
        with_it = attrs.evolve(fixed, take=take | (np.arange(len(take)) == column))
        return [fixed, with_it]

    def _relax(self, cover: Cover, start: Weights, usage: Weights | None) -> Lagrangian | None:
        if relaxed := relax(cover, start, usage, self._incumbent, self._rng):
            self.work += relaxed.work * 3 // 2
        return relaxed

    def _fixing(self, cover: Cover, relaxed: Lagrangian) -> tuple[NDArray[np.bool_], Indices]:
        """Returns the columns that a better solution is free to have, and those it must have."""
        net = np.asarray(relaxed.prices) - relaxed.rate * cover.limits.costs
        slack = max(0, with_margin(relaxed.bound) - (self._incumbent.rating + 1))
        first_out, last_in = np.sort(np.append(np.maximum(net, 0), 0))[-cover.limits.k - 1 :][:2]
        needed = net - first_out > slack
        return (last_in - net <= slack) & ~needed, np.flatnonzero(needed).astype(np.int32)
