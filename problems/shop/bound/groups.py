"""Groups of machines, or of workers, with the work that no one outside the group can do."""

from collections.abc import Iterator
from functools import cached_property

import attrs
import numpy as np

from heurion.problems.shop.arrays import NEVER, NONE, Indices, Mask, Times, indices
from heurion.problems.shop.calendars import Calendar, open_windows
from heurion.problems.shop.feasibility import ways
from heurion.problems.shop.model import Shop

MAX_GROUPS = 40
MAX_WORK = 20_000_000
"""Groups of several are limited in number, and in the pairs of operation and resource scanned."""
MAX_JOINED = 2000
"""The most distinct groups that are merged where they overlap."""
MAX_WINDOWS = 2000
"""Past so many of its windows, a calendar is taken to be open."""


@attrs.frozen(eq=False)
class Group:
    """Some machines or workers, and the operations that need one of them."""

    resources: "Resources"
    members: Indices
    operations: Indices

    @property
    def work(self) -> Times:
        """The least time for which each operation needs a member."""
        return self.resources.work[self.operations]

    def finish(self, begin: int, work: Times) -> Times:
        """Returns the earliest times by which the members together can do these amounts of work."""
        resources, parts = self.resources, []
        calendar = resources.calendar[self.members]
        free = np.maximum(resources.free[self.members], begin)
        for number in set(calendar.tolist()):
            from_when = free[calendar == number, None, None]
            parts.append(np.maximum(resources.windows[number], from_when).reshape(-1, 2))
        edges = np.concatenate(parts).ravel()
        order = np.argsort(edges, kind="stable")
        order = order[edges[order] < NEVER]
        edges, working = edges[order], np.cumsum(1 - 2 * (order % 2))
        done = np.append(0, np.cumsum(np.diff(edges) * working[:-1]))
        stretch = np.maximum(np.searchsorted(done, work) - 1, 0)
        ends = edges[stretch] - (done[stretch] - work) // np.maximum(working[stretch], 1)
        return np.where(work > 0, ends, begin)


@attrs.frozen(eq=False, slots=False)
class Resources:
    """All machines or all workers of a shop, and which of them each operation can use."""

    first: Indices
    """Operation `op` can use `usable[first[op] : first[op + 1]]`."""
    usable: Indices
    """It holds `NONE` where the operation can do without."""
    work: Times
    free: Times
    calendar: Indices
    calendars: tuple[Calendar, ...]

    @classmethod
    def machines(cls, shop: Shop) -> "Resources":
        """Returns the shop's machines."""
        return cls(
            shop.first_option,
            shop.machine,
            shop.shortest,
            shop.opening.machine_time,
            shop.machine_calendar,
            shop.calendars,
        )

    @classmethod
    def workers(cls, shop: Shop) -> "Resources | None":
        """Returns the shop's workers, or None if it has none or they are too many to scan."""
        if not shop.workers:
            return None
        has_other_crew = np.diff(shop.crew, prepend=NONE) != 0
        has_other_crew[shop.first_option[:-1]] = True
        options = indices(np.flatnonzero(has_other_crew))
        if np.diff(shop.crew_members[0])[shop.crew[options]].sum() > MAX_WORK:
            return None
        option, worker = ways(shop, options)
        return cls(
            indices(np.searchsorted(option, shop.first_option)),
            worker,
            np.minimum.reduceat(shop.duration - shop.unattended, shop.first_option[:-1]),
            shop.opening.worker_time,
            shop.worker_calendar,
            shop.calendars,
        )

    @cached_property
    def windows(self) -> list[Times]:
        """Each calendar's open windows, of which the last never ends."""
        found = []
        for calendar in self.calendars:
            usual = max(len(calendar.open), 1)
            exceptions = max([0] + [end for _, end in calendar.closed])
            until = calendar.period * (MAX_WINDOWS // usual) if calendar.period else exceptions
            until = min(until, int(self.free.max()) + 100 * int(self.work.sum()), NEVER // 2)
            found.append(np.concatenate([open_windows([calendar], until), [[until, NEVER]]]))
        return found

    def singles(self) -> Iterator[Group]:
        """Yields each resource alone, with the operations that have no other."""
        tied = np.flatnonzero((self._lowest == self._highest) & (self._lowest != NONE))
        tied = tied[np.argsort(self._lowest[tied], kind="stable")]
        members, begins = np.unique(self._lowest[tied], return_index=True)
        for member, operations in zip(members, np.split(tied, begins)[1:], strict=True):
            yield Group(self, indices([member]), indices(operations))

    def shared(self) -> Iterator[Group]:
        """Yields the busiest sets that operations choose from, and then each of `clusters`."""
        most = min(MAX_GROUPS, MAX_WORK // len(self.usable))
        sets = dict.fromkeys([*self._choices[:most], *self.clusters[: max(most, 1)]])
        return (self.group(members) for members in sets if len(members) > 1)

    def group(self, members: frozenset[int]) -> Group:
        """Returns these resources with all operations that can use no other."""
        inside: Mask = np.zeros(len(self.free) + 1, bool)
        inside[list(members)] = True
        confined = np.logical_and.reduceat(inside[self.usable], self.first[:-1])
        return Group(self, indices(sorted(members)), indices(np.flatnonzero(confined)))

    @cached_property
    def clusters(self) -> list[frozenset[int]]:
        """Disjoint sets of resources, such that no operation chooses between two of them."""
        if len(self._choices) > MAX_JOINED:
            return [frozenset(range(len(self.free)))]
        clusters: list[frozenset[int]] = []
        for choice in self._choices:
            touched = [each for each in clusters if not each.isdisjoint(choice)]
            clusters = [each for each in clusters if each.isdisjoint(choice)]
            clusters.append(choice.union(*touched))
        return clusters

    @cached_property
    def _choices(self) -> list[frozenset[int]]:
        """The sets of several that operations choose from, by falling work for each member."""
        flexible = np.flatnonzero((self._lowest < self._highest) & (self._lowest != NONE))
        if not len(flexible):
            return []
        # Equal sets have equal sums of their members' random numbers.
        codes = np.random.PCG64(0).random_raw(len(self.free) + 1)
        signature = np.add.reduceat(codes[self.usable], self.first[:-1])[flexible]
        _, sample, which = np.unique(signature, return_index=True, return_inverse=True)
        sample = flexible[sample]
        load = np.bincount(which, self.work[flexible]) / np.diff(self.first)[sample]
        busiest = sample[np.argsort(-load, kind="stable")[: MAX_JOINED + 1]]
        return [
            frozenset(self.usable[self.first[op] : self.first[op + 1]].tolist()) for op in busiest
        ]

    @cached_property
    def _lowest(self) -> Indices:
        return np.minimum.reduceat(self.usable, self.first[:-1])

    @cached_property
    def _highest(self) -> Indices:
        return np.maximum.reduceat(self.usable, self.first[:-1])
