"""The paper's five node metrics, as its authors compute them with networkx."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np

from heurion.problems.kddsp._paths import Paths
from heurion.problems.kddsp.graph import Adjacency, Graph, Nodes, Weights

METRICS = {
    "in_degree": "arcs into the node",
    "out_degree": "arcs out of the node",
    "closeness": "how near the node is to all that it can reach",
    "betweenness": "the shortest paths that start at, end at or pass through the node",
    "pagerank": "PageRank against the arcs, which is high for nodes that lead to many",
}

EXACT_NODES = 8000
"""Closeness and betweenness search from every node of a graph up to this size, which covers the
paper's largest."""
SAMPLE = 300
"""The sources in a larger one. The error depends on their number, and not on the graph's size
(Eppstein and Wang 2004)."""
DAMPING = 0.85


class Metrics(Mapping[str, Weights]):
    """Each metric is divided by its maximum, and computed when it is first asked for."""

    names: Mapping[str, str] = METRICS

    def __init__(self, graph: Graph, seconds: float = math.inf) -> None:
        self._graph, cache_misses = graph, 1 + min(len(graph), 1_000_000) / 70_000
        self._allowance = min(seconds, 60) * 100_000_000 / cache_misses
        """The arcs that can be followed in a quarter of the time limit, or of a minute.

        Work is counted, and not time, so that a prompt with the outcome can be replayed.
        """

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> Weights:
        compute: dict[str, Callable[[], Weights | Nodes]] = {
            "in_degree": lambda: self._graph.predecessors.degrees,
            "out_degree": lambda: self._graph.successors.degrees,
            "closeness": self._closeness,
            "betweenness": lambda: self._betweenness,
            "pagerank": lambda: self._pagerank,
        }
        values = compute[name]()
        return np.asarray(values / (float(values.max()) or 1.0))

    def _closeness(self) -> Weights:
        """By outward distance, scaled by the share reached (Wasserman and Faust)."""
        reached, distance = np.asarray(self._inward.arrivals), np.asarray(self._inward.distance)
        return np.asarray(reached**2 / np.maximum(distance, 1))

    @cached_property
    def _betweenness(self) -> Weights:
        inward = self._inward
        if inward.searched == len(self._graph):
            return np.asarray(np.add(inward.through, np.add(inward.arrivals, inward.departures)))
        # Reversal leaves betweenness as it is, so both directions estimate the inner nodes' part.
        # Each direction estimates one kind of endpoint.
        outward = self._paths(self._graph.successors, SAMPLE)
        inner = np.add(inward.through, outward.through) / (inward.searched + outward.searched)
        ends = sum(np.divide(paths.arrivals, paths.searched) for paths in (inward, outward))
        return np.asarray(inner + ends)

    @cached_property
    def _pagerank(self) -> Weights:
        """Stops where networkx does, which is early enough to show in the paper's values."""
        nodes, links = len(self._graph), self._graph.predecessors.degrees
        tolerance = 1e-6 * min(nodes, 100_000)  # beyond that, networkx hardly starts
        rank, change = np.full(nodes, 1 / nodes), np.inf
        while change >= tolerance:
            passed = self._graph.successors.sums(rank / np.maximum(links, 1))
            following = DAMPING * (passed + rank[links == 0].sum() / nodes) + (1 - DAMPING) / nodes
            rank, change = following, np.abs(following - rank).sum()
        return rank

    @cached_property
    def _inward(self) -> Paths:
        nodes = len(self._graph)
        return self._paths(self._graph.predecessors, nodes if nodes <= EXACT_NODES else SAMPLE)

    def _paths(self, arcs: Adjacency, sources: int) -> Paths:
        """The sources come in random order, so that those within the allowance are a sample."""
        paths = Paths(arcs.offsets, arcs.targets)
        for source in np.random.default_rng(0).permutation(len(arcs))[:sources].tolist():
            paths.search(source)
            if paths.work > self._allowance:
                break
        return paths
