"""Assignments whose cost is the largest load of any group, or whose profit is the smallest.

Few moves change such a cost, so it gives the search no direction. What each item adds to each group
is therefore read from the instance or measured from the cost, and all the loads guide the search.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Search
from heurion.contracts.cost_problem import numeric_arrays
from heurion.contracts.decoder import Vector
from heurion.plugins.local_search._guides import Guide, LoadGuide
from heurion.plugins.local_search.probing import OutOfBudget, budgeted

PROBES = 24
"""How many random assignments test that the cost is flat, and that the loads explain it."""
SAMPLED_ITEMS = 8
"""If so many items weigh in a group in proportion to the first group, all are taken to."""
MIN_ITEMS = 30
"""With fewer, the search does as well without a guide."""
MAX_WEIGHTS = 4_000_000
"""The most pairs of an item and a group."""
SOFTNESS = 4
"""How far below the largest load the guide still feels one, in mean weights of an item."""


@attrs.frozen(eq=False, slots=False)
class Loads:
    """A model in which the cost is the largest load. For a profit, the loads are negative."""

    weights: Vector
    """What each item adds to each group."""
    offsets: Vector
    """The load of each group when it is empty."""

    @classmethod
    def find(cls, search: Search, size: int, groups: int) -> Self | None:
        """Returns the loads, if they explain the cost and can be measured within the budget."""
        if size < MIN_ITEMS or not 2 < groups < size or size * groups > MAX_WEIGHTS:
            return None
        probe = _Probe(search, size, groups)
        with suppress(OutOfBudget), np.errstate(invalid="ignore"):  # a cost may be infinite
            if probe.is_flat():
                models = (cls(weights, offsets) for weights, offsets in probe.candidates())
                return next(filter(probe.is_explained_by, models), None)
        return None

    def of(self, group_of: NDArray[Any]) -> Vector:
        """Returns each group's load in this assignment."""
        own = self.weights[np.arange(len(group_of)), group_of]
        return self.offsets + np.bincount(group_of, own, len(self.offsets))

    @cached_property
    def start(self) -> NDArray[np.intp]:
        """Takes the heaviest items first, each to the group in which it ends lowest (LPT).

        For a profit, each goes to the group that has least so far.
        """
        loads, group_of = self.offsets.copy(), np.empty(len(self.weights), np.intp)
        best = self.weights.min(axis=1)
        for item in np.argsort(-np.abs(best), kind="stable"):
            row = self.weights[item]
            group_of[item] = group = loads.argmax() if best[item] < 0 else (loads + row).argmin()
            loads[group] += row[group]
        return group_of

    def guide(self) -> Guide:
        """Returns a guide for one thread."""
        typical = np.abs(self.weights.min(axis=1)).mean() or np.abs(self.weights).mean()
        return LoadGuide(self, SOFTNESS * typical, self.of(self.start).mean())


class _Probe:
    """Evaluates assignments that are made to show one thing about the cost."""

    def __init__(self, search: Search, size: int, groups: int) -> None:
        self.rng, self.size, self.groups = search.rng, size, groups
        self.instance, self.maximize = search.instance, search.problem.maximize
        self.group_of = np.zeros(size, np.intp)
        self._cost = budgeted(search, "cost", self.group_of)

    def cost(self) -> float:
        return -self._cost() if self.maximize else self._cost()

    def shuffle(self) -> float:
        """Draws a random assignment, and returns its cost."""
        self.group_of[:] = self.rng.integers(self.groups, size=self.size)
        return self.cost()

    def cost_with(self, item: int, group: int) -> float:
        """Returns the cost if one item were in another group."""
        old, self.group_of[item] = self.group_of[item], group
        cost, self.group_of[item] = self.cost(), old
        return cost

    def is_flat(self) -> bool:
        """Tells whether random assignments differ in cost, though some moves change nothing."""
        costs, level = set(), 0
        for item in self.rng.integers(self.size, size=PROBES):
            costs.add(cost := self.shuffle())
            level += cost == self.cost_with(item, (self.group_of[item] + 1) % self.groups)
        return len(costs) > 1 and level > 1 and all(map(math.isfinite, costs))

    def candidates(self) -> Iterator[tuple[Vector, Vector]]:
        """Yields weights and offsets: first the instance's tables, since measuring takes long."""
        for _, array in numeric_arrays(self.instance):
            for table in array, array.T:
                if table.shape == (self.size, self.groups):
                    yield table.astype(float) * (-1 if self.maximize else 1), np.zeros(self.groups)
        if measured := self._measure():
            yield measured

    def _measure(self) -> tuple[Vector, Vector] | None:
        """Returns the weights and the offsets, with each group in turn made to decide the cost."""
        weights, offsets = np.empty((self.size, self.groups)), np.empty(self.groups)
        items = np.arange(self.size)
        sample = self.rng.permutation(items)[:SAMPLED_ITEMS]
        for group in range(self.groups):
            # The group is made the fullest by giving it all items, or the emptiest by none.
            others = 1 + items % (self.groups - 1) if self.maximize else 0
            self.group_of[:] = (group + others) % self.groups
            base = self.cost()
            seen, first = self._weigh(sample, group, base), weights[sample, 0]
            if not 0 < abs(seen.sum()) < math.inf:
                return None
            if group and np.allclose(seen, first * seen.sum() / first.sum(), atol=0):
                weights[:, group] = weights[:, 0] * (seen.sum() / first.sum())
            else:
                weights[:, group] = self._weigh(items, group, base)
            offsets[group] = base if self.maximize else base - weights[:, group].sum()
        return weights, offsets

    def _weigh(self, items: NDArray[np.intp], group: int, base: float) -> Vector:
        if self.maximize:
            return np.array([self.cost_with(item, group) - base for item in items])
        return np.array([base - self.cost_with(item, (group + 1) % self.groups) for item in items])

    def is_explained_by(self, loads: Loads) -> bool:
        """Tells whether the cost of random assignments is their largest load.

        It may also be their range, if all groups weigh the items alike. Otherwise the guide would
        favour low loads, which a range does not.
        """
        trials = [(self.shuffle(), loads.of(self.group_of)) for _ in range(PROBES)]
        costs, found = zip(*trials, strict=True)
        is_range = np.allclose(costs, np.ptp(found, axis=1), atol=0)
        are_alike = not np.ptp(loads.weights, axis=1).any()
        return np.allclose(costs, np.max(found, axis=1), atol=0) or (is_range and are_alike)
