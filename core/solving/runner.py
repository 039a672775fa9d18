"""Runs a resolved pipeline once: advice, search, check."""

import math
import platform
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from heurion.contracts import Advice, Consultation
from heurion.errors import HeurionError, InputError, InvalidSolution
from heurion.llm import Client
from heurion.pipeline import Budget, Pipeline
from heurion.solving.clock import Clock
from heurion.solving.result import Result
from heurion.solving.scoring import Score, agree, score
from heurion.solving.search import Search


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `result` holds the best solution so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def consult(
    pipeline: Pipeline, instance: Any, seed: int, clock: Clock
) -> tuple[Advice, dict[str, Any] | None]:
    """The advisor's advice, and what its calls to a model took."""
    advisor = pipeline.advisor
    assert advisor is not None

    def solve(instance: Any, advice: Advice | None, iterations: int) -> Search:
        brief = attrs.evolve(pipeline, budget=Budget(iterations=iterations, threads=1))
        search = Search(brief, instance, seed, Clock())
        search.advice = advice
        explore(brief, search)
        return search

    client = Client(pipeline.llm, clock.paused) if pipeline.llm and advisor.uses_model else None
    rng = np.random.default_rng([seed, 1])  # a stream apart from the search's
    limit = pipeline.budget.seconds
    seconds = math.inf if limit is None or advisor.offline else limit
    with clock.paused() if advisor.offline else nullcontext():
        advice = advisor.advise(
            Consultation(pipeline.problem, instance, rng, pipeline.rules, solve, client, seconds)
        )
    return advice, client.usage() if client else None


def explore(pipeline: Pipeline, search: Search) -> None:
    """Lets the solver search, from the problem's bound and any starting solution."""
    if not search.bounds:  # a caller with many runs on one instance works it out once
        search.tighten(search.problem.bound(search.instance))
    if search.start is not None:
        search.offer(search.problem.check(search.instance, search.start), search.start)
    pipeline.solver.solve(search)


def execute(
    pipeline: Pipeline,
    instance: Any,
    seed: int,
    *,
    about: dict[str, Any] | None = None,
    clock: Clock | None = None,
    start: Any = None,
    advised: tuple[Advice, dict[str, Any] | None] | None = None,
    watch: Callable[[Search], None] | None = None,
    keep: Callable[[Result, Any, Any], None] | None = None,
) -> Result:
    """`advised` is an earlier outcome of `consult`, to use instead of asking again.

    `keep` is handed the result, the instance and the solution, also after Ctrl-C.
    """
    if start is None and (key := pipeline.problem.start_needed_by()):
        raise InputError(f"problem.{key} needs an earlier plan: pass --start")
    if reason := pipeline.solver.refusal(pipeline.problem, instance):
        raise InputError(f"the solver {pipeline.solver.name!r} cannot solve this: {reason}")
    search = Search(pipeline, instance, seed, clock or Clock())
    with search.clock.paused():
        pipeline.problem.prepare(instance)
    search.start = start
    if watch:
        watch(search)
    if pipeline.advisor and not advised:
        advised = consult(pipeline, instance, seed, search.clock)
    search.advice, usage = advised or (None, None)
    interrupted = False
    try:
        explore(pipeline, search)
    except KeyboardInterrupt:
        if search.objective is None:
            raise
        interrupted = True
    result = attrs.evolve(_conclude(pipeline, search), seed=seed, instance=about or {}, usage=usage)
    if keep:
        keep(result, instance, search.solution)
    if interrupted:
        raise Interrupted(result)
    return result


def verify(pipeline: Pipeline, search: Search) -> Score:
    """Has the checker confirm the solver's best solution, and what the solver says it is worth."""
    solver = pipeline.solver.name
    if not search.levels:
        raise HeurionError(f"the solver {solver!r} found no solution")
    found = score(pipeline.problem, search.instance, search.solution)
    for claimed, worth in zip(search.levels, found.levels, strict=False):
        if not found.estimate and not agree(claimed, worth, 1e-9):
            raise InvalidSolution(
                f"the solver {solver!r} reported {claimed} for a solution worth {worth}"
            )
    return found


def _conclude(pipeline: Pipeline, search: Search) -> Result:
    seconds, problem = search.clock.elapsed, pipeline.problem
    found = verify(pipeline, search)
    shown = partial(problem.display, search.instance)
    bound = None if search.bound is None else shown(search.bound)
    is_optimal = not (
        bound is None or found.estimate or search.better(search.bounds[0], search.levels[0])
    )
    return Result(
        problem=problem.name,
        objective=found.objective,
        bound=bound,
        status="optimal" if is_optimal else "feasible",
        levels=(found.objective, *found.levels[1:]),
        objectives=found.objectives,
        estimate=found.estimate,
        remarks=found.remarks,
        seconds=round(seconds, 3),
        iterations=search.iterations,
        threads=search.threads,
        pipeline=pipeline.tables(),
        rules={slot: rule.text for slot, rule in pipeline.rules.items()},
        advice=dict(search.advice.record) if search.advice else None,
        notes=search.notes,
        versions=dict(_versions()),
        trace=[[time, iterations, shown(value)] for time, iterations, value in search.trace],
        solution=problem.dump(search.instance, search.solution),
    )


@cache
def _versions() -> dict[str, str]:
    return {
        "heurion": version("heurion"),
        "numpy": np.__version__,
        "python": platform.python_version(),
    }
