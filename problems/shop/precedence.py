"""Which operations must end before which others start."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from heurion.problems.shop._precedence import longest_paths, repair
from heurion.problems.shop.arrays import Indices, Times, indices, offsets, times


@attrs.frozen(eq=False)
class Neighbors:
    """The arcs at one side of each operation: those from `first[op]` up to `first[op + 1]`."""

    first: Indices
    operation: Indices
    """The operation at each arc's other end."""
    lag: Times


@attrs.frozen(eq=False)
class Precedence:
    """Arcs between operations. Each `later` starts at least `lag` after its `earlier` has ended."""

    operations: int
    earlier: Indices = attrs.field(converter=indices)
    later: Indices = attrs.field(converter=indices)
    lag: Times = attrs.field(converter=times)

    @classmethod
    def chains(cls, job: Indices) -> Self:
        """Returns the arcs from each operation to the next one of the same job."""
        earlier = np.flatnonzero(job[1:] == job[:-1])
        return cls(len(job), earlier, earlier + 1, np.zeros(len(earlier), np.int64))

    def is_chains(self, job: Indices) -> bool:
        """Whether these are just the arcs that `chains` makes."""
        within_job = (self.later == self.earlier + 1) & (job[self.later] == job[self.earlier])
        complete = len(np.unique(self.earlier)) == np.count_nonzero(job[1:] == job[:-1])
        return bool(within_job.all() and complete and not self.lag.any())

    @cached_property
    def predecessors(self) -> Neighbors:
        """The arcs that lead to each operation."""
        return self._group(self.later, self.earlier)

    @cached_property
    def successors(self) -> Neighbors:
        """The arcs that leave each operation."""
        return self._group(self.earlier, self.later)

    @cached_property
    def order(self) -> Indices:
        """A topological order. Operations on a cycle, and all that follow them, are left out."""
        return self.repair(np.arange(self.operations))

    def repair(self, order: ArrayLike) -> Indices:
        """Returns this order of all operations, with each held back until its predecessors are in.

        An order that respects the arcs comes back unchanged.
        """
        return repair(self.predecessors, self.successors, indices(order))

    def sort(self, priority: ArrayLike) -> Indices:
        """Returns the operations by rising priority, as far as the arcs allow."""
        return self.repair(np.argsort(priority, kind="stable"))

    def heads(self, duration: Times, release: ArrayLike = 0) -> Times:
        """Returns each operation's earliest start if nothing but arcs and releases held it up."""
        least = times(np.broadcast_to(release, self.operations))
        return longest_paths(self.predecessors, self.order, times(duration), least)

    def tails(self, duration: Times, delivery: ArrayLike = 0) -> Times:
        """Returns the longest path after each operation's end, which is at least its `delivery`."""
        least = times(np.broadcast_to(delivery, self.operations))
        return longest_paths(self.successors, indices(self.order[::-1]), times(duration), least)

    def cycle(self) -> list[int]:
        """Returns operations of which each must precede the next and the last the first, if any."""
        blocked = np.ones(self.operations, bool)
        blocked[self.order] = False
        if not blocked.any():
            return []
        among_blocked = blocked[self.earlier]
        waits_for = np.zeros(self.operations, np.int32)
        waits_for[self.later[among_blocked]] = self.earlier[among_blocked]
        visited: dict[int, int] = {}
        operation = int(blocked.argmax())
        while operation not in visited:
            visited[operation] = len(visited)
            operation = int(waits_for[operation])
        return list(visited)[visited[operation] :][::-1]

    def restrict(self, operations: Indices) -> "Precedence":
        """Returns the arcs among these operations, which are numbered anew in the order given."""
        number = np.full(self.operations, -1)
        number[operations] = np.arange(len(operations))
        earlier, later = number[self.earlier], number[self.later]
        kept = (earlier >= 0) & (later >= 0)
        return Precedence(len(operations), earlier[kept], later[kept], self.lag[kept])

    def _group(self, own: Indices, other: Indices) -> Neighbors:
        by_own = np.argsort(own, kind="stable")
        first = offsets(np.bincount(own, minlength=self.operations))
        return Neighbors(first, other[by_own], self.lag[by_own])
