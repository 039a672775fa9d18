"""A run in progress: what a metaheuristic is given, and where it reports."""

import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any

import numpy as np

from heurion.contracts.advisor import Advice
from heurion.contracts.clock import Clock
from heurion.contracts.objective import Levels, Objective, levels_of
from heurion.errors import InputError
from heurion.rules import Rule

if TYPE_CHECKING:
    from heurion.pipeline import Pipeline

MAX_TRACE = 512


class _Rules(dict[str, Rule]):
    """Tells the user what to do when a plugin asks for a slot that has no rule."""

    def __missing__(self, slot: str) -> Rule:
        raise InputError(
            f"the slot {slot!r} has no rule: pass --set rules.{slot}=FILE, or list the slot in the"
            " plugin's `slots` with a default"
        )


class Search:
    """Holds the inputs, the budget and the best solution. All methods are safe across threads."""

    def __init__(self, pipeline: "Pipeline", instance: Any, seed: int, clock: Clock) -> None:
        self.problem = pipeline.problem
        self.instance = instance
        self.decoder = pipeline.decoder
        self.rules: Mapping[str, Rule] = _Rules(pipeline.rules)
        """The rule for each slot, by the slot's name."""
        self.advice: Advice | None = None
        self.usage: dict[str, Any] | None = None
        """The calls to a model that the advice took, and their tokens."""
        self.start: Any = None
        """The solution of `--start`, if any. It has been offered already."""
        self.rng = np.random.default_rng(seed)
        self.threads = pipeline.budget.cores
        self.clock = clock
        self.time_limit = pipeline.budget.seconds
        self.time_is_default = pipeline.budget.time is None and self.time_limit is not None
        """Whether the user set no limit, so that a solver with no more to gain may end early."""
        self.iteration_limit = pipeline.budget.iterations

        self.iterations = 0
        self.levels: Levels = ()
        """The best solution's objective, with all its levels. It is empty until one is offered."""
        self.solution: Any = None
        self.bounds: Levels = ()
        """The tightest bound on each level, for as many levels as have one."""
        self.trace: list[tuple[float, int, float]] = []
        """(seconds, iterations, objective) of gains on the first level, at most `MAX_TRACE`."""
        self.notes: dict[str, Any] = {}
        """JSON data that the solver adds to the result file."""
        self.on_improvement: Callable[[float, Any], None] | None = None
        """Is told of each solution that `offer` keeps, under the lock, so it must be quick."""

        self._stopped = False
        self._lock = threading.Lock()

    @property
    def progress(self) -> float:
        """The share of the budget that is spent, from 0 to 1. Adapt to this, not to the clock."""
        by_iterations = self.iterations / (self.iteration_limit or math.inf)
        if self.time_limit is None:
            return min(by_iterations, 1.0)
        return min(max(by_iterations, self.clock.elapsed / max(self.time_limit, 1e-9)), 1.0)

    @property
    def objective(self) -> float | None:
        """The first level of the best solution's objective, or None before any is offered."""
        return self.levels[0] if self.levels else None

    @property
    def bound(self) -> float | None:
        """The bound on the first level, or None if there is none."""
        return self.bounds[0] if self.bounds else None

    @property
    def proved(self) -> bool:
        """Whether the best solution meets a bound on every level."""
        levels, bounds = self.levels, self.bounds
        return 0 < len(levels) <= len(bounds) and not self.better(bounds, levels)

    @property
    def done(self) -> bool:
        """Whether the budget is spent, the best solution is proved, or `stop` was called."""
        return self._stopped or self.proved or self.progress >= 1

    def better(self, objective: Objective, than: Objective) -> bool:
        """Whether one objective beats another, on the levels that both have."""
        ours = objective if isinstance(objective, tuple) else (objective,)
        theirs = than if isinstance(than, tuple) else (than,)
        ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
        return ours > theirs if self.problem.maximize else ours < theirs

    def allowance(self, iterations: int) -> int:
        """Returns as many of these iterations as the budget has left."""
        if self.iteration_limit is None:
            return iterations
        return max(0, min(iterations, self.iteration_limit - self.iterations))

    def spend(self, iterations: int = 1) -> None:
        """Counts iterations against the budget. Under `--iterations`, only this ends a run."""
        with self._lock:
            self.iterations += iterations

    def improves(self, objective: Objective) -> bool:
        """Whether `offer` would keep this objective. Ask first if a solution is costly to build."""
        return not self.levels or self.better(objective, self.levels)

    def offer(self, objective: Objective, solution: Any) -> None:
        """Keeps the solution if it is the best so far. The caller must not change it later."""
        with self._lock:
            if self.improves(objective):
                self._keep(levels_of(objective), solution)

    def revise(self, objective: Objective, solution: Any) -> None:
        """Keeps the solution whatever came before, as when a larger sample corrects an estimate."""
        with self._lock:
            self._keep(levels_of(objective), solution)

    def _keep(self, levels: Levels, solution: Any) -> None:
        if levels[0] != self.objective:
            if len(self.trace) >= MAX_TRACE:
                del self.trace[1::2]
            self.trace.append((round(self.clock.elapsed, 4), self.iterations, levels[0]))
        self.levels, self.solution = levels, solution
        if self.on_improvement:
            self.on_improvement(levels[0], solution)

    def tighten(self, bound: Objective | None) -> None:
        """Reports a proof that no solution beats `bound`. Each level keeps its tightest bound.

        A later level need only hold for solutions that are optimal in the earlier ones.
        """
        if bound is None:
            return
        tightest = min if self.problem.maximize else max
        with self._lock:
            old, new = self.bounds, levels_of(bound)
            self.bounds = (*map(tightest, old, new), *old[len(new) :], *new[len(old) :])

    def stop(self) -> None:
        """Makes the search `done`."""
        self._stopped = True

    def parallel(self, work: Callable[[np.random.Generator], None]) -> None:
        """Runs `work` once on each thread, with a random generator of its own.

        Ctrl-C, or an error in one thread, makes the search `done` and lets the others finish.
        """
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                running = {pool.submit(work, rng) for rng in self.rng.spawn(self.threads)}
                while running:  # on Windows, only a timed wait can be interrupted
                    finished, running = wait(running, 0.2, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
            except BaseException:
                self.stop()
                raise
