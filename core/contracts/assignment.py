"""The base of problems that ask for a group for each item."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.cost_problem import MAX_ITEMS, CostProblem, within
from heurion.errors import InvalidSolution


class AssignmentProblem(CostProblem):
    """Assign each item to a group, at the least cost.

    A subclass sets `name`, and defines `read`, `size`, `groups` and `cost(instance, group_of)`,
    where `group_of` is an array of each item's group, from 0. A solution is that array as a list.
    """

    cost_delta: ClassVar[Callable[..., float] | None] = None
    """Optional. Takes `(instance, group_of, item, group)`, and returns the change in cost that
    moving the item to that other group would bring."""
    violation_delta: ClassVar[Callable[..., float] | None] = None
    """Optional. Does the same for `violation`."""

    @abstractmethod
    def groups(self, instance: Any) -> int:
        """Returns the number of groups. Some may stay empty."""

    def to_array(self, instance: Any, solution: list[int]) -> NDArray[np.intp]:
        if len(solution) != (size := self.size(instance)):
            raise InvalidSolution(f"a solution must give a group to each of {size} {self.item}s")
        return within(solution, self.groups(instance), "group")

    def from_keys(self, instance: Any, keys: NDArray[np.float64]) -> NDArray[np.intp]:
        groups = self.checked_count("groups", instance, 1, MAX_ITEMS)
        return np.clip((1 - keys) * groups, 0, groups - 1).astype(np.intp)

    def to_keys(self, instance: Any, array: NDArray[np.intp]) -> NDArray[np.float64]:
        return 1 - (array + 0.5) / self.groups(instance)

    def selected(self, instance: Any, solution: list[int]) -> NDArray[np.intp]:
        """Returns all items by ascending group, since a prior says which go to the first groups."""
        return np.argsort(solution, kind="stable")

    def parts(self, instance: Any, solution: list[int]) -> NDArray[np.intp]:
        """Returns a number for each pair of an item and its group."""
        return np.array(solution, np.intp) * len(solution) + np.arange(len(solution))
