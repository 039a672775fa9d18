"""What the problems that are given by a cost function share: checking, keys and features."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.contracts.jit import read_only
from heurion.contracts.learning import Features
from heurion.contracts.problem import Problem
from heurion.contracts.user_function import UserFunction
from heurion.errors import InputError, InvalidSolution

MAX_ITEMS = 1_000_000
MAX_COLUMNS = 6
"""How many columns of an instance are turned into features."""


class CostProblem(Problem[Any, list[int]]):
    """The base of `PermutationProblem`, `SubsetProblem` and `AssignmentProblem`.

    A solution has two forms: a list of whole numbers in results, and the array that `cost` takes.
    """

    defaults: ClassVar[Mapping[str, Any]] = {"solver.name": "local-search"}

    violation: ClassVar[Callable[..., float] | None] = None
    """Optional, with the arguments of `cost`: 0 for a feasible solution, and otherwise a positive
    number that grows with the distance from feasibility."""

    @abstractmethod
    def size(self, instance: Any) -> int:
        """Returns the number of items."""

    @staticmethod
    @abstractmethod
    def cost(instance: Any, solution: Any, /) -> float:
        """Returns the objective. Under `@numba.njit` it runs without the GIL, on all threads."""

    def neighbours(self, instance: Any) -> ArrayLike | None:
        """Optional: returns a row for each item with its near neighbours, nearest first."""
        return None

    # What each kind of solution defines

    @abstractmethod
    def to_array(self, instance: Any, solution: list[int]) -> NDArray[Any]:
        """Returns a solution as `cost` takes it. Raises `InvalidSolution` if it is malformed."""

    def to_list(self, array: NDArray[Any]) -> list[int]:
        """Returns a solution as results hold it. It is the inverse of `to_array`."""
        return array.tolist()  # type: ignore[no-any-return]

    @abstractmethod
    def from_keys(self, instance: Any, keys: NDArray[np.float64]) -> NDArray[Any]:
        """Returns the array for keys from 0 to 1. A high key puts its item early, or chooses it."""

    @abstractmethod
    def to_keys(self, instance: Any, array: NDArray[Any]) -> NDArray[np.float64]:
        """Returns keys from which `from_keys` makes this array."""

    # What follows from those

    def check(self, instance: Any, solution: list[int]) -> float:
        array = read_only(self.to_array(instance, self.load(instance, solution)))
        if self.violation is not None:
            violation = UserFunction(self, "violation", instance)
            if (amount := violation(array)) > 0:
                raise InvalidSolution(f"the solution is infeasible: its violation is {amount}")
        if math.isinf(cost := UserFunction(self, "cost", instance)(array)):
            raise InvalidSolution("the solution is infeasible: its cost is infinite")
        return cost

    def load(self, instance: Any, data: Any) -> list[int]:
        numbers = data.tolist() if isinstance(data, np.ndarray) else data
        if not isinstance(numbers, list) or not set(map(type, numbers)) <= {int}:
            raise InvalidSolution("a solution is a list of whole numbers")
        return numbers

    def prepare(self, instance: Any) -> None:
        """Compiles the functions that the checker calls, by calling them once."""
        array = read_only(self.from_keys(instance, np.linspace(1, 0, len(self.labels(instance)))))
        for name in ("cost", "violation"):
            if getattr(self, name) and (function := UserFunction(self, name, instance)).is_jitted:
                function(array)

    def summarize(self, instance: Any) -> str:
        count = len(self.labels(instance))
        return f"{count} {self.item}{'' if count == 1 else 's'}"

    def labels(self, instance: Any) -> Sequence[object]:
        return range(self.checked_count("size", instance, 1, MAX_ITEMS))

    def checked_count(self, method: str, instance: Any, low: int, high: int) -> int:
        """Returns the value of a method such as `size`, or raises if it is out of range."""
        count = UserFunction(self, method, instance).result()
        if not isinstance(count, Integral) or not low <= int(count) <= high:
            raise InputError(
                f"{type(self).__name__}.{method} must be a whole number from {low} to {high:,},"
                f" but is {count!r:.40} for this instance"
            )
        return int(count)

    def features(self, instance: Any) -> Features:
        """Returns the instance's own numbers for each item, scaled, and 1 minus each of them."""
        features = {}
        for name, column in self.columns(instance).items():
            features[f"high {name}"], features[f"low {name}"] = column, 1 - column
        if not features:
            raise InputError(
                f"no array of this instance tells its {self.item}s apart, so an advisor needs"
                f" {type(self).__name__}.features"
            )
        return features

    def columns(self, instance: Any) -> Features:
        """Returns figures for each item, scaled from 0 to 1, from arrays with an entry for each."""
        with np.errstate(all="ignore"):
            found = islice(_columns(instance, self.size(instance)), MAX_COLUMNS)
            scaled = {name: (column - column.min()) / np.ptp(column) for name, column in found}
        return {name: column for name, column in scaled.items() if np.isfinite(column).all()}


def within(numbers: list[int], limit: int, what: str) -> NDArray[np.intp]:
    """Returns the numbers as an array. Raises `InvalidSolution` unless 0 <= each < `limit`."""
    if numbers and not 0 <= min(numbers) <= max(numbers) < limit:
        raise InvalidSolution(f"the {what}s are numbered from 0 to {limit - 1}")
    return np.array(numbers, np.intp)


def numeric_arrays(value: Any, name: str = "data") -> Iterator[tuple[str, NDArray[Any]]]:
    """Yields the arrays of numbers in an instance, each with its field's name or its place."""
    if isinstance(value, tuple):
        names = getattr(value, "_fields", [f"{name}[{at}]" for at in range(len(value))])
        for part, part_name in zip(value, names, strict=True):
            yield from numeric_arrays(part, part_name)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size:
        yield name, value


def _columns(instance: Any, items: int) -> Iterator[tuple[str, NDArray[np.float64]]]:
    """Yields each vector, and each table's row means and the trend along its rows."""
    for name, array in numeric_arrays(instance):
        if array.shape == (items,):
            yield name, array.astype(float)
        elif array.ndim == 2 and items in array.shape:
            table = array if len(array) == items else array.T
            yield f"mean of {name}", table.mean(axis=1)
            if table.shape[1] not in (1, items):
                slope = np.linspace(-1, 1, table.shape[1])
                yield f"trend of {name}", np.einsum("ij,j->i", table, slope)
