"""The part of a large instance that decides it, as a matrix of bounded size.

Rows are left out for nodes that good solutions reach many times over. They count as reached, which
can only overrate a solution, so bounds hold. Columns are left out for nodes of low price, and
`Selection.price` bounds what those could add. Both choices are revised when they prove wrong.
"""

import numpy as np

from heurion.plugins.coverage.cover import Cover, Duals
from heurion.plugins.coverage.evaluator import ReachEvaluator, batches
from heurion.problems.kddsp.graph import Adjacency, Nodes, Weights, no_nodes

SAFELY_REACHED = 4
"""A node that a good solution reaches this often gets no row."""
FEW_ENTRIES = 200_000
"""A matrix of this size is taken whole."""
FIRST_ENTRIES, MOST_ENTRIES = 4_000_000, 16_000_000
FIRST_COLUMNS, COLUMNS_PER_PICK = 8192, 8


class Selection:
    """What has been learnt about which rows and columns matter."""

    def __init__(self, evaluator: ReachEvaluator, solution: Nodes) -> None:
        self._evaluator, self._network = evaluator, evaluator.network
        self._open = self._network.weights > 0
        self._open[evaluator.forward.union(self._network.forced)] = False
        self._entries = FIRST_ENTRIES
        self._columns = max(FIRST_COLUMNS, COLUMNS_PER_PICK * len(solution))
        self._leaders = 4 * max(len(solution), 1)
        self._sizes = self._network.limits.sizes
        counts = evaluator.multiplicity(solution)
        is_small = evaluator.walk_bounds(self._open.astype(float)).sum() <= FEW_ENTRIES
        self._rows = self._open & (is_small | (counts < SAFELY_REACHED))
        self.multipliers = self._rows * self._network.weights
        self.multipliers *= np.select([counts == 0, counts == 1], [1, 0.5])
        """For each node. These first ones are a guess."""
        self._prices: Weights | None = None
        self._outside = no_nodes()
        """The free nodes that the last core left out for want of room."""

    def add_rows(self, solution: Nodes) -> None:
        """Heeds the nodes that this solution barely reaches, or misses."""
        self._rows |= self._open & (self._evaluator.multiplicity(solution) < SAFELY_REACHED)

    def widen(self) -> None:
        """Makes room for a larger core."""
        self._entries = min(2 * self._entries, MOST_ENTRIES)
        self._columns = min(2 * self._columns, len(self._open))

    def core(self, solution: Nodes) -> Cover | None:
        """Returns a core that has the solution's columns, or None if the time runs out.

        Its origin has a row for each node of the graph.
        """
        evaluator, network = self._evaluator, self._network
        free = np.flatnonzero(evaluator.free)
        if self._prices is None:
            self._prices = evaluator.heaviest(self.multipliers, self._leaders, self._sizes)
        prices = self._prices / self._sizes
        prices[solution] = np.inf
        order = free[np.argsort(-prices[free], kind="stable")].astype(np.int32)

        rows = int(self._rows.sum())
        names = np.where(self._rows, self._rows.cumsum() - 1, -1).astype(np.int32)
        sizes, entries, room = [np.zeros(1, np.int32)], [], self._entries
        for nodes in batches(order[: self._columns]):
            if evaluator.expired():
                return None
            counts, found = evaluator.forward.sweep(nodes).members(names)
            sizes.append(counts)
            entries.append(found)
            if (room := room - len(found)) < 0:
                break
        offsets = np.concatenate(sizes).cumsum(dtype=np.int32)
        inside, self._outside = np.split(order, [len(offsets) - 1])
        ascending = np.argsort(inside).astype(np.int32)
        every_row = np.arange(rows, dtype=np.int32)
        cover = Cover(
            columns=Adjacency(offsets, np.concatenate(entries)).select(ascending, every_row),
            weights=network.weights[self._rows],
            limits=network.limits.after(no_nodes(), inside[ascending]),
            unit=network.typical_weight,
            nodes=inside[ascending],
            taken=network.forced,
            secured=int(network.weights[~self._rows].sum()),
            origin_rows=names,
        )
        del entries
        return cover.narrowed(np.ones(len(inside), bool))

    def price(self, cover: Cover, multipliers: Weights, duals: Duals) -> float:
        """Extends the core's multipliers to the graph, to bound solutions with an outside node."""
        weights, limits = self._network.weights, self._network.limits
        self.multipliers = cover.to_origin(cover.levelled(multipliers, duals), weights)
        unreachable = self._rows & (cover.origin_rows < 0)
        self.multipliers[unreachable] = weights[unreachable]
        if not len(self._outside):
            return 0
        self._sizes = duals.sizes(limits)
        self._prices = self._evaluator.heaviest(self.multipliers, self._leaders, self._sizes)
        net = (self._prices - duals.rate * limits.costs)[self._outside] - duals.level
        dearest = np.sort(net)[::-1][: limits.k]
        paid = duals.rate * limits.budget + duals.level * limits.k
        paid += dearest[0] + np.maximum(dearest[1:], 0).sum()
        return float(weights.sum() - self.multipliers.sum() + paid)
