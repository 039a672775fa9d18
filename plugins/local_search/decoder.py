"""Random keys for the problems that are given by a cost function."""

import math
from typing import Any

import numpy as np

from heurion.contracts import BatchDecoder, Plugin, Search
from heurion.contracts.cost_problem import CostProblem
from heurion.contracts.decoder import INFEASIBLE, Vector
from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction
from heurion.errors import InputError


class PlainDecoder(BatchDecoder):
    """Orders, chooses or groups the items by their keys, for any problem with a `cost`.

    A high key puts its item early, chooses it, or gives it an early group, and a prior raises or
    lowers each key. The local search needs no keys for this decoder: it moves the items directly.
    """

    name = "plain"
    problems = ()

    @classmethod
    def fits(cls, problem: Plugin) -> bool:
        return isinstance(problem, CostProblem)

    def size(self, search: Search) -> int:
        return cost_problem(search).size(search.instance)

    def evaluate(self, search: Search, keys: Vector, prior: Vector | None) -> Vector:
        return np.array([fitness for fitness, _ in _scored(search, keys, prior)], float)

    def decode(self, search: Search, keys: Vector, prior: Vector | None) -> list[int] | None:
        [(fitness, array)] = _scored(search, keys[None], prior)
        return cost_problem(search).to_list(array) if abs(fitness) < INFEASIBLE else None

    def encode(self, search: Search, solution: list[int]) -> Vector:
        problem = cost_problem(search)
        return problem.to_keys(search.instance, problem.to_array(search.instance, solution))


def cost_problem(search: Search) -> CostProblem:
    """Returns the problem of a search whose decoder is `plain`."""
    if not isinstance(search.problem, CostProblem):
        name = search.problem.name
        raise InputError(f"the decoder 'plain' needs a problem with a cost, not {name}")
    return search.problem


def _scored(search: Search, keys: Vector, prior: Vector | None) -> list[tuple[float, Any]]:
    """Returns the fitness and the solution's array for each row of keys."""
    problem, instance = cost_problem(search), search.instance
    if prior is not None and prior.any():
        keys = np.minimum(keys * prior / prior.mean(), 1)
    cost = UserFunction(problem, "cost", instance)
    violation = UserFunction(problem, "violation", instance) if problem.violation else None
    worst, scored = -INFEASIBLE if problem.maximize else INFEASIBLE, []
    for row in keys:
        array = read_only(problem.from_keys(instance, row))
        amount = violation(array) if violation else 0
        fitness = worst * (1 + amount) if amount > 0 else cost(array)
        scored.append((fitness if math.isfinite(fitness) else math.nan, array))
    return scored
