"""Samples of reverse-reachable sets, which turn a cascade into weighted coverage."""

import math
import threading
from collections.abc import Callable
from typing import Self

import attrs
import numpy as np

from heurion.contracts import Search
from heurion.plugins.coverage._sampler import Sampler
from heurion.problems.kddsp.graph import Adjacency, Nodes, Weights
from heurion.problems.kddsp.network import Network

MOST_SETS, MOST_STORED_SETS, MOST_ENTRIES = 2**26, 8_000_000, 30_000_000
"""A sample of this size takes about 600 MB to solve."""
WORK_PER_DRAW = 500_000
"""The nodes that a thread finds between two looks at the clock."""
WORK_PER_SET = 3
"""What a set costs beside its nodes."""
THINNINGS = (4, 16, 64, 256, 1024)
Enough = Callable[[int], bool]
"""Tells whether a sample of so much work suffices."""


@attrs.frozen(eq=False)
class ReversedArcs:
    """What a `Sampler` reads of an instance. Its fields are explained there."""

    lists: Adjacency
    hazards: Weights
    kept: Weights
    below: Weights
    hops: int

    @classmethod
    def of(cls, network: Network) -> Self:
        """Lists the arcs of a cascade by their heads."""
        graph = network.graph
        assert graph.probabilities is not None
        numbered = Adjacency(np.arange(graph.arcs + 1, dtype=np.int32), graph.successors.targets)
        by_head = numbered.transposed(len(graph))
        highest = by_head.fold(np.maximum, graph.probabilities)
        chances, most = graph.probabilities[by_head.targets], np.repeat(highest, by_head.degrees)
        kept = np.empty(0) if (chances == most).all() else chances / np.maximum(most, 1e-300)
        hazards = -np.log1p(-np.minimum(highest, 1 - 1e-16))
        return cls(graph.predecessors, hazards, kept, network.weights.cumsum(), network.d)


@attrs.frozen
class Thinning:
    """Of the sets with more than `large` nodes, one in `factor` is kept, and counts that often.

    Where cascades go viral, nearly all the time goes into huge sets that any good solution meets.
    """

    large: int = 2**30
    factor: int = 1


@attrs.frozen(eq=False)
class Sample:
    """Weighted sets of nodes. A solution is worth `scale` times the weight of those it meets."""

    sets: Adjacency
    weights: Nodes
    scale: float
    count: int
    """The number of sets that were drawn."""
    thinning: Thinning
    work: int
    is_full: bool
    """Whether it is as large as memory allows."""

    @classmethod
    def draw(
        cls, search: Search, arcs: ReversedArcs, thinning: Thinning, at_first: int, enough: Enough
    ) -> Self:
        """Draws on all threads, `at_first` sets at a time and then more, until it has `enough`."""
        nodes, total = len(arcs.lists), float(arcs.below[-1])
        sizes: list[Nodes] = []
        entries: list[Nodes] = []
        alone, lock = np.zeros(nodes), threading.Lock()
        tally = np.zeros(4, np.int64)  # sets drawn, sets stored, entries and work

        def is_full() -> bool:
            return bool((tally[:3] >= (MOST_SETS, MOST_STORED_SETS, MOST_ENTRIES)).any())

        def work(rng: np.random.Generator) -> None:
            sampler, count = Sampler(arcs, int(rng.integers(2**63))), at_first
            while not tally[0] or not (is_full() or enough(int(tally[3]))):
                before = sampler.work
                # In a whole number of turns, nodes of equal value are roots equally often.
                count -= count % nodes if count > nodes else 0
                lengths, found = sampler.draw(count, thinning.large, thinning.factor)
                spent = sampler.work - before + WORK_PER_SET * count
                with lock:
                    sizes.append(lengths)
                    entries.append(found)
                    tally[:] += count, len(lengths), len(found), spent
                count = max(1, min(2 * count, count * max(WORK_PER_DRAW, 8 * nodes) // spent))
            with lock:
                alone[:] += np.asarray(sampler.alone)

        search.parallel(work)
        single = np.flatnonzero(alone).astype(np.int32)
        lengths = np.concatenate([[0], np.ones(len(single), np.int32), *sizes], dtype=np.int32)
        weights = np.where(lengths[1:] > thinning.large, np.int32(thinning.factor), np.int32(1))
        weights[: len(single)] = alone[single]
        sets = Adjacency(lengths.cumsum(dtype=np.int32), np.concatenate([single, *entries]))
        count, _, _, spent = tally.tolist()
        return cls(sets, weights, total / count, count, thinning, spent, is_full())

    def best_thinning(self, solution: Nodes, nodes: int) -> Thinning:
        """Returns the thinning with the least work for a given noise in the sets that matter.

        Those are the sets that this good solution meets just once.
        """
        picked = np.bincount(solution, minlength=nodes).astype(float)
        sizes, hits = self.sets.degrees, self.sets.sums(picked)
        sets = np.bincount(sizes, self.weights)
        # One more set of each size stands for those that matter, but were too rare to turn up.
        mattering = np.bincount(sizes, self.weights * (hits == 1)) + sets / max(sets.sum(), 1)
        lengths = np.flatnonzero(sets)
        sets, mattering = sets[lengths], mattering[lengths]

        def cost(thinning: Thinning) -> float:
            beyond = np.maximum(lengths - thinning.large, 0) * (1 - 1 / thinning.factor)
            noise = np.where(lengths > thinning.large, thinning.factor, 1)
            return float(sets @ (lengths - beyond + WORK_PER_SET) * (mattering @ noise))

        options = [Thinning(2**power, factor) for power in range(2, 11) for factor in THINNINGS]
        best = min(options, key=cost)
        return best if cost(best) < 0.7 * cost(Thinning()) else Thinning()  # it loosens the bound

    def confident_bound(self, most_weight: float, confidence: float) -> float:
        """Returns a bound on the expected value, given one on the weight that a solution meets.

        It is the Chernoff bound of OPIM-C (Tang et al. 2018), on the best solution's share.
        """
        spread = -math.log(1 - confidence) * self.thinning.factor / 2
        return self.scale * (math.sqrt(most_weight + spread) + math.sqrt(spread)) ** 2
