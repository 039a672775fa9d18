"""`heurion solve` as a function."""

from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from heurion.contracts import Clock, Problem, Search
from heurion.errors import InputError, InvalidSolution
from heurion.io import Source, StrPath
from heurion.pipeline import Pipeline, Registry, Settings, installed
from heurion.pipeline.pipeline import COMMAND_TABLES
from heurion.solving.inputs import admitting_guess, locate, name_problem, read_instance
from heurion.solving.outputs import Outputs, is_table
from heurion.solving.result import RESULT, Result
from heurion.solving.runner import execute


def solve(
    instance: Any,
    *,
    problem: str | type[Problem[Any, Any]] | None = None,
    pipeline: StrPath | Mapping[str, Any] | None = None,
    time: float | None = None,
    iterations: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    settings: Mapping[str, Any] | None = None,
    start: Result | StrPath | None = None,
    out: StrPath | None = None,
    plot: StrPath | None = None,
    watch: Callable[[Search], None] | None = None,
    registry: Registry | None = None,
    **options: Any,
) -> Result:
    """Solves a file, a built-in instance such as "ta01", or an object such as a networkx graph.

    `problem` is a name, or a class of your own. `pipeline` is a TOML file or its tables, `settings`
    overrides it by dotted key, and further keywords are the problem's options:
    `solve(graph, k=32, d=2)`. `watch` is handed the search before it begins, to follow or stop it
    from another thread. Ctrl-C raises `Interrupted`, which holds the best result so far.
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0, not {seed!r}")
    if isinstance(problem, type):
        registry = registry or Registry([problem])
        problem = problem.name
    registry = registry or installed()
    clock = Clock()
    chosen = Settings.gather(pipeline)
    if iterations is not None:
        chosen = chosen.without("budget.time")
    chosen += Settings.gather(
        settings,
        {"problem": {"name": problem, **options}},
        {"budget": {"time": time, "iterations": iterations, "threads": threads}},
    )
    given = locate(instance, registry)
    chosen = name_problem(given, chosen, registry)
    resolved = Pipeline.resolve(chosen, registry)
    chosen.refuse_typed(*COMMAND_TABLES, "problem.instances", since="solve makes one run")
    if not resolved.asks_model:
        chosen.refuse_typed("llm", since="no advisor asks a model; add --set advisor.name=llm")
    # A result may be continued in place, but a plan may hold the planner's own notes.
    plan = start if is_table(start) else None
    save = Outputs(resolved, [instance, pipeline, plan], out, plot).write
    with admitting_guess(chosen, given):
        instance, about = read_instance(resolved.problem, given)
    first = None
    if start is not None:
        with clock.paused():  # checking the start would otherwise compile on the clock
            resolved.problem.prepare(instance)
        instance, first = _resume(resolved.problem, instance, start)
        about["summary"] = resolved.problem.summarize(instance)
    return execute(
        resolved, instance, int(seed), about, clock=clock, start=first, watch=watch, keep=save
    )


def _resume(problem: Problem[Any, Any], instance: Any, start: Result | StrPath) -> tuple[Any, Any]:
    source = None if isinstance(start, Result) else Source.open(start)
    earlier: Any = source or start
    if source and not problem.exporter(Path(source.name)):
        earlier = RESULT.read(source)
    if isinstance(earlier, Result):
        earlier = earlier.solution
    try:
        instance, solution = problem.resume(instance, earlier)
        problem.check(instance, solution)
    except InvalidSolution as error:
        raise InputError(f"cannot start from this: {error}", source and source.name) from None
    return instance, solution
