"""Assignments whose cost is the number of groups in use, as in colouring and bin packing.

Such a cost is flat under almost every move, so it cannot guide a search. The usual way is taken
instead: dissolve a group, anneal on the violation until it is 0, and repeat.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.jit import read_only
from heurion.contracts.user_function import UserFunction
from heurion.plugins.local_search._annealer import Annealer
from heurion.plugins.local_search.chain import Chain, best_of
from heurion.plugins.local_search.spaces import Best, SolutionSpace

EPOCHS_PER_ATTEMPT = 16
"""The steps in which one attempt to repair a solution cools."""


class ShrinkingChain(Chain):
    """A chain whose annealer minimizes the violation, and may use only the first groups."""

    space: SolutionSpace

    def _first_annealer(self) -> Annealer:
        space = self.space
        self._cost = UserFunction(space.problem, "cost", space.instance)
        self._moves = space.assignment_moves(self.best.solution, self.search.rng)
        return Annealer(self._moves, space.measure("violation", self._moves, 1), None)

    def run(self, chains: list[Chain]) -> None:
        """Runs to the end. Whenever any chain needs fewer groups, it goes on from that solution."""
        while True:
            best = best_of(chains)
            start, self._moves.groups = best.solution, self.space.groups
            if best.violation == 0:
                if (start == start[0]).all():
                    return
                start = self._without_smallest_group(start)
                self._moves.groups = int(start.max()) + 1
            self.annealer.forget_best()
            self.annealer.start_from(start)
            if self._repair(chains, best):
                return

    def _without_smallest_group(self, group_of: NDArray[Any]) -> NDArray[Any]:
        """Spreads that group's items over the others, which are renumbered from 0."""
        _, group_of, sizes = np.unique(group_of, return_inverse=True, return_counts=True)
        smallest, last = sizes.argmin(), len(sizes) - 1
        leaves = group_of == smallest
        group_of[group_of == last] = smallest
        group_of[leaves] = self.search.rng.integers(last, size=sizes[smallest])
        self._moves.activate(np.flatnonzero(leaves))
        return group_of

    def _repair(self, chains: list[Chain], best: Best) -> bool:
        """Anneals for ever longer, until a chain beats `best`. Returns whether the budget ended."""
        length = float(self.space.size)
        while True:
            for epoch in range(EPOCHS_PER_ATTEMPT):
                self.control.adapt(epoch / (EPOCHS_PER_ATTEMPT - 1), length, self.moves)
                if self._run_epoch(length / EPOCHS_PER_ATTEMPT):
                    return True
                now = best_of(chains)
                if self.annealer.best_cost <= 0 or (now.violation == 0 and now[:2] < best[:2]):
                    return False
            length *= 2

    def _publish(self) -> None:
        violation = max(self.annealer.best_cost, 0)
        if violation < self.best.violation or violation == 0:
            solution = read_only(self.annealer.best)
            found = Best(violation, self.space.sign * self._cost(solution), solution)
            if found[:2] < self.best[:2]:
                self.best = found
                self.space.offer(found)
