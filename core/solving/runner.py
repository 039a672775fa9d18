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

from heurion.contracts import Advice, Clock, Consultation, Objective, Search
from heurion.errors import HeurionError, InputError, InvalidSolution
from heurion.llm import Client
from heurion.pipeline import Budget, Pipeline
from heurion.solving.result import Result
from heurion.solving.scoring import Score, agree, score


class Interrupted(KeyboardInterrupt):
    """Raised for Ctrl-C during a search. `result` holds the best solution so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def consult(
    pipeline: Pipeline, instance: Any, seed: int, clock: Clock
) -> tuple[Advice, dict[str, Any] | None]:
    """Asks the advisor. Returns its advice, and the calls and tokens that it took."""
    advisor = pipeline.advisor
    assert advisor is not None

    def solve(instance: Any, advice: Advice | None, iterations: int) -> Search:
        budget = Budget(iterations=iterations, threads=1)
        brief = attrs.evolve(pipeline, advisor=None, budget=budget)
        return run_search(brief, instance, seed, advised=(advice, None))

    client = Client(pipeline.llm, clock.paused) if pipeline.llm and advisor.uses_model else None
    rng = np.random.default_rng([seed, 1])  # a stream apart from the search's
    limit = pipeline.budget.seconds
    seconds = math.inf if limit is None or advisor.offline else limit
    consultation = Consultation(
        pipeline.problem, instance, rng, pipeline.rules, solve, client, seconds, clock.paused
    )
    with clock.paused() if advisor.offline else nullcontext():
        advice = advisor.advise(consultation)
    return advice, client.usage() if client else None


def run_search(
    pipeline: Pipeline,
    instance: Any,
    seed: int,
    *,
    clock: Clock | None = None,
    start: Any = None,
    bound: Objective | None = None,
    advised: tuple[Advice | None, dict[str, Any] | None] | None = None,
    watch: Callable[[Search], None] | None = None,
) -> Search:
    """Gets the advice and lets the solver search. It is the only caller of a solver.

    `bound` is the problem's bound and `advised` the outcome of `consult`, for a caller that has
    them already. `watch` is handed the search before it begins. Nothing is checked: see `verify`.
    """
    pipeline = pipeline.suited_to(instance)
    problem, solver = pipeline.problem, pipeline.solver
    if start is None and (key := problem.start_needed_by()):
        raise InputError(f"problem.{key} needs an earlier plan: pass --start")
    if reason := solver.refusal(problem, instance):
        raise InputError(f"the solver {solver.name!r} cannot solve this: {reason}")
    search = Search(pipeline, instance, seed, clock or Clock())
    search.start = start
    with search.clock.paused():
        problem.prepare(instance)
    if watch:
        watch(search)
    if pipeline.advisor and not advised:
        advised = consult(pipeline, instance, seed, search.clock)
    search.advice, search.usage = advised or (None, None)
    search.tighten(problem.bound(instance) if bound is None else bound)
    only = problem.only_solution(instance)
    if (first := only if start is None else start) is not None:
        search.offer(problem.check(instance, first), first)
    if only is None and not search.proved and (start is None or not problem.keeps_start(instance)):
        solver.solve(search)
    return search


def execute(
    pipeline: Pipeline,
    instance: Any,
    seed: int,
    about: dict[str, Any] | None = None,
    *,
    watch: Callable[[Search], None] | None = None,
    keep: Callable[[Result, Any, Any], None] | None = None,
    **arguments: Any,
) -> Result:
    """Calls `run_search`, which takes the further arguments, and returns the checked result.

    `about` describes the instance in the result. `keep` is handed the result, the instance and the
    solution, also after Ctrl-C.
    """
    pipeline = pipeline.suited_to(instance)
    searches: list[Search] = []

    def follow(search: Search) -> None:
        searches.append(search)
        if watch:
            watch(search)

    def finish() -> Result:
        search = searches[0]
        result = attrs.evolve(_conclude(pipeline, search), seed=seed, instance=about or {})
        if keep:
            keep(result, instance, search.solution)
        return result

    try:
        run_search(pipeline, instance, seed, watch=follow, **arguments)
        return finish()
    except KeyboardInterrupt:  # it may also come while the result is being checked or written
        if not searches or not searches[0].levels:
            raise
        raise Interrupted(finish()) from None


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
    if bound is not None and found.estimate and search.better(found.objective, bound):
        bound = found.objective  # noise can carry an estimate past it, and a looser bound holds
    meets_bound = bound is not None and not search.better(search.bounds[0], search.levels[0])
    return Result(
        problem=problem.name,
        objective=found.objective,
        bound=bound,
        status="optimal" if meets_bound and not found.estimate else "feasible",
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
        usage=search.usage,
        notes=search.notes,
        versions=dict(_versions()),
        trace=[[time, iterations, shown(value)] for time, iterations, value in search.trace],
        solution=problem.dump(search.instance, search.solution),
    )


@cache
def _versions() -> dict[str, str]:
    python = platform.python_version()
    return {"heurion": version("heurion"), "numpy": np.__version__, "python": python}
