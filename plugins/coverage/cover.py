"""Maximum coverage as a matrix: a column for each node to pick, a row for each node to reach."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage._reductions import twins, undominated
from heurion.problems.kddsp.graph import Adjacency, Nodes, Weights, no_nodes
from heurion.problems.kddsp.network import Limits

Indices = NDArray[np.int32]


@attrs.frozen
class Duals:
    """What a tick of money and one of the k picks are worth, by a relaxation."""

    rate: float = 0.0
    level: float = 0.0

    @classmethod
    def of(cls, prices: Weights, limits: Limits, rate: float) -> Self:
        """The level is the k-th highest price less its cost, if more than k are above 0."""
        net = np.sort(prices - rate * limits.costs)
        is_full = len(net) > limits.k > 0 and net[-limits.k - 1] > 0
        return cls(rate, float(net[-limits.k]) if is_full else 0.0)

    def sizes(self, limits: Limits) -> Weights:
        """Returns what each column takes up of the limits, in proportion."""
        if not self.rate:
            return np.ones(len(limits.costs))
        return limits.costs + self.level / self.rate + 1e-9


@attrs.frozen(eq=False)
class Cover:
    """Pick columns within the limits, for the most weight of rows that lie in any of them."""

    columns: Adjacency
    weights: Weights
    """Whole numbers above 0."""
    limits: Limits
    unit: float
    """The weight of a typical node, which is the scale of a small gain."""
    nodes: Nodes
    """The node behind each column, in ascending order."""
    taken: Nodes
    """Nodes that are picked already."""
    secured: int
    """The weight that counts whatever else is picked."""
    origin_rows: Indices
    """For each row of the cover that this one stems from, its row here, or -1."""

    @cached_property
    def rows(self) -> Adjacency:
        """The columns that each row lies in."""
        return self.columns.transposed(len(self.weights))

    @cached_property
    def column_weights(self) -> Weights:
        """The weight of each column's rows."""
        return self.columns.sums(self.weights)

    @property
    def size(self) -> int:
        """The work of one pass over the matrix."""
        return len(self.columns.targets) + len(self.columns) + len(self.weights)

    def as_origin(self) -> Self:
        """Returns this cover as the one that narrower ones stem from."""
        return attrs.evolve(self, origin_rows=np.arange(len(self.weights), dtype=np.int32))

    def solution(self, columns: NDArray[np.integer]) -> Nodes:
        """Returns the nodes that are picked already, and those of these columns."""
        return np.concatenate([self.taken, self.nodes[columns]])

    def from_origin(self, multipliers: Weights) -> Weights:
        """Converts the origin's multipliers to the rows here."""
        sums = np.bincount(self.origin_rows + 1, multipliers, len(self.weights) + 1)
        return sums[1:].astype(np.float64)

    def to_origin(self, multipliers: Weights, weights: Weights) -> Weights:
        """Converts multipliers to the origin's rows, of these weights. A lost row gets 0."""
        return np.asarray(np.append(multipliers / self.weights, 0)[self.origin_rows] * weights)

    def levelled(self, multipliers: Weights, duals: Duals) -> Weights:
        """Returns multipliers under which no column's price exceeds what it takes of the limits.

        Their bound is no worse, and it also holds with the columns that were dropped as dominated.
        """
        multipliers, most = multipliers.copy(), duals.rate * self.limits.costs + duals.level
        for column in np.flatnonzero(self.columns.sums(multipliers) > most).tolist():
            rows = self.columns[column]
            if (price := multipliers[rows].sum()) > most[column]:
                multipliers[rows] *= most[column] / price
        return multipliers

    def narrowed(self, keep: NDArray[np.bool_], take: Indices | None = None) -> Self:
        """Picks the columns `take`, which must fit, and reduces what is left of `keep`."""
        take = no_nodes() if take is None else take
        names = np.arange(len(self.weights), dtype=np.int32)
        settled = np.zeros(len(names), bool)
        settled[self.columns.select(take, names).targets] = True
        keep = keep & (self.limits.costs <= self.limits.budget - self.limits.costs[take].sum())
        keep &= len(take) < self.limits.k
        cover = attrs.evolve(
            self._merged(np.flatnonzero(keep).astype(np.int32), settled),
            limits=self.limits.after(take, keep),
            taken=self.solution(take),
            secured=self.secured + int(self.weights[settled].sum()),
        )
        # Each reduction can open the way for the other, but ever less.
        while True:
            before, kept = len(cover.nodes), undominated(cover)
            if len(kept) < before:
                cover = cover._merged(kept, np.zeros(len(cover.weights), bool))
            if len(kept) >= 0.9 * before:
                return cover

    def _merged(self, columns: Indices, settled: NDArray[np.bool_]) -> Self:
        """Only these columns. Rows that none of them tells apart become one."""
        first, count = twins(self, columns), len(self.weights)
        # The first of a class may be settled while others are not, so those choose one anew.
        members = np.flatnonzero((first >= 0) & ~settled)
        chosen = np.full(count, -1)
        chosen[first[members]] = members
        leaders = chosen[chosen >= 0]
        names, rows = np.full((2, count + 1), -1, np.int32)
        names[leaders] = np.arange(len(leaders))
        rows[members] = names[chosen[first[members]]]
        return attrs.evolve(
            self,
            columns=self.columns.select(columns, names),
            weights=np.bincount(rows[members], self.weights[members]).astype(float),
            limits=self.limits.after(no_nodes(), columns),
            nodes=self.nodes[columns],
            origin_rows=rows[self.origin_rows],
        )
