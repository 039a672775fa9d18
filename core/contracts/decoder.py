"""The contract of a decoder: in plain Python, one at a time or batched, or compiled."""

from abc import abstractmethod
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from heurion.contracts._binding import Binding
from heurion.contracts.plugin import Plugin
from heurion.contracts.search import Search

Vector = NDArray[np.float64]

INFEASIBLE = 1e100
"""A fitness of at least this magnitude stands for no solution, as NaN does, but has a rank."""


class Decoder(Plugin):
    """Turns random keys in [0, 1], and an optional prior, into a solution.

    The prior has one entry per item. A decoder may rewrite the keys that it is given,
    to pass on what a local search has found, but must not keep them: their memory is reused.
    """

    problems: ClassVar[tuple[str, ...]]
    """The names of the problems that it decodes."""

    @classmethod
    def fits(cls, problem: Plugin) -> bool:
        """Returns whether it decodes this problem."""
        return problem.name in cls.problems

    def size(self, search: Search) -> int:
        """Returns the number of keys, which by default is one per item."""
        return len(search.problem.labels(search.instance))

    @abstractmethod
    def decode(self, search: Search, keys: Vector, prior: Vector | None) -> Any:
        """Returns the solution that the keys stand for, or None if they stand for none."""

    def is_exact(self, search: Search) -> bool:
        """Returns whether its kernel's value is the objective, so that no check is needed."""
        return True

    def encode(self, search: Search, solution: Any) -> Vector | None:
        """Returns keys for this solution or a similar one, so that `--start` can begin there."""
        return None


class BatchDecoder(Decoder):
    """Scores a whole generation in one call. Only new best individuals go through `decode`."""

    @abstractmethod
    def evaluate(self, search: Search, keys: Vector, prior: Vector | None) -> Vector:
        """Returns the objective of each row of keys, or NaN where it stands for no solution."""


class Kernel(Protocol):
    """One thread's state of a compiled decoder: usually a `cdef` class of the plugin's own."""

    def capsule(self) -> object:
        """Returns the capsule that `export_decoder` of `heurion.abi` makes of the function."""

    def solution(self) -> Any:
        """Returns a copy of the solution that the last call of that function built."""


class CompiledDecoder(Decoder):
    """Decodes without the GIL, on all threads."""

    @abstractmethod
    def kernel(self, search: Search) -> Kernel:
        """Returns a fresh state. It is called once per thread, never on two threads at once."""

    def decode(self, search: Search, keys: Vector, prior: Vector | None) -> Any:
        """Decodes one individual with a fresh kernel, for callers that keep none."""
        if len(keys) != self.size(search):
            raise ValueError(f"{self.name} takes {self.size(search)} keys, not {len(keys)}")
        bound = Binding(self.kernel(search), self.name)
        return None if np.isnan(bound(keys, prior)) else bound.kernel.solution()


def decode_and_offer(search: Search, decoder: Decoder, keys: Vector, prior: Vector | None) -> float:
    """Decodes the keys, checks the solution, and offers it to the search if it is a new best.

    Returns its fitness, which is the first level of its objective, or NaN if there is none.
    """
    solution = decoder.decode(search, keys, prior)
    if solution is None:
        return np.nan
    objective = search.problem.check(search.instance, solution)
    if search.improves(objective):
        # A view of the keys would change when their memory is reused.
        is_view = isinstance(solution, np.ndarray) and np.may_share_memory(solution, keys)
        search.offer(objective, solution.copy() if is_view else solution)
    return objective[0] if isinstance(objective, tuple) else objective


def offer_decoded(search: Search, decoder: Decoder, kernel: Kernel, fitness: float) -> None:
    """Offers the solution that a compiled decoder has just built, and returned this fitness for."""
    # One number cannot hold several levels, so then too only the checker knows the objective.
    if len(search.levels) != 1 or not decoder.is_exact(search):
        solution = kernel.solution()
        search.offer(search.problem.check(search.instance, solution), solution)
    elif search.improves(fitness):
        search.offer(int(fitness) if fitness.is_integer() else fitness, kernel.solution())
