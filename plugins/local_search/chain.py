"""The outer loop: one thread's annealing, in rounds that are cut into epochs."""

from bisect import bisect
from typing import Any, NamedTuple

from numpy.typing import NDArray

from heurion.plugins.local_search._annealer import Annealer
from heurion.plugins.local_search.control import QUENCH_PHASE, Control
from heurion.plugins.local_search.spaces import Space

MOVES_PER_ITERATION = 100
"""An iteration is thus about as much work as a generation of BRKGA."""
ROUNDS = (0, 1 / 256, 1 / 16, 1)
"""The shares of the budget between which it cools. The short ones serve a run that ends early."""
EPOCH_SHARE = 0.02
"""The length of an epoch, as a share of all moves so far."""
EPOCHS_PER_AUDIT = 8
MOVES_TO_GIVE_UP = 2000
"""If none of so many proposals is a move at all, the instance has only one solution."""


class Best(NamedTuple):
    """A chain's best solution, in a form that other threads can read while it runs."""

    violation: float
    cost: float
    solution: NDArray[Any]


class Chain:
    """Anneals until the search is done, or it has made `moves_allowed`."""

    def __init__(self, space: Space, annealer: Annealer, moves_allowed: float) -> None:
        self.space, self.search, self.annealer = space, space.search, annealer
        self.control = Control(annealer, space.size)
        self.moves, self.moves_allowed = 0, moves_allowed
        self.best = Best(annealer.best_violation, annealer.best_cost, annealer.best)
        self._began_at = self.search.progress

    def run(self, chains: list["Chain"]) -> None:
        """Runs to the end. Each round ends by polishing the best solution of all these chains."""
        epochs, polished = 0, 0
        while True:
            progress = min(self._progress(), 1 - 1e-9)
            number = bisect(ROUNDS, progress)
            length = ROUNDS[number] - ROUNDS[number - 1]
            phase = (progress - ROUNDS[number - 1]) / length
            if phase >= QUENCH_PHASE and polished < number:
                self.annealer.start_from(best_of(chains).solution)
                polished = number
            self.control.adapt(phase, length * self.moves / max(progress, 1e-9), self.moves)
            has_ended = self._run_epoch()
            epochs += 1
            if has_ended or epochs % EPOCHS_PER_AUDIT == 0:
                self.annealer.audit()
            if has_ended or (self.moves > MOVES_TO_GIVE_UP and not self.annealer.evaluations):
                return

    def _progress(self) -> float:
        """Returns the share of the chain's own budget that is spent."""
        by_moves = self.moves / self.moves_allowed
        if self.search.time_limit is None:
            return by_moves
        left = max(1 - self._began_at, 1e-9)
        return max(by_moves, (self.search.progress - self._began_at) / left)

    def _run_epoch(self) -> bool:
        """Makes moves under unchanged settings. Returns whether the budget has ended."""
        length = max(MOVES_PER_ITERATION, int(EPOCH_SHARE * self.moves))
        end = int(min(self.moves + length, self.moves_allowed))
        while self.moves < end:
            spent = self.moves // MOVES_PER_ITERATION
            try:
                self.moves += self.annealer.run(end - self.moves)
            finally:  # also when Ctrl-C arrives inside a cost in Python
                self._publish()
            self.search.spend(self.moves // MOVES_PER_ITERATION - spent)
            if self.search.done:
                return True
        return self.moves >= self.moves_allowed

    def _publish(self) -> None:
        annealer = self.annealer
        if (annealer.best_violation, annealer.best_cost) < self.best[:2]:
            self.best = Best(annealer.best_violation, annealer.best_cost, annealer.best)
            self.space.offer(annealer)


def best_of(chains: list[Chain]) -> Best:
    """Returns the best solution that any chain has found."""
    return min((chain.best for chain in chains), key=lambda best: best[:2])
