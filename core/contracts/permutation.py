"""The base of problems that ask for an order."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.cost_problem import CostProblem, within
from heurion.errors import InvalidSolution


class PermutationProblem(CostProblem):
    """Put the items in the order of least cost.

    A subclass sets `name`, and defines `read`, `size` and `cost(instance, order)`, where `order` is
    an array of the items' numbers from 0. A solution is that order as a list.

    Each optional delta returns the change in cost that a move would bring, given the order before
    the move. Neither a reversal nor a shift ever spans the whole order.
    """

    reversal_delta: ClassVar[Callable[..., float] | None] = None
    """Takes `(instance, order, i, j)`, and scores the reversal of `order[i:j]`."""
    shift_delta: ClassVar[Callable[..., float] | None] = None
    """Takes `(instance, order, i, j, k)`, and scores putting `order[j:k]` before `order[i:j]`."""
    swap_delta: ClassVar[Callable[..., float] | None] = None
    """Takes `(instance, order, i, j)` with i < j, and scores a swap of those two positions."""

    def to_array(self, instance: Any, solution: list[int]) -> NDArray[np.intp]:
        size = self.size(instance)
        order = within(solution, size, self.item)
        if len(order) != size or not np.bincount(order, minlength=size).all():
            raise InvalidSolution(f"an order must hold each of the {size} {self.item}s once")
        return order

    def from_keys(self, instance: Any, keys: NDArray[np.float64]) -> NDArray[np.intp]:
        return np.argsort(-keys, kind="stable")

    def to_keys(self, instance: Any, array: NDArray[np.intp]) -> NDArray[np.float64]:
        return 1 - (np.argsort(array) + 0.5) / len(array)

    def parts(self, instance: Any, solution: list[int]) -> NDArray[np.intp]:
        """Returns a number for each pair of items that follow one another."""
        order = np.array(solution, np.intp)
        return order[:-1] * len(order) + order[1:]
