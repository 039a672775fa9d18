"""The greedy solution: again and again, the node that adds the most value for its size."""

import math

import numpy as np
from numpy.typing import NDArray

from heurion.plugins.coverage.evaluator import ReachEvaluator, batches
from heurion.problems.kddsp._reach import LANES
from heurion.problems.kddsp.graph import Nodes, Weights
from heurion.problems.kddsp.network import Limits

SHORTLIST = 2048


class Greedy:
    """Builds the greedy solution. Of equal gains, the first node's wins.

    It starts lazily (Minoux 1978), renewing only the gains that could be the highest. Where reaches
    overlap so much that this renews more gains than there are nodes left to reach, it searches
    back from those nodes instead, and keeps all gains exact from then on.
    """

    def __init__(self, evaluator: ReachEvaluator) -> None:
        self._evaluator, self._network = evaluator, evaluator.network
        self._unreached = self._network.weights.copy()
        self._left = int(np.count_nonzero(self._unreached))
        """The nodes with a value that are not reached, or 0 once no pick can reach any."""
        self._limits, self._spent = self._network.limits, 0.0
        self._inverse_sizes = 1 / self._limits.sizes
        self._highest_cost = self._limits.costs[evaluator.free].max(initial=0)
        self.is_exact = False
        """Whether `solve` has finished in time. If not, upper bounds chose the last nodes."""
        self._picked: list[int] = []
        self._gains = np.where(evaluator.free, np.inf, -np.inf)
        """Upper bounds, and -inf for nodes that cannot be picked."""

    def solve(self) -> Nodes:
        """Returns the solution."""
        self._take(self._network.forced)
        if not self._evaluator.is_quick(self._unreached):
            self._pick_lazily()
        if self._wanted and (gains := self._evaluator.exact_totals(self._unreached)) is not None:
            self._pick_exactly(gains)
        self.is_exact = not self._wanted
        self._pick_by_bounds()
        return np.array(self._picked, np.int32)

    @property
    def _wanted(self) -> int:
        most = self._limits.k + len(self._network.forced)
        return most - len(self._picked) if self._left else 0

    def _take(self, nodes: Nodes) -> Nodes:
        """Returns the nodes with a value that are newly reached."""
        self._picked += nodes.tolist()
        self._gains[nodes] = -np.inf
        if self._limits.budget:
            self._spent += self._limits.costs[nodes[self._evaluator.free[nodes]]].sum()
            if self._spent + self._highest_cost > self._limits.budget:
                self._gains[self._limits.costs > self._limits.budget - self._spent] = -np.inf
        reached = self._evaluator.forward.union(nodes)
        reached = reached[self._unreached[reached] > 0]
        self._unreached[reached] = 0
        self._left -= len(reached)
        return reached

    def _tighten(self, gains: Weights) -> None:
        np.minimum(self._gains, gains, out=self._gains)

    def _pick_exactly(self, gains: Weights) -> None:
        self._tighten(gains)
        backward, weights = self._network.backward(), self._network.weights
        while self._wanted and not self._evaluator.expired():
            ratios = self._gains * self._inverse_sizes if self._limits.budget else self._gains
            best = np.array([ratios.argmax()], np.int32)
            if self._gains[best[0]] <= 0:
                self._left = 0
                return
            for nodes in batches(self._take(best)):
                if self._evaluator.expired():
                    return
                backward.sweep(nodes).scatter(-weights[nodes], self._gains)

    def _pick_by_bounds(self) -> None:
        """Fills the solution when the time has run out: many nodes at once, by upper bounds."""
        degrees, limits = self._network.graph.successors.degrees, self._limits
        for share in (1 / 16, 1 / 3, 1):
            if self._wanted:
                self._tighten(self._evaluator.walk_bounds(self._unreached))
                ranks = (self._gains + degrees / (degrees.max() + 1)) * self._inverse_sizes
                order = _highest(ranks, self._wanted)
                left = Limits(self._wanted, limits.budget - self._spent, limits.costs)
                nodes = left.first_fitting(order[self._gains[order] > 0])
                self._take(nodes[: math.ceil(share * len(nodes))])

    def _pick_lazily(self) -> None:
        evaluator, forward, size = self._evaluator, self._evaluator.forward, len(self._gains)
        cost_of_walks = 2 * self._network.d * (self._network.graph.arcs + size)
        renewed_for = np.full(size, -1)
        renewals, lanes, next_walks, floor = 0, 1, 0, 0.0
        shortlist = np.empty(0, np.intp)

        def ranks(nodes: NDArray[np.intp]) -> Weights:
            return (self._gains[nodes] - nodes / size) * self._inverse_sizes[nodes]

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
            if self._gains[leaders[0]] <= 0:
                self._left = 0
                return
            if renewed_for[leaders[0]] == self._wanted:
                self._take(leaders[:1])
                lanes = max(1, lanes // 4)
                continue
            stale = leaders[(renewed_for[leaders] != self._wanted) & (self._gains[leaders] >= 0)]
            self._gains[stale] = forward.sweep(stale).gather(self._unreached)
            renewed_for[stale] = self._wanted
            renewals, lanes = renewals + len(stale), min(2 * lanes, LANES)


def _highest(values: Weights, count: int) -> NDArray[np.intp]:
    """Returns the places of the highest values, from the highest down."""
    places = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return places[np.argsort(-values[places])]
