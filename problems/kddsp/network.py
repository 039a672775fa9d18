"""An instance: a graph, what its nodes cost and are worth, and the limits on a choice of them."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.problems.kddsp._reach import Reach
from heurion.problems.kddsp.graph import Graph, Nodes, Weights, no_nodes


@attrs.frozen(eq=False)
class Amounts:
    """A cost or a value for each node, in whole ticks, so that sums and proofs are exact."""

    ticks: Weights
    """Whole numbers, held as floats."""
    unit: Fraction = Fraction(1)
    """What one tick is in the user's terms."""

    @classmethod
    def of(cls, amounts: Weights, most_ticks: float) -> Self:
        """Takes the coarsest tick that is exact, or else the finest within `most_ticks` in all.

        A missing amount, NaN, counts as 0.
        """
        amounts = np.nan_to_num(amounts)
        finest = math.floor(math.log10(most_ticks / (amounts.sum() or 1)))
        for decimals in range(min(0, finest), finest + 1):
            scaled = amounts * 10.0**decimals
            if np.allclose(scaled, ticks := scaled.round(), rtol=1e-15, atol=0):
                break
        divisor = int(np.gcd.reduce(ticks.astype(np.int64))) or 1
        return cls(ticks / divisor, divisor / Fraction(10) ** decimals)

    def shown(self, ticks: float) -> float:
        """Returns a number of ticks in the user's terms, as an int if it is whole."""
        amount = Fraction(ticks) * self.unit
        return int(amount) if amount.denominator == 1 else float(amount)


@attrs.frozen(eq=False)
class Limits:
    """A choice has at most `k` items, which cost at most `budget` together.

    Where only `k` applies, the budget is 0. An item that costs more than the budget is barred.
    """

    k: int
    budget: float
    costs: Weights

    @classmethod
    def of(cls, k: int, budget: float, costs: Weights) -> Self:
        """Lowers `k` to the most items that the budget can buy."""
        spent = np.sort(costs).cumsum() if budget else costs
        return cls(min(k, int(np.count_nonzero(spent <= budget))), budget, costs)

    @cached_property
    def sizes(self) -> Weights:
        """How much of the limits each item takes up. Greedy rules rank by gain over size."""
        if not self.budget:
            return np.ones(len(self.costs))
        k_matters = Limits.of(self.k + 1, self.budget, self.costs).k > self.k
        return self.costs / self.budget + (1 / max(self.k, 1) if k_matters else 1e-15)

    def allow(self, items: NDArray[np.integer[Any]]) -> bool:
        """Tells whether all these items can be chosen together."""
        return len(items) <= self.k and self.costs[items].sum() <= self.budget

    def first_fitting(self, order: NDArray[np.integer[Any]]) -> Nodes:
        """Goes through the items in this order, and returns each that still fits."""
        chosen, left = no_nodes(), self.budget
        while len(order := order[self.costs[order] <= left]) and len(chosen) < self.k:
            count = min(self.k - len(chosen), np.count_nonzero(self.costs[order].cumsum() <= left))
            chosen = np.concatenate([chosen, order[:count].astype(np.int32)])
            left, order = left - self.costs[order[:count]].sum(), order[count:]
        return chosen

    def after(self, taken: NDArray[np.integer[Any]], among: NDArray[Any]) -> Self:
        """Returns the limits on the items `among`, once the items `taken` are chosen."""
        left = self.budget - self.costs[taken].sum()
        return self.of(self.k - len(taken), left, self.costs[among])


@attrs.frozen(eq=False)
class Network:
    """Pick at most `k` nodes within the budget, for the most value within `d` arcs of them.

    If the graph has probabilities, the objective is the value that a cascade is expected to reach.
    """

    graph: Graph
    k: int
    """At most the number of nodes that may be picked. Forced nodes count toward it."""
    d: int
    forced: Nodes = attrs.field(factory=no_nodes)
    excluded: Nodes = attrs.field(factory=no_nodes)
    """These cannot be picked, but they count when reached and pass influence on."""
    values: Amounts | None = None
    """None if each node is worth 1."""
    costs: Amounts | None = None
    budget: float | None = None
    """In the ticks of `costs`. Forced nodes count toward it."""
    direction: str = "directed"
    """How the input's arcs were taken, for the summary."""
    notes: tuple[str, ...] = ()
    """What else the summary says of the input, such as the columns that were left out."""

    @property
    def is_cascade(self) -> bool:
        """Whether influence passes along arcs by chance."""
        return self.graph.probabilities is not None

    @cached_property
    def weights(self) -> Weights:
        """The value of each node, in ticks."""
        return self.values.ticks if self.values else np.ones(len(self.graph))

    @cached_property
    def typical_weight(self) -> float:
        """The mean value of the nodes that have one: the scale of a small gain."""
        return float(self.weights.sum() / max(1, np.count_nonzero(self.weights))) or 1.0

    @cached_property
    def limits(self) -> Limits:
        """The limits on the nodes that are picked beside the forced ones."""
        costs, budget = np.zeros(len(self.graph)), 0.0
        if self.costs and self.budget is not None:
            costs = self.costs.ticks.copy()
            budget = self.budget - float(costs[self.forced].sum())
        costs[self.forced] = costs[self.excluded] = budget + 1
        return Limits.of(self.k - len(self.forced), budget, costs)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Which nodes are left to the search."""
        return self.limits.costs <= self.limits.budget

    def completed(self, order: NDArray[np.integer[Any]]) -> Nodes:
        """Returns the forced nodes, and then each node in this order that still fits."""
        return np.concatenate([self.forced, self.limits.first_fitting(order)])

    def shown(self, ticks: float) -> float:
        """Returns a value in the user's terms."""
        return self.values.shown(ticks) if self.values else ticks

    def expected_step(self, values: Weights) -> Weights:
        """Returns, for each node, the expected sum of the values of the successors that it wins."""
        arcs, chances = self.graph.successors, self.graph.probabilities
        assert chances is not None
        return np.bincount(arcs.sources, chances * values[arcs.targets], len(arcs)).astype(float)

    def forward(self) -> Reach:
        """Returns one thread's search for the nodes that given nodes influence: I_d of Eq. 1."""
        weights = self.weights if self.values else None
        return Reach(self.graph.successors, self.graph.predecessors, self.d, weights)

    def backward(self) -> Reach:
        """Returns one thread's search for the nodes that influence given nodes."""
        return Reach(self.graph.predecessors, self.graph.successors, self.d, None)
