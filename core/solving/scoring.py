"""What the problem's checker says of a solution, in the user's units."""

import math
from typing import Any

import attrs

from heurion.contracts import Estimate, Levels, Problem, levels_of


@attrs.frozen(kw_only=True)
class Score:
    """The worth of a valid solution. Fields without a note are those of `Result`."""

    levels: Levels
    """What the checker returned, in the problem's own units."""
    objective: float
    objectives: dict[str, float]
    estimate: dict[str, float] | None
    remarks: dict[str, str]


def score(problem: Problem[Any, Any], instance: Any, solution: Any) -> Score:
    """Checks and measures a solution. Raises `InvalidSolution`."""
    levels = levels_of(problem.check(instance, solution))
    value, estimate = levels[0], None
    if isinstance(value, Estimate):
        low, high = problem.display(instance, value.low), problem.display(instance, value.high)
        estimate = {"low": low, "high": high, "confidence": value.confidence}
        value = float(value)
    measures = problem.measures(instance, solution)
    return Score(
        levels=levels,
        objective=problem.display(instance, value),
        objectives=dict(zip(measures, levels_of(tuple(measures.values())), strict=True)),
        estimate=estimate,
        remarks=dict(problem.remarks(instance, solution)),
    )


def agree(first: float, second: float, tolerance: float) -> bool:
    """Whether two values are equal: whole numbers exactly, others within a relative tolerance."""
    if isinstance(first, int) and isinstance(second, int):
        return first == second
    return math.isclose(first, second, rel_tol=tolerance)
