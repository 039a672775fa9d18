"""The `node_score` slot, and what its rules can know of a node."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.contracts import ScoreSlot
from heurion.problems.kddsp._reach import LANES, Reach
from heurion.problems.kddsp.graph import Weights
from heurion.problems.kddsp.metrics import METRICS, Metrics
from heurion.problems.kddsp.network import Network

NODE_SCORE = ScoreSlot(
    "node_score",
    "Scores each node of a network by how likely it is to be among the k nodes that together reach"
    " the most nodes within d arcs. The score is the node's prior. The paper's decoder picks the k"
    " nodes with the highest successors * score * key, where a genetic algorithm evolves each"
    " node's key in [0, 1]. Nodes that reach much the same nodes add little to each other.",
    {
        **{name: f"{doc}, over the graph's maximum (0 to 1)" for name, doc in METRICS.items()},
        "successors": "the number of arcs out of the node",
        "predecessors": "the number of arcs into the node",
        "reach": "the number of nodes within d arcs of the node, itself included",
        "reached_by": "the number of nodes that have it within d arcs, itself included",
        "share": "the sum of 1 / reached_by over the nodes in its reach: high if few others reach"
        " them",
        "territory": "the number of nodes in its reach that no node of higher share reaches",
        "rival": "the highest share among the nodes that reach it, itself included",
        "value": "the node's value over the mean, which is 1 where nodes have no values",
        "cost": "the node's cost over the mean, which is 1 where there is no budget",
        "k": "the number of nodes to pick",
        "d": "the number of arcs that influence travels",
        "nodes": "the number of nodes in the graph",
        "arcs": "the number of arcs in the graph",
    },
    Path(__file__).parent / "builtin_rules" / "node_score",
    default="evolved",
)

MOST_WORK = 500_000_000
"""Arcs followed for one input, or fewer under a time limit. If they do not suffice, it is estimated
from the nodes done."""


def weighted_degrees(network: Network) -> Weights:
    """Returns out-degrees in which an arc counts half for itself and half by its head's value.

    What a node is worth above the mean is added, so that a valuable one with no arcs can be picked.
    """
    worth = network.weights / network.typical_weight
    return network.graph.successors.sums((1 + worth) / 2) + np.maximum(worth - 1, 0)


class NodeInputs(Metrics):
    """The slot's inputs: the metrics and more, each computed when it is first asked for.

    Where nodes have values, `successors`, `reach`, `share` and `territory` count each node by its
    value over the mean.
    """

    names = NODE_SCORE.inputs

    def __init__(self, network: Network, seconds: float = math.inf) -> None:
        super().__init__(network.graph, seconds)
        self._network, self._worth = network, network.weights / network.typical_weight
        self._work = min(MOST_WORK, self._allowance / 3)  # three inputs share it

    def __getitem__(self, name: str) -> Weights:
        graph, network = self._graph, self._network
        compute: dict[str, Callable[[], ArrayLike]] = {
            "successors": lambda: weighted_degrees(network),
            "predecessors": lambda: graph.predecessors.degrees,
            "reach": lambda: self._reach,
            "reached_by": lambda: self._reached_by,
            "share": lambda: self._share,
            "territory": lambda: np.bincount(self._owners, self._worth, len(graph)),
            "rival": lambda: self._share[self._owners],
            "value": lambda: self._worth,
            "cost": lambda: network.limits.sizes / network.limits.sizes.mean(),
            "k": lambda: network.k,
            "d": lambda: network.d,
            "nodes": lambda: len(graph),
            "arcs": lambda: graph.arcs,
        }
        if name not in compute:
            return super().__getitem__(name)
        return np.full(len(graph), compute[name](), np.float64)

    @cached_property
    def _reach(self) -> Weights:
        return _spread(self._network.backward(), self._worth, self._work)

    @cached_property
    def _reached_by(self) -> Weights:
        return _spread(self._network.forward(), np.ones(len(self._graph)), self._work)

    @cached_property
    def _share(self) -> Weights:
        return _spread(self._network.backward(), self._worth / self._reached_by, self._work)

    @cached_property
    def _owners(self) -> NDArray[np.intp]:
        """For each node, the one of highest share that reaches it."""
        order = np.argsort(self._share, kind="stable")
        best = np.argsort(order)
        for _ in range(self._network.d):
            best, before = np.maximum(best, self._graph.predecessors.fold(np.maximum, best)), best
            if np.array_equal(best, before):
                break
        return order[best]


def _spread(reach: Reach, values: Weights, work: float) -> Weights:
    """For each node, the sum of the values of the nodes from which `reach` gets to it."""
    order = np.random.default_rng(0).permutation(len(values)).astype(np.int32)
    totals, done = np.zeros(len(values)), 0
    while done < len(order) and reach.work <= work:
        sources = order[done : done + LANES]
        reach.sweep(sources).scatter(values[sources], totals)
        done += len(sources)
    if done < len(order):
        totals[order[:done]] -= values[order[:done]]  # a node's own value needs no estimate
        totals = values + np.maximum(totals, 0) * (len(order) / done)
    return totals
