"""Lets a heuristic search hand a small shop to CP-SAT when it has stopped improving."""

import math
import sys
import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING

from heurion import Search
from heurion.plugins.cpsat import limits
from heurion.plugins.cpsat.ways import TooLarge
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import MAKESPAN

if TYPE_CHECKING:
    from heurion.plugins.cpsat.exact import ExactSearch

SECONDS_PER_ITERATION, WORK_PER_SECOND = 1e-6, 0.25
"""A run by iterations must repeat, so it reckons its seconds from moves and deterministic time."""
IMPORT_SECONDS = 0.7
FIRST_SLICE, GROWTH = 0.7, 9
"""The seconds of the first attempt, and the factor to the next. Each begins afresh."""
SLICE_PER_IDLE = 6
"""An attempt may take so many times as long as the search has gone without a gain."""
SMALL_IDLE = 0.15
"""On a small shop, so many seconds without a gain justify any attempt."""
HEAD_START = 0.05
"""A small shop's brief first attempt waits for no stall, but only for the search to have had these
seconds, in which it often meets its bound."""
LAST_SLICE = 3.0
"""The seconds for a shop on which the search has converged."""

SMALL_SHOP, MAX_VARIABLES = 60, 20_000
ONE_SECOND_SIZE, DOUBLING_SIZE = 100, 25
"""A proof takes about a second for a job shop of so many operations, and doubles with so many."""
LIKELY_SHARE, UNLIKELY_SHARE, LUCK = 0.7, 0.2, 8
"""The budget's shares for a proof that should fit, and for one that must be `LUCK` times easier."""

PARAMETERS = {
    "num_workers": 1,
    "cp_model_probing_level": 0,
    "new_linear_propagation": False,
    "transitive_precedences_work_limit": 0,
    "use_sat_inprocessing": False,
    "use_overload_checker_in_cumulative": True,
    "use_timetable_edge_finding_in_cumulative": True,
}
"""These were the fastest at proving job shops of 100 to 150 operations, and hybrid flow shops."""
SHORT_JOB = 2.5
"""With fewer operations per job, a proof is mostly about loads, which needs linear programming."""


class Prover:
    """Decides when CP-SAT gets a turn and for how long. Any of the search's threads may call it.

    It does nothing without OR-Tools, or on a shop that is too large for the budget.
    """

    def __init__(self, search: Search) -> None:
        self._search, self._lock = search, threading.Lock()
        self._exact: ExactSearch | None = None
        self._is_timed = search.iteration_limit is None
        budget = min(
            math.inf if search.time_limit is None else search.time_limit,
            (search.iteration_limit or math.inf) * SECONDS_PER_ITERATION,
        )
        self._allowance = budget * _share(search.instance, budget)
        self._is_small = search.instance.operations <= SMALL_SHOP
        shop: Shop = search.instance
        self._has_choices = shop.flexible or shop.has_setups or shop.workers > 0
        # Without choices there is only one way to try, so a short attempt would only be repeated.
        skips_first = self._is_small and not self._has_choices
        self._slice, self._spent = FIRST_SLICE * (GROWTH if skips_first else 1), 0.0
        self._best, self._gained_at = search.levels, self._searched()

    def attempt(self) -> None:
        """Tries a proof if the search has stalled for long enough. Call it between walks."""
        if self._allowance <= self._spent or not self._lock.acquire(blocking=False):
            return
        try:
            if self._best != self._search.levels:
                self._best, self._gained_at = self._search.levels, self._searched()
            seconds = min(self._slice, self._allowance - self._spent)
            needed = min(seconds / SLICE_PER_IDLE, SMALL_IDLE if self._is_small else math.inf)
            is_brief = self._is_small and self._slice == FIRST_SLICE
            is_stalled = self._searched() - self._gained_at >= needed
            if is_stalled or (is_brief and self._searched() >= HEAD_START):
                self._run(seconds)
        finally:
            self._lock.release()

    def finish(self) -> None:
        """Makes a last attempt, before a search that has converged ends early."""
        with self._lock:
            if self._spent < LAST_SLICE:
                self._run(min(LAST_SLICE, self._allowance - self._spent))
            self._allowance = 0

    def _searched(self) -> float:
        """Returns the seconds that the search itself has had."""
        if self._is_timed:
            return self._search.clock.elapsed - self._spent
        return self._search.iterations * SECONDS_PER_ITERATION

    def _run(self, seconds: float) -> None:
        search, began = self._search, self._search.clock.elapsed
        left = math.inf if search.time_limit is None else search.time_limit - began
        too_late = left < IMPORT_SECONDS and "ortools.sat.python.cp_model" not in sys.modules
        if seconds <= 0 or search.done or too_late:
            return
        try:
            from heurion.plugins.cpsat.exact import ExactSearch
        except ImportError:  # a broken installation of an extra must not cost the result
            self._allowance = 0
            return
        shop: Shop = search.instance
        is_about_loads = self._has_choices and shop.operations < SHORT_JOB * shop.jobs
        turns = {is_about_loads: seconds}
        if self._has_choices and not self._spent:  # either way can be a hundred times as fast
            turns[not is_about_loads] = seconds / 2
        self._exact = self._exact or ExactSearch(search)
        try:
            for uses_lp, turn in turns.items():
                limit = (math.inf, turn) if self._is_timed else (turn * WORK_PER_SECOND, math.inf)
                self._exact.run(
                    *limit, only_better=True, linearization_level=int(uses_lp), **PARAMETERS
                )
        except TooLarge:
            self._allowance = 0
        self._spent += search.clock.elapsed - began if self._is_timed else sum(turns.values())
        self._slice *= GROWTH


def _share(shop: Shop, budget: float) -> float:
    """Returns the share of the budget that attempts at a proof may take."""
    size = float(shop.operations)
    if size > SMALL_SHOP:  # choices, setups and sums each make a proof harder
        size *= math.sqrt(limits.choices(shop) / size)
        size *= (1.5 if shop.has_setups else 1) * (1 if shop.objective == MAKESPAN else 1.5)
    doublings = (size - ONE_SECOND_SIZE) / DOUBLING_SIZE
    if budget * SLICE_PER_IDLE < FIRST_SLICE or doublings > math.log2(budget * LUCK):
        return 0
    if not find_spec("ortools") or limits.variables(shop) > MAX_VARIABLES or limits.refusal(shop):
        return 0
    return LIKELY_SHARE if doublings <= math.log2(budget) else UNLIKELY_SHARE
