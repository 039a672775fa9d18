"""Maximum coverage as a matrix: a column for each node to pick, a row for each node to reach."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage._reductions import select, twins, undominated
from heurion.plugins.coverage.evaluator import Weights
from heurion.problems.kddsp.graph import Adjacency, Nodes, no_nodes

Indices = NDArray[np.int32]


@attrs.frozen(eq=False)
class Cover:
    """Pick at most `k` columns, for the highest weight of the rows that lie in any of them."""

    columns: Adjacency
    weights: Indices
    k: int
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
        return self.columns.transposed(len(self.weights))

    @cached_property
    def column_weights(self) -> Weights:
        return self.columns.fold(np.add, self.weights).astype(np.float64)

    @property
    def size(self) -> int:
        return len(self.columns.targets) + len(self.columns) + len(self.weights)

    def as_origin(self) -> Self:
        return attrs.evolve(self, origin_rows=np.arange(len(self.weights), dtype=np.int32))

    def solution(self, columns: Indices) -> Nodes:
        return np.concatenate([self.taken, self.nodes[columns]])

    def from_origin(self, multipliers: Weights) -> Weights:
        """The origin's multipliers, for the rows here."""
        sums = np.bincount(self.origin_rows + 1, multipliers, len(self.weights) + 1)
        return sums[1:].astype(np.float64)

    def to_origin(self, multipliers: Weights, weights: Indices) -> Weights:
        """Multipliers for the origin's rows, which have `weights`. A row that is gone gets 0."""
        return np.asarray(np.append(multipliers / self.weights, 0)[self.origin_rows] * weights)

    def narrowed(self, keep: NDArray[np.bool_], take: Indices | None = None) -> Self:
        """With the columns `take` picked and only `keep` left, and then reduced."""
        take = no_nodes() if take is None else take
        names = np.arange(len(self.weights), dtype=np.int32)
        settled = np.zeros(len(names), bool)
        settled[select(self.columns.offsets, self.columns.targets, take, names)[1]] = True
        cover = attrs.evolve(
            self._merged(np.flatnonzero(keep).astype(np.int32), settled),
            k=self.k - len(take),
            taken=self.solution(take),
            secured=self.secured + int(self.weights[settled].sum()),
        )
        # Each reduction can open the way for the other, but ever less.
        while True:
            before = len(cover.nodes)
            kept = undominated(cover.columns.offsets, cover.columns.targets, len(cover.weights))
            if len(kept) < before:
                cover = cover._merged(kept, np.zeros(len(cover.weights), bool))
            if len(kept) >= 0.9 * before:
                return cover

    def _merged(self, columns: Indices, settled: NDArray[np.bool_]) -> Self:
        """Only these columns. Rows that none of them tells apart become one."""
        offsets, entries, count = self.columns.offsets, self.columns.targets, len(self.weights)
        first = twins(offsets, entries, columns, count)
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
            columns=Adjacency(*select(offsets, entries, columns, names)),
            weights=np.bincount(rows[members], self.weights[members]).astype(np.int32),
            nodes=self.nodes[columns],
            origin_rows=rows[self.origin_rows],
        )
