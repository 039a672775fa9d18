"""`heurion check` as a function."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from heurion.contracts import Problem
from heurion.errors import InvalidSolution
from heurion.io.files import Source, StrPath
from heurion.pipeline import Settings
from heurion.pipeline.pipeline import choose
from heurion.pipeline.registry import Registry, installed
from heurion.solving.inputs import locate, name_problem, read_instance
from heurion.solving.outputs import is_table
from heurion.solving.result import Result


def check(
    instance: Any,
    result: Result | StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> float:
    """The recomputed objective of a result or an exported plan. Raises `InvalidSolution`.

    The problem's options are those in the result, overridden by `settings`.
    """
    registry = registry or installed()
    overrides = Settings.gather(settings)
    overrides.refuse_typed(*overrides.without("problem"), since="check reads only [problem]")
    given = locate(instance, registry)
    if not isinstance(result, Result) and is_table(result):
        chosen = name_problem(given, overrides, registry)
        return _score(choose("problem", chosen, registry), given, Source.open(result))
    if not isinstance(result, Result):
        result = Result.load(result)
    chosen = Settings.gather(result.pipeline, {"problem.name": result.problem}, overrides)
    objective = _score(choose("problem", chosen, registry), given, result.solution)
    claimed = result.objective
    is_number = isinstance(claimed, int | float) and abs(claimed) < 1e308
    if not is_number or not math.isclose(objective, claimed, rel_tol=1e-15):
        raise InvalidSolution(
            f"the result claims {claimed!r}, but its solution is worth {objective}"
        )
    if result.status == "optimal" and result.bound != claimed:
        raise InvalidSolution(f"the result is called optimal, but its bound is {result.bound}")
    return objective


def _score(problem: Problem[Any, Any], given: Any, data: Any) -> float:
    if isinstance(data, Source) and not problem.exporter(Path(data.name)):
        raise data.error("this is not a result file")
    instance, _ = read_instance(problem, given)
    return problem.display(instance, problem.check(instance, problem.load(instance, data)))
