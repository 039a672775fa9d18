"""The part of a sample that decides it: promising nodes, and the sets that they tell apart."""

from collections.abc import Callable

import numpy as np

from heurion.plugins.coverage._knapsack import Knapsack
from heurion.plugins.coverage._matrix_swaps import MatrixSwaps
from heurion.plugins.coverage._sets import gains, merge
from heurion.plugins.coverage.cover import Cover, Duals
from heurion.plugins.coverage.relaxation import relax
from heurion.plugins.coverage.samples import Sample
from heurion.problems.kddsp.graph import Nodes, no_nodes
from heurion.problems.kddsp.network import Limits, Network

COLUMNS_PER_PICK, LEAST_COLUMNS = 2, 128


class SampleCore:
    """Holds a sample's cover, and the best solution of it."""

    def __init__(
        self, network: Network, sample: Sample, start: Nodes, expired: Callable[[], bool]
    ) -> None:
        """Takes as columns the start's nodes, those that add most to it, and the dearest."""
        self._network, self._sample, self.expired = network, sample, expired
        picked = np.zeros(len(network.graph), np.uint8)
        picked[start], picked[network.forced] = 1, 2
        missed, once = gains(sample, picked)
        is_column, count = picked == 1, max(LEAST_COLUMNS, COLUMNS_PER_PICK * len(start))
        for worth in missed, missed + once / 2:
            ratios = worth / network.limits.sizes * network.free
            is_column[np.argpartition(-ratios, min(count, len(ratios) - 1))[:count]] = True
        columns = np.flatnonzero(is_column & network.free).astype(np.int32)

        names = np.full(len(picked), -1, np.int32)
        names[columns], names[network.forced] = np.arange(len(columns)), -2
        self._groups, firsts, weights = merge(sample, names)
        rows = sample.sets.select(firsts, names)
        limits = network.limits
        self._cover = cover = Cover(
            columns=rows.transposed(len(columns)),
            weights=weights[:-2],
            limits=Limits(min(limits.k, len(columns)), limits.budget, limits.costs[columns]),
            unit=1.0,
            nodes=columns,
            taken=network.forced,
            secured=int(weights[-2]),
            origin_rows=no_nodes(),
        )
        hits = rows.sums(picked[columns].astype(float))
        self._multipliers = cover.weights * np.maximum(0, 1 - hits / 2)
        self.solution, self.rating = start, cover.secured + int(cover.weights @ (hits > 0))

    def consider(self, rating: int, solution: Nodes, finder: str) -> None:
        """Keeps a solution that meets this weight of sets, if that is the most so far."""
        if rating > self.rating:
            self.rating, self.solution = rating, solution

    def improve(self, rng: np.random.Generator) -> None:
        """Builds the greedy solution, and swaps."""
        cover = self._cover
        knapsack, worth = Knapsack(cover.limits), cover.columns.sums(self._multipliers)
        knapsack.best(worth)
        duals = Duals.of(worth, cover.limits, knapsack.rate)
        swaps = MatrixSwaps(cover, duals, int(rng.integers(2**63)))
        rating, columns = swaps.solve(np.ones(len(cover.nodes)), cover.size // 2, 0)
        self.consider(rating, cover.solution(columns), "greedy")

    def bound(self, rng: np.random.Generator) -> float:
        """Returns the most weight that any solution meets, with nodes outside the core too."""
        cover, multipliers = self._cover, self._multipliers
        if cover.limits.k:  # where there is no choice, all columns are picked and none is paid
            relaxed = relax(cover, multipliers, None, self, rng)
            multipliers = np.asarray(relaxed.multipliers) if relaxed else np.zeros(len(multipliers))
        paid = np.append(multipliers / cover.weights, [0, 1])[self._groups]
        paid *= self._sample.weights
        worth = self._sample.sets.spread(paid, len(self._network.graph))
        unpaid = cover.secured + (cover.weights - multipliers).sum()
        return float(unpaid + Knapsack(self._network.limits).best(worth))
