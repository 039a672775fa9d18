"""Runs CP-SAT on a search's shop, one level of the objective after another."""

import math
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from typing import Any

from ortools.sat.python import cp_model

from heurion import InputError, Search
from heurion.plugins.cpsat.constraints import ShopModel
from heurion.plugins.cpsat.levels import Measures
from heurion.plugins.cpsat.limits import MAX_VALUE, horizon
from heurion.plugins.cpsat.ways import TooLarge
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.retiming import close_gaps

POLL_SECONDS = 0.02


class ExactSearch:
    """A model of the shop, which offers its schedules and its bounds to the search."""

    def __init__(self, search: Search) -> None:
        self._search, self._shop = search, search.instance
        self._levels: list[tuple[Any, int]] = []
        self._deadline = math.inf
        self.work = 0.0
        """The deterministic time that CP-SAT has spent. A unit takes a few seconds."""

    def run(self, work: float, seconds: float, *, only_better: bool, **parameters: Any) -> None:
        """Searches until all levels are proved, the search is done, or a limit is reached.

        With `only_better`, CP-SAT does not look for a schedule as good as the best one, which
        suits a proof. Otherwise it starts from the best. `parameters` are CP-SAT's own. Raises
        `TooLarge` if the shop has no model of a useful size.
        """
        work_limit, self._deadline = self.work + work, self._search.clock.elapsed + seconds
        with suppress(TimeoutError):
            for level in range(len(self._shop.objective.levels)):
                if not self._is_proved(level) and self.work < work_limit:
                    self._check_time()
                    self._minimize(level, _solver(work_limit - self.work, parameters), only_better)
                if not self._is_proved(level):
                    return

    @cached_property
    def _stated(self) -> ShopModel:
        return ShopModel(self._shop, horizon(self._shop, self._search.levels), self._check_time)

    @cached_property
    def _measures(self) -> Measures:
        return Measures(self._stated)

    @property
    def _must_stop(self) -> bool:
        return self._search.done or self._search.clock.elapsed >= self._deadline

    def _check_time(self) -> None:
        if self._must_stop:
            raise TimeoutError

    def _is_proved(self, level: int) -> bool:
        levels, bounds = self._search.levels, self._search.bounds
        return level < min(len(levels), len(bounds)) and levels[level] <= bounds[level]

    def _minimize(self, level: int, solver: cp_model.CpSolver, only_better: bool) -> None:
        search = self._search
        best = search.levels
        while len(self._levels) <= level:
            self._levels.append(
                self._measures.level(self._shop.objective.levels[len(self._levels)])
            )
        if best and not only_better:
            self._stated.hint(search.solution)
        model = self._stated.model.clone()
        for (expression, factor), value in zip(self._levels[:level], best, strict=False):
            model.add(expression <= _whole(value * factor))
        # The excess over the known bound is minimised, since CP-SAT's bound is 0 until it has one.
        expression, factor = self._levels[level]
        least = _whole(search.bounds[level] * factor)
        most = _whole(best[level] * factor) - least if best else MAX_VALUE
        if best and abs(least) + most > MAX_VALUE:
            raise TooLarge(f"its objective can exceed {MAX_VALUE:.0e}")
        excess = model.new_int_var(0, max(most - 1, 0) if only_better else most, "")
        model.add(expression == least + excess)
        model.minimize(excess)

        status = self._solve(solver, model)
        if status == cp_model.MODEL_INVALID:
            raise TooLarge("its times and weights are too large to multiply")
        if status == cp_model.INFEASIBLE and not best:
            raise InputError("this shop has no schedule that keeps all its pins and calendars")
        proved = most if status == cp_model.INFEASIBLE else _whole(solver.best_objective_bound)
        bound: float = least + min(max(proved, 0), most)
        if search.levels and bound >= _whole(search.levels[level] * factor):
            bound = search.levels[level]  # exactly, whatever fractional weights have rounded
        elif factor > 1:
            bound /= factor
        search.tighten((*search.bounds[:level], bound))

    def _solve(self, solver: cp_model.CpSolver, model: cp_model.CpModel) -> Any:
        """Solves on another thread, so that this one sees Ctrl-C and the end of the search."""
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(solver.solve, model, _Listener(self))
            try:
                while wait([running], POLL_SECONDS).not_done and not self._must_stop:
                    pass
            finally:
                while not running.done():  # a request to stop is lost if the solver has not begun
                    solver.stop_search()
                    wait([running], POLL_SECONDS)
        status = running.result()
        self.work += solver.deterministic_time
        return status

    def offer(self, found: Any) -> None:
        """Offers one of CP-SAT's solutions, without needless waiting unless that makes it worse."""
        schedule = self._stated.schedule(found)
        for each in (close_gaps(self._shop, schedule), schedule):
            self._search.offer(evaluate(self._shop, each), each)


def _solver(work: float, parameters: dict[str, Any]) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_deterministic_time = work
    for name, value in parameters.items():
        if hasattr(solver.parameters, name):  # tuning parameters come and go
            setattr(solver.parameters, name, value)
    return solver


def _whole(value: float) -> int:
    """Rounds up, unless the value is a whole number but for rounding errors."""
    nearest = round(value)
    return (
        nearest if math.isclose(value, nearest, rel_tol=1e-13, abs_tol=1e-6) else math.ceil(value)
    )


class _Listener(cp_model.CpSolverSolutionCallback):
    def __init__(self, exact: ExactSearch) -> None:
        super().__init__()
        self._exact = exact

    def on_solution_callback(self) -> None:
        self._exact.offer(self)
