"""The outer loop: one thread's annealing, in rounds that are cut into epochs."""

from bisect import bisect

from heurion.plugins.local_search._annealer import Annealer
from heurion.plugins.local_search.control import MOVES_PER_ITERATION, QUENCH_PHASE, Control
from heurion.plugins.local_search.spaces import Best, KeySpace, Space

ROUNDS = (0, 1 / 256, 1 / 16, 1)
"""The shares of the budget between which it cools. The short ones serve a run that ends early."""
EPOCH_SHARE = 0.02
"""The length of an epoch, as a share of all moves so far."""
EPOCHS_PER_AUDIT = 8
"""How often the sum of the deltas is compared with a full evaluation."""
MOVES_TO_GIVE_UP = 2000
"""If none of so many proposals is a move at all, the instance has only one solution."""


class Chain:
    """Anneals until the search is done, or it has made `moves_allowed`."""

    def __init__(self, space: Space, best: Best, moves_allowed: float) -> None:
        self.space, self.search, self.best = space, space.search, best
        self.annealer = self._first_annealer()
        self.control = Control(self.annealer, space.size, isinstance(space, KeySpace))
        self.moves, self.moves_allowed = 0, moves_allowed
        self._began_at, self._epochs = self.search.progress, 0

    def _first_annealer(self) -> Annealer:
        annealer = self.space.annealer(self.best.solution, self.search.rng)
        annealer.start_from(self.best.solution)
        return annealer

    def run(self, chains: list["Chain"]) -> None:
        """Runs to the end. Each round ends by polishing the best solution of all these chains."""
        polished, has_ended = 0, False
        while not has_ended:
            progress = min(self._progress(), 1 - 1e-9)
            number = bisect(ROUNDS, progress)
            length = ROUNDS[number] - ROUNDS[number - 1]
            phase = (progress - ROUNDS[number - 1]) / length
            if phase >= QUENCH_PHASE and polished < number:
                self.annealer.start_from(best_of(chains).solution)
                polished = number
            self.control.adapt(phase, length * self.moves / max(progress, 1e-9), self.moves)
            has_ended = self._run_epoch(EPOCH_SHARE * self.moves)

    def _progress(self) -> float:
        """Returns the share of the chain's own budget that is spent."""
        by_moves = self.moves / self.moves_allowed
        if self.search.time_limit is None:
            return by_moves
        left = max(1 - self._began_at, 1e-9)
        return max(by_moves, (self.search.progress - self._began_at) / left)

    def _run_epoch(self, length: float) -> bool:
        """Makes moves under unchanged settings. Returns whether the budget has ended."""
        end = int(min(self.moves + max(length, MOVES_PER_ITERATION), self.moves_allowed))
        while self.moves < end:
            spent = self.moves // MOVES_PER_ITERATION
            try:
                self.moves += self.annealer.run(end - self.moves)
            finally:  # also when Ctrl-C arrives inside a cost in Python
                self._publish()
            self.search.spend(self.moves // MOVES_PER_ITERATION - spent)
            if self.search.done:
                break
        is_stuck = self.moves > MOVES_TO_GIVE_UP and not self.annealer.evaluations
        has_ended = is_stuck or self.search.done or self.moves >= self.moves_allowed
        self._epochs += 1
        if has_ended or self._epochs % EPOCHS_PER_AUDIT == 0:
            self.annealer.audit()
        return has_ended

    def _publish(self) -> None:
        annealer = self.annealer
        if (annealer.best_violation, annealer.best_cost) < self.best[:2]:
            self.best = Best.of(annealer)
            self.space.offer(self.best)


def best_of(chains: list[Chain]) -> Best:
    """Returns the best solution that any chain has found."""
    return min((chain.best for chain in chains), key=lambda best: best[:2])
