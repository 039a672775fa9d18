"""The greedy solution: k times, the node that reaches the most nodes not yet reached."""

import math

import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage.evaluator import ReachEvaluator, Weights, batches
from heurion.problems.kddsp._reach import LANES
from heurion.problems.kddsp.graph import Nodes

SHORTLIST = 2048


class Greedy:
    """Of equal gains, the first node's wins.

    It starts lazily (Minoux 1978), renewing only the gains that could be the highest. Where reaches
    overlap so much that this renews more gains than there are nodes left to reach, it searches
    back from those nodes instead, and keeps all gains exact from then on.
    """

    def __init__(self, evaluator: ReachEvaluator) -> None:
        self._evaluator, self._network = evaluator, evaluator.network
        self._unreached = np.ones(len(evaluator.free))
        self._left = len(self._unreached)
        self._picked: list[int] = []
        self._gains = np.where(evaluator.free, np.inf, -np.inf)
        """Upper bounds, and -inf for nodes that cannot be picked."""

    def solve(self) -> Nodes:
        self._take(self._network.forced)
        if not self._evaluator.is_quick(self._unreached):
            self._pick_lazily()
        if self._wanted and (gains := self._evaluator.exact_totals(self._unreached)) is not None:
            self._pick_exactly(gains)
        self._pick_by_bounds()
        return np.array(self._picked, np.int32)

    @property
    def _wanted(self) -> int:
        return self._network.k - len(self._picked) if self._left else 0

    def _take(self, nodes: Nodes) -> Nodes:
        """Returns the nodes that are newly reached."""
        self._picked += nodes.tolist()
        self._gains[nodes] = -np.inf
        reached = self._evaluator.forward.union(nodes)
        reached = reached[self._unreached[reached] > 0]
        self._unreached[reached] = 0
        self._left -= len(reached)
        return reached

    def _tighten(self, gains: Weights) -> None:
        np.minimum(self._gains, gains, out=self._gains)

    def _pick_exactly(self, gains: Weights) -> None:
        self._tighten(gains)
        backward, lost = self._network.backward(), np.full(LANES, -1.0)
        while self._wanted:
            for nodes in batches(self._take(np.array([self._gains.argmax()], np.int32))):
                if self._evaluator.expired():
                    return
                backward.sweep(nodes).scatter(lost, self._gains)

    def _pick_by_bounds(self) -> None:
        """Fills the solution when the time has run out: many nodes at once, by upper bounds."""
        degrees = self._network.graph.successors.degrees
        for share in (1 / 16, 1 / 3, 1):
            if self._wanted:
                self._tighten(self._evaluator.walk_bounds(self._unreached))
                ranks = self._gains + degrees / (degrees.max() + 1)
                self._take(_highest(ranks, math.ceil(share * self._wanted)).astype(np.int32))

    def _pick_lazily(self) -> None:
        evaluator, forward, size = self._evaluator, self._evaluator.forward, len(self._gains)
        cost_of_walks = 2 * self._network.d * (self._network.graph.arcs + size)
        renewed_for = np.full(size, -1)
        renewals, lanes, next_walks, floor = 0, 1, 0, 0.0
        shortlist = np.empty(0, np.intp)

        def ranks(nodes: NDArray[np.intp]) -> Weights:
            return self._gains[nodes] - nodes / size

        while self._wanted and (not self._picked or renewals < self._left):
            if forward.work >= next_walks:
                self._tighten(evaluator.walk_bounds(self._unreached))
                next_walks, shortlist = forward.work + cost_of_walks, shortlist[:0]
            if evaluator.expired():
                return
            if not len(shortlist) or ranks(shortlist).max() < floor:
                shortlist = _highest(ranks(np.arange(size)), SHORTLIST)
                floor = ranks(shortlist).min()
            leaders = shortlist[_highest(ranks(shortlist), lanes)].astype(np.int32)
            if renewed_for[leaders[0]] == self._wanted:
                self._take(leaders[:1])
                lanes = max(1, lanes // 4)
                continue
            stale = leaders[(renewed_for[leaders] != self._wanted) & (self._gains[leaders] >= 0)]
            self._gains[stale] = forward.sweep(stale).gather(self._unreached)
            renewed_for[stale] = self._wanted
            renewals, lanes = renewals + len(stale), min(2 * lanes, LANES)


def _highest(values: Weights, count: int) -> NDArray[np.intp]:
    """The places of the highest values, from the highest down."""
    places = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return places[np.argsort(-values[places])]
