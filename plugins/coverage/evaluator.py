"""The weight that each node reaches, found on the graph itself, with no table of who reaches whom.

Such a table has billions of entries on a large graph, while few nodes ever matter.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from heurion.problems.kddsp._reach import LANES
from heurion.problems.kddsp.graph import Network, Nodes

Weights = NDArray[np.float64]

DEEPEST_WALK = 8
QUICK_WORK = 30_000_000
"""Arcs to follow. It is not worth trying to save any of so few."""


def batches(nodes: NDArray[np.integer]) -> Iterator[Nodes]:
    for first in range(0, len(nodes), LANES):
        yield nodes[first : first + LANES].astype(np.int32)


class ReachEvaluator:
    """Long steps end early once `expired` says so, with upper bounds in place of exact values."""

    def __init__(self, network: Network, expired: Callable[[], bool]) -> None:
        self.network, self.expired = network, expired
        self.forward = network.forward()
        self.free = network.free

    def walk_bounds(self, weights: Weights) -> Weights:
        """An upper bound, in d passes over the arcs: it counts a node for each walk to it."""
        total, bounds = weights.sum(), weights
        if self.network.d > DEEPEST_WALK:
            return np.full(len(weights), total)
        for _ in range(self.network.d):
            onward = self.network.graph.successors.fold(np.add, bounds)
            bounds = np.minimum(weights + onward, total)
        return bounds

    def exact_totals(self, weights: Weights) -> Weights | None:
        """Searches back from every node that has a weight. None if the time ran out."""
        backward, totals = self.network.backward(), np.zeros(len(weights))
        for nodes in batches(np.flatnonzero(weights)):
            if self.expired():
                return None
            backward.sweep(nodes).scatter(weights[nodes], totals)
        return totals

    def is_quick(self, weights: Weights) -> bool:
        """Whether `exact_totals` is sure to be quick."""
        sweeps = np.count_nonzero(weights) / LANES
        return bool(sweeps * self.network.graph.arcs * self.network.d < QUICK_WORK)

    def heaviest(self, weights: Weights, count: int) -> Weights:
        """Upper bounds, of which the highest `count` are exact. Nodes that are not free get 0."""
        if self.is_quick(weights) and (totals := self.exact_totals(weights)) is not None:
            return totals * self.free
        bounds = self.walk_bounds(weights) * self.free
        order, support = np.argsort(-bounds), np.count_nonzero(weights)
        done, step = 0, count
        while done < len(order) and bounds[order[done]] > 0:
            if done >= count and np.sum(bounds[order[:done]] >= bounds[order[done]]) >= count:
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
        """For each node, how many of the solution's nodes reach it."""
        counts = np.zeros(len(self.free))
        for nodes in batches(solution):
            self.forward.sweep(nodes).scatter(np.ones(len(nodes)), counts)
        return counts
