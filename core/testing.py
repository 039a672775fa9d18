"""Conformance tests for plugin authors. Each raises `AssertionError` for a broken promise.

Most take a pipeline, as a file or as tables, that names the plugin under test, and an instance as
`heurion.solve` takes it. Without an instance, the problem's `example` is used.

    def test_my_decoder():
        check_decoder({"problem.name": "mkp", "solver.decoder": "mine"})
"""

import json
import math
import pickle
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from heurion import BatchDecoder, CompiledDecoder, LLMBackend, Problem, Request, Search
from heurion.contracts import Clock, Plugin, levels_of
from heurion.contracts._binding import Binding
from heurion.contracts.decoder import INFEASIBLE
from heurion.errors import InputError, InvalidSolution
from heurion.io import Source, StrPath
from heurion.llm import Client
from heurion.pipeline import Budget, Pipeline, Registry, Settings, installed
from heurion.pipeline.catalog import describe_options
from heurion.pipeline.registry import vet_options
from heurion.solving.inputs import locate, read_instance
from heurion.solving.runner import consult, execute, run_search
from heurion.solving.scoring import score

Tables = StrPath | Mapping[str, Any]

ITERATIONS = 5
BAD_FILES = (b"", b"\n\n", b"no instance\n", b"3\n", b"1 -1 x\n\xff\x00\xfe", b"9" * 40)
BAD_SOLUTIONS: tuple[Any, ...] = (None, "text", 1.5, {"x": 1}, [None], [[]], [-1], [10**30])


def check_plugin(cls: type[Plugin]) -> None:
    """Checks that `heurion plugins` can describe a class of any kind and all its options."""
    _expect(bool(vars(cls).get("__doc__")), f"{cls.__name__} needs a docstring")
    try:
        vet_options(cls)
    except TypeError as error:
        raise AssertionError(error) from None
    for option in describe_options(cls):
        _expect(bool(option.doc), f"the option {option.name} needs a description")
    for slot in cls.slots:
        _expect(slot.default in (None, *slot.builtins), f"{slot.name} lacks its default rule")
        for name in slot.builtins:
            slot.builtin(name)


def check_problem(
    pipeline: Tables, instance: Any = None, *, registry: Registry | None = None
) -> None:
    """Checks that bad input is refused, solutions survive a file, and features are well formed."""
    resolved, instance = _prepare("problem", pipeline, instance, registry)
    problem = resolved.problem
    for data in BAD_FILES:
        _refuses(InputError, f"the file {data!r}", problem.read, Source("bad.txt", data))

    result = execute(resolved, _copy(instance), 1)

    def worth(data: Any) -> float:
        return score(problem, instance, problem.load(instance, data)).objective

    stored = json.loads(result.to_json())["solution"]
    _expect(worth(stored) == result.objective, "dump and load change a solution's objective")
    for data in BAD_SOLUTIONS:
        _refuses(InvalidSolution, f"the solution {data!r}", worth, data)
    if (bound := problem.bound(instance)) is not None:
        gap = problem.display(instance, levels_of(bound)[0]) - result.objective
        _expect(gap >= 0 if problem.maximize else gap <= 0, "a solution beats the bound")
    if problem.offers("generate"):
        first, second = (pickle.dumps(problem.generate(_rng())) for _ in range(2))
        _expect(first == second, "generate must draw all its random numbers from rng")
    if problem.offers("features"):
        _check_features(problem, instance, problem.load(instance, stored))


def _check_features(problem: Problem[Any, Any], instance: Any, solution: Any) -> None:
    items = len(problem.labels(instance))
    for name, column in problem.features(instance).items():
        _expect(np.shape(column) == (items,), f"the feature {name} needs one value an item")
        _expect(np.all((column >= 0) & (column <= 1)), f"the feature {name} leaves 0 to 1")
    picked = problem.selected(instance, solution)
    _expect(np.isin(picked, range(items)).all(), "selected must give rows of the features")
    if slot := problem.score_slot:
        lacking = slot.inputs.keys() - problem.score_inputs(instance).keys()
        _expect(not lacking, f"{slot.name} has inputs that the problem lacks: {sorted(lacking)}")


def check_decoder(
    pipeline: Tables, instance: Any = None, *, registry: Registry | None = None
) -> None:
    """Checks that any keys, with or without a prior, give a valid solution of the claimed worth."""
    resolved, instance = _prepare("decoder", pipeline, instance, registry)
    search, rng = Search(resolved, instance, 1, Clock()), _rng()
    problem, decoder = resolved.problem, resolved.decoder
    assert decoder is not None
    size = decoder.size(search)
    priors: list[Any] = [None]
    if problem.offers("features"):
        items = len(problem.labels(instance))
        priors += [rng.random(items), np.zeros(items)]
    solutions = []
    for prior in priors:
        keys = np.vstack([rng.random((12, size)), np.outer([0, 0.5, 1], np.ones(size))])
        untouched = _copy(prior)
        # All are checked only afterwards, since a solution must outlast later calls.
        for claimed, solution in _decode_all(search, keys, prior):
            levels = (math.nan,) if solution is None else score(problem, instance, solution).levels
            worth = levels[0]
            # With several levels, a decoder may return any number that ranks solutions.
            if claimed is not None and len(levels) == 1 and decoder.is_exact(search):
                agree = np.isclose(claimed, worth, rtol=1e-9, atol=0, equal_nan=True)
                _expect(agree, f"the decoder claims {claimed} for a solution worth {worth}")
            solutions += [] if solution is None else [solution]
        _expect(np.all((keys >= 0) & (keys <= 1)), "rewritten keys must stay between 0 and 1")
        _expect(np.array_equal(prior, untouched), "the decoder changes the prior")
    _expect(bool(solutions), "no keys gave a solution")
    if (start := decoder.encode(search, solutions[0])) is not None:
        fits = np.shape(start) == (size,) and np.all((start >= 0) & (start <= 1))
        _expect(fits, f"encode must give {size} keys between 0 and 1")


def _decode_all(search: Search, keys: Any, prior: Any) -> list[tuple[float | None, Any]]:
    """Returns for each row the objective that the decoder claims, if any, and the solution."""
    decoder = search.decoder
    assert decoder is not None
    if isinstance(decoder, CompiledDecoder):
        bound = Binding(decoder.kernel(search), decoder.name)
        claims = (bound(row, prior) for row in keys)
        return [(claim, None if math.isnan(claim) else bound.kernel.solution()) for claim in claims]
    claimed: Any = [None] * len(keys)
    if isinstance(decoder, BatchDecoder):
        claimed = decoder.evaluate(search, keys, prior)
        claimed = np.where(np.abs(claimed) < INFEASIBLE, claimed, np.nan)
    return list(zip(claimed, [decoder.decode(search, row, prior) for row in keys], strict=True))


def check_solver(
    pipeline: Tables, instance: Any = None, *, registry: Registry | None = None
) -> None:
    """Checks that it keeps to its budget, repeats given a seed, and offers what it has found."""
    resolved, instance = _prepare("solver", pipeline, instance, registry)
    first, second = (execute(resolved, instance, 1) for _ in range(2))
    _expect(first.iterations <= ITERATIONS, "the solver exceeds its iterations")
    _expect(first.solution == second.solution, "one seed and one thread gave two solutions")
    execute(attrs.evolve(resolved, budget=Budget(iterations=ITERATIONS, threads=2)), instance, 1)

    start = resolved.problem.load(instance, first.solution)
    execute(resolved, instance, 2, start=start)

    endless = attrs.evolve(resolved, budget=Budget(time=30, threads=1))
    search = run_search(endless, instance, 1, watch=Search.stop)
    _expect(search.clock.elapsed < 30, "the solver goes on after search.done")
    _expect(search.objective is not None, "the solver must offer a solution, however soon it ends")


def check_advisor(
    pipeline: Tables, instance: Any = None, *, registry: Registry | None = None
) -> None:
    """Checks that its advice fits the instance, repeats given a seed, and can be stored."""
    resolved, instance = _prepare("advisor", pipeline, instance, registry)
    advice = _copy(consult(resolved, instance, 1, Clock())[0])
    items = len(resolved.problem.labels(instance))
    for prior in [advice.prior, *([advice.redraw(_rng())] if advice.redraw else [])]:
        _expect(np.shape(prior) == (items,), "the prior needs one value an item")
        _expect(np.all(np.isfinite(prior) & (prior >= 0)), "the prior is negative or not finite")
    again = consult(resolved, instance, 1, Clock())[0]
    _expect(np.array_equal(advice.prior, again.prior), "one seed gave two priors")
    execute(resolved, instance, 1, advised=(advice, None)).to_json()


def check_backend(backend: LLMBackend) -> None:
    """Checks that it answers prompts side by side. This makes two short calls to its model."""
    check_plugin(type(backend))
    _expect(_copy(backend) == backend, "the backend must be picklable")
    requests = [Request(f"Reply with the number {n}.", max_tokens=20) for n in (1, 2)]
    for reply in Client(backend).ask(requests):
        for count in (reply.prompt_tokens, reply.reply_tokens):
            _expect(count is None or isinstance(count, int), "counts of tokens are int or None")


def check_evolver(pipeline: Tables, *, registry: Registry | None = None) -> None:
    """Checks that it keeps to its evaluations and resumes to the same winner. It calls `[llm]`."""
    from heurion.evolution import evolve

    with tempfile.TemporaryDirectory() as out:
        small = {f"evolve.{key}": 2 for key in ("evaluations", "train", "validation", "test")}
        small["budget.iterations"] = ITERATIONS
        first = evolve(pipeline, out, settings=small, jobs=1, registry=registry)
        best = Path(out, "best.py").read_bytes()
        again = evolve(pipeline, out, settings=small, jobs=1, registry=registry)
        _expect(first.evaluations <= 2, "the evolver exceeds its evaluations")
        same = again.winner == first.winner and Path(out, "best.py").read_bytes() == best
        _expect(same, "a resumed evolution took another course")


def _prepare(
    kind: str, pipeline: Tables, given: Any, registry: Registry | None
) -> tuple[Pipeline, Any]:
    registry = registry or installed()
    _expect(not registry.failures, "; ".join(registry.failures))
    resolved = Pipeline.resolve(Settings.gather(pipeline), registry)
    plugin = getattr(resolved, kind)
    _expect(plugin is not None, f"this pipeline has no {kind}")
    check_plugin(type(plugin))
    _expect(_copy(plugin) == plugin, f"the {kind} must be picklable, to reach workers")
    if given is None:
        instance = resolved.problem.example(_rng())
    else:
        instance, _ = read_instance(resolved.problem, locate(given, registry))
    return attrs.evolve(resolved, budget=Budget(iterations=ITERATIONS, threads=1)), instance


def _refuses(refusal: type[Exception], what: str, call: Callable[[Any], Any], given: Any) -> None:
    try:
        with suppress(refusal):
            call(given)
            raise AssertionError("it was accepted")
    except Exception as error:
        raise AssertionError(f"{what} must raise {refusal.__name__}, but: {error!r}") from error


def _copy(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


def _rng() -> np.random.Generator:
    return np.random.default_rng(0)


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)
