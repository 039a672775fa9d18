"""The best solution so far, as the parts of the solver share it."""

import threading

from heurion.contracts.search import Search
from heurion.problems.kddsp.graph import Nodes


class Incumbent:
    """Offers solutions to the search, and notes those that the core overrates."""

    def __init__(self, search: Search) -> None:
        self._search, self._reach = search, search.instance.forward()
        self._lock = threading.RLock()
        self._overrating = 0
        self._credited = self.value
        self._overrated: list[Nodes] = []
        """Solutions that the core rates above the best, because it lacks rows that they miss."""
        self.found_by = "start"

    @property
    def value(self) -> int:
        """The value of the best solution."""
        return int(self._search.objective or 0)

    @property
    def rating(self) -> int:
        """The highest value that the core has given to any solution."""
        return max(self.value, self._overrating)

    @property
    def has_overrated(self) -> bool:
        """Whether the core has rated a solution above the best, and so lacks rows."""
        return self._overrating > self.value

    def expired(self) -> bool:
        """Tells whether the search is done."""
        return self._search.done

    def offer(self, solution: Nodes, finder: str) -> int:
        """Offers a solution, and returns its value on the graph."""
        with self._lock:
            value = int(self._search.instance.weights[self._reach.union(solution)].sum())
            self.accept(value, solution, finder)
            return value

    def accept(self, value: int, solution: Nodes, finder: str) -> None:
        """Offers a solution whose value on the graph is known."""
        with self._lock:
            self._search.offer(value, solution)
            self.credit(finder)

    def consider(self, rating: int, solution: Nodes, finder: str) -> None:
        """Takes a solution to which the core gives this value."""
        with self._lock:
            if rating > self.rating and self.offer(solution, finder) < rating:
                self._overrating = rating
                self._overrated.append(solution)

    def credit(self, finder: str) -> None:
        """Names the finder of any improvement since the last call."""
        if self.value > self._credited:
            self._credited, self.found_by = self.value, finder

    def forget_overrated(self) -> list[Nodes]:
        """Returns the overrated solutions, and forgets them."""
        overrated, self._overrated, self._overrating = self._overrated, [], 0
        return overrated
