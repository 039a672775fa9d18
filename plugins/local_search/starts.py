"""First solutions: the simple methods that a user would try, built from the cost alone."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.contracts import AssignmentProblem, PermutationProblem, Search, SubsetProblem
from heurion.contracts.cost_problem import numeric_arrays
from heurion.contracts.decoder import Vector
from heurion.plugins.local_search.decoder import cost_problem
from heurion.plugins.local_search.probing import OutOfBudget, budgeted


def simple_starts(search: Search, prior: Vector | None) -> Iterator[NDArray[Any]]:
    """Yields the given start, and then the prior's solution or else those that need no search."""
    problem, instance = cost_problem(search), search.instance
    from_keys, size = partial(problem.from_keys, instance), problem.size(instance)
    if search.start is not None:
        yield problem.to_array(instance, search.start)
    if prior is not None:
        yield from_keys(_ranks(prior))
        return
    yield from map(from_keys, (np.linspace(1, 0, size), np.zeros(size), np.ones(size)))
    for column in problem.columns(instance).values():
        yield from map(from_keys, (_ranks(column), _ranks(-column)))


def _ranks(values: Vector) -> Vector:
    """Returns keys from 0 to 1 that are in the order of the values. Of equals, the first wins."""
    return 1 - (np.argsort(np.argsort(-values, kind="stable")) + 0.5) / len(values)


def constructed_starts(
    search: Search, near: NDArray[Any] | None, counts_groups: bool
) -> Iterator[NDArray[Any]]:
    """Yields the result of a greedy method, if one suits the problem and ends in time."""
    problem, instance = search.problem, search.instance
    with suppress(OutOfBudget):
        if isinstance(problem, PermutationProblem):
            square = (problem.size(instance),) * 2
            tables = [array for _, array in numeric_arrays(instance) if array.shape == square]
            if near is not None:
                yield nearest_neighbour(near)
            elif tables:
                yield nearest_in_table(tables[0])
        elif isinstance(problem, SubsetProblem) and problem.count(instance) is None:
            yield lazy_greedy(search, False)
            yield lazy_greedy(search, True)
        elif isinstance(problem, AssignmentProblem) and counts_groups:
            yield first_fit(search, problem.groups(instance))


def nearest_neighbour(near: NDArray[Any]) -> NDArray[np.intp]:
    """Goes on from each item to its nearest free neighbour, or else to one of an earlier item."""
    rows, waiting = near.tolist(), list(range(len(near)))[::-1]
    order: dict[int, None] = {}
    while waiting:
        if (item := waiting.pop()) not in order:
            order[item] = None
            waiting += rows[item][::-1]
    return np.array(list(order), np.intp)


def nearest_in_table(table: NDArray[Any]) -> NDArray[np.intp]:
    """Takes a table for distances, and goes on from each item to the nearest free one."""
    order, free = [0], np.arange(1, len(table))
    while len(free):
        nearest = table[order[-1]].take(free).argmin()
        order.append(free[nearest])
        free[nearest], free = free[-1], free[:-1]
    return np.array(order, np.intp)


def lazy_greedy(search: Search, from_all: bool) -> NDArray[np.bool_]:
    """Adds the item that removes most violation for its cost, or else that saves most cost.

    With `from_all` it begins with all items and drops them. An item's worth is recomputed only when
    it comes to the top (Minoux 1978).
    """
    problem, sign = cost_problem(search), -1 if search.problem.maximize else 1
    chosen = np.full(problem.size(search.instance), from_all)
    cost = budgeted(search, "cost", chosen)
    violation = budgeted(search, "violation", chosen) if problem.violation else lambda: 0

    def rank(item: int) -> tuple[float, int, float, float]:
        chosen[item] = not from_all
        new_cost, new_violation = sign * cost(), max(violation(), 0)
        chosen[item] = from_all
        rise, relief = new_cost - current_cost, current_violation - new_violation
        if relief > 0:
            price = rise / relief
        else:
            price = rise if rise < 0 and new_violation == 0 else math.inf
        return price if price < math.inf else math.inf, item, new_cost, new_violation

    current_cost, current_violation = sign * cost(), max(violation(), 0)
    heap = sorted(map(rank, range(len(chosen))))
    while heap and heap[0][0] < math.inf:
        fresh = rank(heapq.heappop(heap)[1])
        if fresh[0] < math.inf and (not heap or fresh[0] <= heap[0][0]):
            _, item, current_cost, current_violation = fresh
            chosen[item] = not from_all
        else:
            heapq.heappush(heap, fresh)
    return chosen


def first_fit(search: Search, groups: int) -> NDArray[np.intp]:
    """Puts each item in the first group where it does no more harm than in an empty one.

    Items go by falling value in the instance's first column. Until then they are in the last group.
    """
    problem = cost_problem(search)
    group_of = np.full(problem.size(search.instance), groups - 1)
    column = next(iter(problem.columns(search.instance).values()), np.zeros(len(group_of)))
    has_delta = getattr(problem, "violation_delta", None) is not None
    violation = budgeted(search, "violation_delta" if has_delta else "violation", group_of)

    def harm(item: int, group: int) -> float:
        if has_delta:
            return violation(item, group) if group != group_of[item] else 0
        group_of[item] = group
        return violation()

    used = 0
    for item in np.argsort(-column, kind="stable").tolist():
        least = harm(item, used)
        group = next((group for group in range(used) if harm(item, group) <= least), used)
        group_of[item], used = group, min(max(used, group + 1), groups - 1)
    return group_of
