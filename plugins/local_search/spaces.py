"""What the local search walks through: a problem's own solutions, or a decoder's keys."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.contracts import (
    AssignmentProblem,
    CompiledDecoder,
    Decoder,
    PermutationProblem,
    Search,
    SubsetProblem,
)
from heurion.contracts._binding import Binding
from heurion.contracts.advisor import checked_prior
from heurion.contracts.decoder import Vector, decode_and_offer, offer_decoded
from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction
from heurion.errors import InvalidSolution
from heurion.plugins.local_search._annealer import Annealer
from heurion.plugins.local_search._groups import AssignmentMoves, SubsetMoves
from heurion.plugins.local_search._measure import DecoderFunction, Function, Measure
from heurion.plugins.local_search._moves import Moves
from heurion.plugins.local_search._orders import KeyMoves, OrderMoves
from heurion.plugins.local_search.decoder import cost_problem

ORDER_DELTAS = {"reversal": 2, "shift": 3, "swap": 2}
"""The number of positions that each takes."""


class Space(ABC):
    """Makes the kernels for a search, and the solutions that they may start from."""

    size: int
    """The number of items or keys."""
    is_compiled: bool
    """Whether it is evaluated without the GIL, so that several threads gain something."""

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

    def offer(self, annealer: Annealer) -> None:  # noqa: B027
        """Offers the kernel's best solution to the search, if evaluating it has not done so."""


class KeySpace(Space):
    """The keys of any decoder."""

    def __init__(self, search: Search, decoder: Decoder) -> None:
        super().__init__(search)
        self.decoder, self.size = decoder, decoder.size(search)
        self.is_compiled = isinstance(decoder, CompiledDecoder)

    def starts(self) -> Iterator[Vector]:
        search = self.search
        keys = None if search.start is None else self.decoder.encode(search, search.start)
        if keys is not None:
            yield np.array(keys, float)
        yield search.rng.random(self.size)
        # Keys that are nearly equal leave the choice to the decoder's own rule, and to the prior.
        yield 0.5 + search.rng.random(self.size) / 1000

    def annealer(self, start: Vector, rng: np.random.Generator) -> Annealer:
        search, decoder, moves = self.search, self.decoder, KeyMoves(start, rng)
        if isinstance(decoder, CompiledDecoder):
            binding = Binding(decoder.kernel(search), decoder.name)
            offer = partial(offer_decoded, search, decoder, binding.kernel)
            fitness: Function = DecoderFunction(binding, moves.trial, self.prior, self.sign, offer)
        else:
            fitness = Function(partial(decode_and_offer, search, decoder, moves.trial, self.prior))
        return Annealer(moves, Measure(fitness, self.sign), None)


class SolutionSpace(Space):
    """The orders, subsets or assignments of a problem that is given by its cost."""

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.problem, self.instance = cost_problem(search), search.instance
        self.size = self.problem.size(self.instance)
        self.near = self._checked_neighbours()
        self.is_compiled = True  # until `_function` meets one in plain Python

    def _checked_neighbours(self) -> NDArray[Any] | None:
        if (given := self.problem.neighbours(self.instance)) is None or self.size == 1:
            return None
        try:
            near = np.asarray(given)
        except ValueError:  # the rows differ in length
            near = np.empty(0)
        is_table = near.ndim == 2 and len(near) == self.size and near.dtype.kind in "iu"
        if not (is_table and near.size and 0 <= near.min() <= near.max() < self.size):
            raise UserFunction(self.problem, "neighbours", self.instance).error(
                f"must return {self.size} rows of equal length, with item numbers from 0"
            )
        return near

    def starts(self) -> Iterator[NDArray[Any]]:
        search, from_keys = self.search, partial(self.problem.from_keys, self.instance)
        if search.start is not None:
            yield self.problem.to_array(self.instance, search.start)
        if self.prior is not None:
            yield from_keys(_ranks(self.prior))
            return
        for keys in (np.linspace(1, 0, self.size), np.zeros(self.size), np.ones(self.size)):
            yield from_keys(keys)
        for column in self.problem.columns(self.instance).values():
            yield from_keys(_ranks(column))
            yield from_keys(_ranks(-column))
        if self.near is not None and isinstance(self.problem, PermutationProblem):
            yield _nearest_neighbour_order(self.near)

    def annealer(self, start: NDArray[Any], rng: np.random.Generator) -> Annealer:
        problem = self.problem
        moves: Moves
        if isinstance(problem, SubsetProblem):
            moves = SubsetMoves(start, problem.count(self.instance) is not None, self.near, rng)
        elif isinstance(problem, AssignmentProblem):
            moves = AssignmentMoves(start, problem.groups(self.instance), self.near, rng)
        else:
            moves = OrderMoves(start, self.near, rng)
        violation = self._measure("violation", moves, 1) if problem.violation else None
        return Annealer(moves, self._measure("cost", moves, self.sign), violation)

    def _measure(self, name: str, moves: Moves, sign: int) -> Measure:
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
        return Measure(self._function(name, moves.trial, 0), sign, **given)

    def _function(self, name: str, solution: NDArray[Any], arity: int) -> Function:
        function = UserFunction(self.problem, name, self.instance)
        if not function.is_jitted:
            self.is_compiled = False
            return Function(partial(function, read_only(solution)), arity)
        with self.search.clock.paused():
            from heurion.plugins.local_search.native import native_function

            return native_function(function, read_only(solution), arity)

    def offer(self, annealer: Annealer) -> None:
        search, cost = self.search, annealer.best_cost
        if annealer.best_violation == 0 and cost < math.inf and search.improves(self.sign * cost):
            solution = self.problem.to_list(annealer.best)
            with suppress(InvalidSolution):  # rounded deltas can hide a tiny violation
                search.offer(self.problem.check(self.instance, solution), solution)


def _ranks(values: Vector) -> Vector:
    """Returns keys from 0 to 1 that are in the order of the values. Of equals, the first wins."""
    return 1 - (np.argsort(np.argsort(-values, kind="stable")) + 0.5) / len(values)


def _nearest_neighbour_order(near: NDArray[Any]) -> NDArray[np.intp]:
    """Goes on from each item to its nearest free neighbour, or else to one of an earlier item."""
    rows, waiting = near.tolist(), list(range(len(near)))[::-1]
    order: dict[int, None] = {}
    while waiting:
        if (item := waiting.pop()) not in order:
            order[item] = None
            waiting += rows[item][::-1]
    return np.array(list(order), np.intp)
