"""The weight that each node reaches, found on the graph itself, with no table of who reaches whom.

Such a table has billions of entries on a large graph, while few nodes ever matter.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from heurion.problems.kddsp._reach import LANES
from heurion.problems.kddsp.graph import Nodes, Weights, no_nodes
from heurion.problems.kddsp.network import Network

DEEPEST_WALK = 8
QUICK_WORK = 30_000_000
"""Arcs to follow. It is not worth trying to save any of so few."""


def batches(nodes: NDArray[np.integer]) -> Iterator[Nodes]:
    """Yields as many nodes at a time as one sweep takes."""
    for first in range(0, len(nodes), LANES):
        yield nodes[first : first + LANES].astype(np.int32)


class ReachEvaluator:
    """Finds the weight that nodes reach.

    Long steps end early once `expired` says so, with upper bounds in place of exact values.
    """

    def __init__(self, network: Network, expired: Callable[[], bool]) -> None:
        self.network, self.expired = network, expired
        self.forward = network.forward()
        self.free = network.free

    def walk_bounds(self, weights: Weights) -> Weights:
        """Returns upper bounds that count a node once for each walk to it, in d passes."""
        total, bounds = weights.sum(), weights
        if self.network.d > DEEPEST_WALK:
            return np.full(len(weights), total)
        for _ in range(self.network.d):
            onward = self.network.graph.successors.sums(bounds)
            bounds = np.minimum(weights + onward, total)
        return bounds

    def exact_totals(self, weights: Weights) -> Weights | None:
        """Searches back from every node that has a weight. Returns None if the time runs out."""
        backward, totals = self.network.backward(), np.zeros(len(weights))
        for nodes in batches(np.flatnonzero(weights)):
            if self.expired():
                return None
            backward.sweep(nodes).scatter(weights[nodes], totals)
        return totals

    def is_quick(self, weights: Weights) -> bool:
        """Tells whether `exact_totals` is sure to be quick."""
        sweeps = np.count_nonzero(weights) / LANES
        return bool(sweeps * self.network.graph.arcs * self.network.d < QUICK_WORK)

    def least_seconds(self) -> float:
        """Estimates how long it takes to find the heaviest node, if walks give no bounds."""
        if self.network.d <= DEEPEST_WALK:
            return 0
        valued, began = np.flatnonzero(self.network.weights), time.thread_time()
        self.network.backward().sweep(next(batches(valued[len(valued) // 2 :]), no_nodes()))
        return (time.thread_time() - began) * min(len(valued), int(self.free.sum())) / LANES

    def heaviest(self, weights: Weights, count: int, sizes: Weights) -> Weights:
        """Returns upper bounds, of which the `count` highest for their size are exact.

        Nodes that are not free get 0.
        """
        if self.is_quick(weights) and (totals := self.exact_totals(weights)) is not None:
            return totals * self.free
        bounds = self.walk_bounds(weights) * self.free
        order, support = np.argsort(-bounds / sizes), np.count_nonzero(weights)
        done, step = 0, count
        while done < len(order) and bounds[order[done]] > 0:
            ratios = bounds[order[: done + 1]] / sizes[order[: done + 1]]
            if np.count_nonzero(ratios[:-1] >= ratios[-1]) >= count:
                break
            if done + step > support and (totals := self.exact_totals(weights)) is not None:
                return totals * self.free  # the way back has become the shorter one
            for nodes in batches(order[done : done + step]):
                if self.expired():
                    return bounds
                bounds[nodes] = self.forward.sweep(nodes).gather(weights) * self.free[nodes]
            done, step = done + step, LANES + done // 4
        return bounds

    def multiplicity(self, solution: Nodes) -> Weights:
        """Returns, for each node, how many of the solution's nodes reach it."""
        counts = np.zeros(len(self.free))
        for nodes in batches(solution):
            self.forward.sweep(nodes).scatter(np.ones(len(nodes)), counts)
        return counts
