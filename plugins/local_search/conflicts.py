"""Assignments whose violation counts the conflicting pairs that share a group, as in colouring.

The pairs are sought among the instance's arrays. They give a start, and spare most evaluations.
"""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from heurion.contracts import Search
from heurion.contracts.cost_problem import numeric_arrays
from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction
from heurion.plugins.local_search._guides import ConflictGuide, Guide

PROBES = 6
"""How many random assignments test that the pairs explain the violation."""
MAX_PAIRS = 2_000_000
"""DSATUR takes about half a second for so many."""


class Conflicts(NamedTuple):
    """A model in which the violation is the number of these pairs within groups, times `weight`."""

    starts: NDArray[np.intp]
    others: NDArray[np.intp]
    """Those that conflict with an item are `others[starts[item] : starts[item + 1]]`."""
    weight: float
    groups: int

    @classmethod
    def find(cls, search: Search, size: int, groups: int) -> Self | None:
        """Returns the conflicts, if some array of the instance explains the violation."""
        violation = UserFunction(search.problem, "violation", search.instance)
        counts = np.geomspace(2, min(groups, size), PROBES).astype(int)
        probes = [search.rng.integers(count, size=size) for count in counts]
        amounts = np.array([violation(read_only(probe)) for probe in probes])
        for one, other in _candidate_pairs(search.instance, size):
            pairs = np.array([np.count_nonzero(probe[one] == probe[other]) for probe in probes])
            weight = amounts.sum() / max(pairs.sum(), 1)
            if weight > 0 and np.allclose(amounts, weight * pairs, atol=0):
                order = np.argsort(items := np.r_[one, other], kind="stable")
                starts = np.searchsorted(items[order], np.arange(size + 1))
                return cls(starts, np.r_[other, one][order], weight, groups)
        return None

    @property
    def start(self) -> NDArray[np.intp]:
        """Gives the first free group to the item that has the most groups barred (DSATUR)."""
        degrees = np.diff(self.starts).tolist()
        barred: list[set[int]] = [set() for _ in degrees]
        group_of = [-1] * len(degrees)
        heap = sorted((0, -degree, item) for item, degree in enumerate(degrees))
        while heap:
            if group_of[item := heapq.heappop(heap)[2]] >= 0:
                continue
            free = (group for group in range(self.groups) if group not in barred[item])
            group_of[item] = group = next(free, 0)
            for other in self.others[self.starts[item] : self.starts[item + 1]].tolist():
                if group_of[other] < 0 and group not in barred[other]:
                    barred[other].add(group)
                    heapq.heappush(heap, (-len(barred[other]), -degrees[other], other))
        return np.array(group_of, np.intp)

    def guide(self) -> Guide:
        """Returns a guide for one thread."""
        return ConflictGuide(self)


def _candidate_pairs(instance: Any, size: int) -> Iterator[tuple[NDArray[Any], ...]]:
    """Yields the two ends of the pairs in each square table, and in each list of pairs of items."""
    for _, array in numeric_arrays(instance):
        if array.shape == (size, size):
            if np.count_nonzero(array) <= 2 * MAX_PAIRS:
                yield np.nonzero(np.triu(np.logical_or(array, array.T), 1))
        elif array.ndim == 2 and 2 in array.shape and array.size <= 2 * MAX_PAIRS:
            ends = array.T if array.shape[1] == 2 else array
            if 0 <= ends.min() <= ends.max() < size:
                yield tuple(ends.astype(np.intp))
