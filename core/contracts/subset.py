"""The base of problems that ask for a choice of items."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.cost_problem import CostProblem, within
from heurion.errors import InvalidSolution


class SubsetProblem(CostProblem):
    """Choose the items of least cost.

    A subclass sets `name`, and defines `read`, `size` and `cost(instance, chosen)`, where `chosen`
    is an array of one boolean per item. A solution lists the numbers of the chosen items, from 0.
    """

    cost_delta: ClassVar[Callable[..., float] | None] = None
    """Optional. Takes `(instance, chosen, item)`, and returns the change in cost that adding the
    item would bring, or dropping it if it is chosen."""
    violation_delta: ClassVar[Callable[..., float] | None] = None
    """Optional. Does the same for `violation`."""

    def count(self, instance: Any) -> int | None:
        """Returns how many items must be chosen, or None for any number."""
        return None

    def to_array(self, instance: Any, solution: list[int]) -> NDArray[np.bool_]:
        chosen = np.zeros(self.size(instance), bool)
        chosen[within(solution, len(chosen), self.item)] = True
        if chosen.sum() < len(solution):
            raise InvalidSolution(f"the solution lists the same {self.item} twice")
        if (count := self.count(instance)) not in (None, len(solution)):
            raise InvalidSolution(f"{count} {self.item}s must be chosen, not {len(solution)}")
        return chosen

    def to_list(self, array: NDArray[np.bool_]) -> list[int]:
        return np.flatnonzero(array).tolist()

    def from_keys(self, instance: Any, keys: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.count(instance) is None:
            return keys > 0.5
        ranks = np.argsort(np.argsort(-keys, kind="stable"))
        return ranks < self.checked_count("count", instance, 0, len(keys))

    def to_keys(self, instance: Any, array: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.where(array, 0.75, 0.25)
