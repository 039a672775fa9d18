"""`heurion check` as a function."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from heurion.contracts import Problem
from heurion.errors import InvalidSolution
from heurion.io import Source, StrPath
from heurion.pipeline import Registry, Settings, choose, installed
from heurion.solving.inputs import admitting_guess, locate, name_problem, read_instance
from heurion.solving.outputs import is_table
from heurion.solving.result import Result
from heurion.solving.scoring import Score, agree, score


def check(
    instance: Any,
    result: Result | StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> float:
    """Checks a result or an exported plan, and returns its objective. Raises `InvalidSolution`.

    The problem's options are those in the result, overridden by `settings`.
    """
    return audit(instance, result, Settings.gather(settings), registry or installed()).objective


def audit(instance: Any, result: Result | StrPath, settings: Settings, registry: Registry) -> Score:
    """Does what `check` does, and returns every measure of the solution."""
    settings.refuse_typed(*settings.without("problem"), since="check reads only [problem]")
    given = locate(instance, registry)
    if not isinstance(result, Result) and is_table(result):
        chosen = name_problem(given, settings, registry)
        with admitting_guess(chosen, given):
            return _score(choose("problem", chosen, registry), given, Source.open(result))
    if not isinstance(result, Result):
        result = Result.load(result)
    chosen = Settings.gather(result.pipeline, {"problem.name": result.problem}, settings)
    found = _score(choose("problem", chosen, registry), given, result.solution)
    claimed = result.objective
    if not _confirms(found, result):
        worth = found.objective
        raise InvalidSolution(f"the result claims {claimed!r}, but its solution is worth {worth}")
    if result.status == "optimal" and found.estimate:
        raise InvalidSolution("the result is called optimal, but its objective is an estimate")
    if result.status == "optimal" and result.bound != claimed:
        raise InvalidSolution(f"the result is called optimal, but its bound is {result.bound}")
    return found


def _confirms(found: Score, result: Result) -> bool:
    claimed = result.objective
    if not isinstance(claimed, int | float) or not abs(claimed) < 1e308:
        return False
    if found.estimate:  # another sample may differ, but seldom by the interval's whole width
        return abs(claimed - found.objective) <= found.estimate["high"] - found.estimate["low"]
    return agree(claimed, found.objective, 1e-15)


def _score(problem: Problem[Any, Any], given: Any, data: Any) -> Score:
    if isinstance(data, Source) and not problem.exporter(Path(data.name)):
        raise data.error("this is not a result file")
    instance, _ = read_instance(problem, given)
    problem.prepare(instance)
    return score(problem, instance, problem.load(instance, data))
