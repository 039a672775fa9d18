"""Good schedules that are kept apart, and their offspring."""

import threading

import numpy as np

from heurion.plugins.shop_search.walker import Levels, Start
from heurion.problems.shop.arrays import NONE, Indices
from heurion.problems.shop.model import Schedule, Shop

OTHER_MACHINE = 3
"""The distance that an operation adds by being on another machine."""


class Population:
    """Keeps its members a least distance apart, which shrinks to nothing as the budget runs out.

    So the search converges at its end, whatever the budget (Constantino and Segura 2022). The
    distance is by how many places on their machines the operations differ, in all.
    """

    def __init__(self, shop: Shop, size: int, diversity: float) -> None:
        """`diversity` is the first least distance, as a share of the first mean distance."""
        self._shop, self._size, self._diversity = shop, size, diversity
        self._members: list[Schedule] = []
        self._spare = 0
        """The row that the next schedule overwrites. There is one row more than the size."""
        self._levels: list[Levels] = [()] * (size + 1)
        self._place, self._option = np.zeros((2, size + 1, shop.operations), np.int32)
        self._distance = np.full((size + 1, size + 1), np.inf)
        self._first_distance = self._filled_at = 0.0
        self._lock = threading.Lock()

    @property
    def full(self) -> bool:
        """Whether there are enough members to draw parents."""
        return len(self._members) > self._size

    def admit(self, levels: Levels, schedule: Schedule, progress: float) -> None:
        """Adds a schedule. Once the population is full, the least useful member makes room."""
        place = _places(self._shop, schedule)
        with self._lock:
            row, was_full = self._spare, self.full
            self._members[row : row + 1] = [schedule]
            self._levels[row], self._place[row] = levels, place
            self._option[row] = schedule.option
            apart = np.abs(self._place - place)
            apart[self._option != schedule.option] = OTHER_MACHINE
            self._distance[row] = self._distance[:, row] = apart.sum(axis=1)
            self._distance[row, row] = np.inf
            if not self.full:
                self._spare += 1
                return
            if not was_full:
                spread = float(np.mean(self._distance, where=self._distance < np.inf))
                self._first_distance, self._filled_at = self._diversity * spread, progress
            remaining = (1 - progress) / max(1 - self._filled_at, 1e-9)
            self._spare = self._least_useful(self._first_distance * remaining, row)

    def _least_useful(self, least_distance: float, newcomer: int) -> int:
        """Returns the worse of the closest pair if that is too close, or else the worst of all."""
        closest = divmod(int(self._distance.argmin()), self._size + 1)
        rows = closest if self._distance[closest] <= least_distance else range(self._size + 1)
        # The newcomer wins ties, so that the population drifts across plateaus.
        return max(rows, key=lambda row: (self._levels[row], row != newcomer))

    def parents(self, rng: np.random.Generator) -> tuple[Schedule, Schedule]:
        """Returns the best two of three random members."""
        with self._lock:
            drawn = (self._spare + 1 + rng.permutation(self._size)[:3]) % (self._size + 1)
            worst = max(drawn[::-1], key=self._levels.__getitem__)
            first, second = drawn[drawn != worst]
            return self._members[first], self._members[second]


def _places(shop: Shop, schedule: Schedule) -> Indices:
    """Returns each operation's place in the sequence of its machine."""
    machine = shop.machine[schedule.option] - NONE
    counts = np.bincount(machine)
    places = np.empty(shop.operations, np.int32)
    by_machine = schedule.sorted_by(machine)
    places[by_machine] = np.arange(shop.operations) - np.repeat(counts.cumsum() - counts, counts)
    return places


def relink(
    shop: Shop, first: Schedule, second: Schedule, by_job: float, rng: np.random.Generator
) -> Start:
    """Returns a start on a path between two schedules.

    Any order that respects precedence is feasible, so the path is taken in one step, by sorting on
    mixed times: with probability `by_job` each job goes its own share of the way, and otherwise one
    schedule leads up to some moment and the other finishes.
    """
    one, other = ((each.start + each.end) / 2 for each in (first, second))
    if rng.random() < by_job:
        share = rng.uniform(0.1, 0.9, shop.jobs)[shop.job]
        time, from_first = share * one + (1 - share) * other, share > 0.5
    else:
        from_first = one < rng.uniform(0.2, 0.8) * one.max()
        time = np.where(from_first, one - one.max(), other)
    return Start(
        shop.precedence.repair(first.sorted_by(time)),
        np.where(from_first, first.option, second.option),
        np.where(from_first, first.worker, second.worker),
    )
