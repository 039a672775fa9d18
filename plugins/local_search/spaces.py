"""What the local search walks through: a problem's own solutions, or a decoder's keys."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurion.contracts import AssignmentProblem, CompiledDecoder, Decoder, Search, SubsetProblem
from heurion.contracts.advisor import checked_prior
from heurion.contracts.decoder import Vector, decode_and_offer
from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction
from heurion.errors import InvalidSolution
from heurion.plugins.local_search._annealer import Annealer
from heurion.plugins.local_search._groups import AssignmentMoves, SubsetMoves
from heurion.plugins.local_search._measure import DecoderFunction, Function, Measure
from heurion.plugins.local_search._moves import Moves
from heurion.plugins.local_search._orders import KeyMoves, OrderMoves
from heurion.plugins.local_search.breeding import bred_keys
from heurion.plugins.local_search.conflicts import Conflicts
from heurion.plugins.local_search.decoder import cost_problem
from heurion.plugins.local_search.loads import Loads
from heurion.plugins.local_search.starts import constructed_starts, simple_starts

ORDER_DELTAS = {"reversal": 2, "shift": 3, "swap": 2}
"""The number of positions that each takes."""
PROBES = 6


class Best(NamedTuple):
    """An annealer's best solution, in a form that other threads can read while it runs."""

    violation: float
    cost: float
    solution: NDArray[Any]

    @classmethod
    def of(cls, annealer: Annealer) -> "Best":
        """Returns a copy of the annealer's best."""
        return cls(annealer.best_violation, annealer.best_cost, annealer.best)


class Space(ABC):
    """Makes the kernels for a search, and the solutions that they may start from."""

    size: int
    """The number of items or keys."""
    is_compiled = True
    """Whether it is evaluated without the GIL, so that several threads gain something."""
    counts_groups = False
    """Whether the cost is the number of groups in use, or depends on nothing else."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.sign = -1 if search.problem.maximize else 1
        advice, labels = search.advice, search.problem.labels
        self.prior = checked_prior(advice.prior, len(labels(search.instance))) if advice else None

    @abstractmethod
    def starts(self) -> Iterator[NDArray[Any]]:
        """Yields candidates for the first solution. The search begins at the best."""

    @abstractmethod
    def annealer(self, start: NDArray[Any], rng: np.random.Generator) -> Annealer:
        """Returns one thread's kernel. It has not evaluated `start` yet."""

    def offer(self, best: Best) -> None:  # noqa: B027
        """Offers a solution to the search, if evaluating it has not done so."""


class KeySpace(Space):
    """The keys of any decoder."""

    def __init__(self, search: Search, decoder: Decoder) -> None:
        super().__init__(search)
        self.decoder, self.size = decoder, decoder.size(search)
        self.is_compiled = isinstance(decoder, CompiledDecoder)

    def starts(self) -> Iterator[Vector]:
        search = self.search
        keys = None if search.start is None else self.decoder.encode(search, search.start)
        given = [] if keys is None else [np.array(keys, float)]
        yield from given
        yield search.rng.random(self.size)
        # Keys that are nearly equal leave the choice to the decoder's own rule, and to the prior.
        began = search.clock.elapsed
        yield 0.5 + search.rng.random(self.size) / 1000
        yield from bred_keys(search, self.decoder, given, search.clock.elapsed - began)

    def annealer(self, start: Vector, rng: np.random.Generator) -> Annealer:
        search, decoder, moves = self.search, self.decoder, KeyMoves(start, rng)
        if isinstance(decoder, CompiledDecoder):
            fitness: Function = DecoderFunction(search, decoder, moves.trial, self.prior)
        else:
            fitness = Function(partial(decode_and_offer, search, decoder, moves.trial, self.prior))
        return Annealer(moves, Measure("fitness", fitness, self.sign), None)


class SolutionSpace(Space):
    """The orders, subsets or assignments of a problem that is given by its cost."""

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.problem, self.instance = cost_problem(search), search.instance
        self.size = self.problem.size(self.instance)
        self.groups = 0
        """Their number, in an assignment."""
        if isinstance(self.problem, AssignmentProblem):
            self.groups = self.problem.groups(self.instance)
        self.near = self._checked_neighbours()
        self.counts_groups = self._counts_groups()
        self.model = self._find_model()

    def _counts_groups(self) -> bool:
        """Tests on random assignments that groups are alike, and that only their number costs."""
        problem, rng, size, groups = self.problem, self.search.rng, self.size, self.groups
        if not (groups and problem.violation):
            return False
        cost = UserFunction(problem, "cost", self.instance)
        violation = UserFunction(problem, "violation", self.instance)

        def using(count: int) -> Any:
            return read_only(rng.permutation(np.r_[:count, rng.integers(count, size=size - count)]))

        def passes(count: int) -> bool:
            one, other, fewer = using(count), using(count), using(count - 1)
            renamed = read_only(rng.permutation(groups)[one])
            is_flat = cost(one) == cost(other) and self.sign * cost(fewer) < self.sign * cost(one)
            return is_flat and math.isclose(violation(one), violation(renamed))

        most = min(groups, size)
        return most > 1 and all(map(passes, np.linspace(2, most, PROBES).astype(int)))

    def _find_model(self) -> Loads | Conflicts | None:
        """Returns what is known to explain an assignment's cost or violation, if anything is."""
        kind = Conflicts if self.counts_groups else Loads
        return kind.find(self.search, self.size, self.groups) if self.groups else None

    def _checked_neighbours(self) -> NDArray[Any] | None:
        neighbours = UserFunction(self.problem, "neighbours", self.instance)
        if (given := neighbours.result()) is None or self.size == 1:
            return None
        try:
            near = np.asarray(given)
        except ValueError:  # the rows differ in length
            near = np.empty(0)
        is_table = near.ndim == 2 and len(near) == self.size and near.dtype.kind in "iu"
        if not (is_table and near.size and 0 <= near.min() <= near.max() < self.size):
            rows = f"{self.size} rows of equal length"
            raise neighbours.error(f"must return {rows}, with item numbers from 0")
        return near

    def starts(self) -> Iterator[NDArray[Any]]:
        yield from simple_starts(self.search, self.prior)
        if self.prior is None and self.model:
            yield self.model.start
        elif self.prior is None:
            yield from constructed_starts(self.search, self.near, self.counts_groups)

    def annealer(self, start: NDArray[Any], rng: np.random.Generator) -> Annealer:
        problem = self.problem
        moves: Moves
        if isinstance(problem, SubsetProblem):
            moves = SubsetMoves(start, problem.count(self.instance) is not None, self.near, rng)
        elif isinstance(problem, AssignmentProblem):
            moves = self.assignment_moves(start, rng)
        else:
            moves = OrderMoves(start, self.near, rng)
        violation = self.measure("violation", moves, 1) if problem.violation else None
        return Annealer(moves, self.measure("cost", moves, self.sign), violation)

    def assignment_moves(self, start: NDArray[Any], rng: np.random.Generator) -> AssignmentMoves:
        """Returns moves among all groups, with the model's guide if there is one."""
        guide = self.model.guide() if self.model else None
        return AssignmentMoves(start, self.groups, self.near, rng, guide)

    def measure(self, name: str, moves: Moves, sign: int) -> Measure:
        """Returns the cost or the violation, with those of its deltas that the problem has."""
        if isinstance(moves, OrderMoves):
            kinds = ORDER_DELTAS if name == "cost" else {}
            deltas = {kind: (f"{kind}_delta", arity) for kind, arity in kinds.items()}
        else:
            deltas = {"change": (f"{name}_delta", 1 if isinstance(moves, SubsetMoves) else 2)}
        given = {
            kind: self._function(method, moves.current, arity)
            for kind, (method, arity) in deltas.items()
            if getattr(self.problem, method)
        }
        return Measure(name, self._function(name, moves.trial, 0), sign, **given)

    def _function(self, name: str, solution: NDArray[Any], arity: int) -> Function:
        function = UserFunction(self.problem, name, self.instance)
        bound = Function(partial(function, read_only(solution)), arity)
        self.is_compiled &= function.is_jitted
        if function.is_jitted:
            with self.search.clock.paused():
                from heurion.plugins.local_search.native import compiled

                bound.use_native(*compiled(function, read_only(solution), arity))
        return bound

    def offer(self, best: Best) -> None:
        search = self.search
        if best.violation == 0 and best.cost < math.inf and search.improves(self.sign * best.cost):
            solution = self.problem.to_list(best.solution)
            with suppress(InvalidSolution):  # rounded deltas can hide a tiny violation
                search.offer(self.problem.check(self.instance, solution), solution)
