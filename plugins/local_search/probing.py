"""Calls to a user's function before the search, which may take only part of the budget."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from heurion.contracts import Search
from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction

MAX_PROGRESS = 0.5
"""A construction is given up when this share of the budget is spent."""
EVALUATIONS_PER_ITERATION = 50
"""In a run by iterations, it is given up after this many evaluations per iteration allowed."""


class OutOfBudget(Exception):
    """Ends a construction that has had its share of the budget."""


def budgeted(search: Search, name: str, solution: NDArray[Any]) -> Callable[..., float]:
    """Returns a user's function of this solution, which raises once it has had its share."""
    function = partial(UserFunction(search.problem, name, search.instance), read_only(solution))
    most_calls = (search.iteration_limit or math.inf) * EVALUATIONS_PER_ITERATION
    calls = 0

    def call(*move: int) -> float:
        nonlocal calls
        calls += 1
        if calls > most_calls or (
            calls % 16 == 1 and (search.done or search.progress > MAX_PROGRESS)
        ):
            raise OutOfBudget
        return function(*move)

    return call
