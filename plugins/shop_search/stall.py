"""What the search does when it stops improving."""

import math
import threading

from heurion import Search
from heurion.plugins.cpsat import Prover
from heurion.plugins.shop_search.walker import Levels

CONVERGED_MOVES = 300
"""Moves without a gain, per pair of operations. Only a small shop gets so many by default."""
CONVERGED_WALKS = 20
"""The walks that must have ended at the best value."""
CONVERGED_RATIO = 3
"""The moves since the last gain, as a multiple of those before it."""


class Stall:
    """Tries to prove a stalled search's best schedule, and ends one that has clearly converged.

    It never ends a search whose budget the user has set.
    """

    def __init__(self, search: Search, proofs: bool) -> None:
        self._prover = Prover(search) if proofs else None
        self._search, self._lock = search, threading.Lock()
        self._best: Levels = (math.inf,)
        self._gained_at = self._repeats = 0

    def try_proof(self) -> None:
        """Gives CP-SAT a turn, if one is due."""
        if self._prover:
            self._prover.attempt()

    def record(self, levels: Levels) -> None:
        """Takes note of the value at which a walk has ended."""
        search = self._search
        with self._lock:
            if levels < self._best:
                self._best, self._gained_at, self._repeats = levels, search.iterations, 0
            self._repeats += levels == self._best
            idle = search.iterations - self._gained_at
        enough = CONVERGED_MOVES * search.instance.operations**2, CONVERGED_RATIO * self._gained_at
        if search.time_is_default and self._repeats >= CONVERGED_WALKS and idle >= max(enough):
            if self._prover:
                self._prover.finish()
            search.stop()
        else:
            self.try_proof()
