"""The calendars of machines and operators, from the tables of shifts and of exceptions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.formats.cells.dates import DAY, WEEK, read_time_of_day, read_weekdays
from heurion.problems.shop.formats.cells.names import NameIndex
from heurion.problems.shop.formats.cells.words import IS_OPEN, one_of
from heurion.problems.shop.formats.joining.machines import Machines
from heurion.problems.shop.formats.joining.operators import Operators
from heurion.problems.shop.formats.tables.reading import Reading
from heurion.problems.shop.formats.tables.roles import ShopTable

Window = tuple[int, int]
Change = tuple[bool, Window]
"""Whether an exception opens or closes, and its window."""

SCOPES = ("machine", "centre", "operator", "calendar")
"""The roles by which an exception says whom it is for."""


class Calendars:
    """Works out when each resource is open. Resources are the machines and then the workers."""

    def __init__(self, reading: Reading, machines: Machines, operators: Operators) -> None:
        self._reading, self._machines, self._operators = reading, machines, operators
        self._count = len(machines.names) + len(operators.names)
        self._weekly: dict[str, list[Window]] = defaultdict(list)
        for table in reading.of("shifts"):
            self._read_shifts(table)
        written = (text for table in reading.of("shifts") for text in table["calendar"].texts)
        self._names = NameIndex("calendar in the table of shifts", written)
        self._follows: list[set[str]] = [set() for _ in range(self._count)]
        self._read_who_follows()

    def by_resource(self) -> list[Calendar]:
        """Returns each resource's calendar. Of two exceptions, the one for fewer resources wins."""
        exceptions: list[list[Change]] = [[] for _ in range(self._count)]
        rows = [row for table in self._reading.of("exceptions") for row in self._exceptions(table)]
        for resources, is_open, window in sorted(rows, key=lambda r: (-len(r[0]), not r[1], r[2])):
            for resource in resources:
                exceptions[resource].append((is_open, window))
        keys = list(zip(map(frozenset, self._follows), map(tuple, exceptions), strict=True))
        calendars = {each: self._calendar(*each) for each in set(keys)}
        return [calendars[each] for each in keys]

    def weekdays(self) -> Calendar:
        """Returns the calendar of outside work that counts working days."""
        monday = self._tick_in_week(0)
        return Calendar(period=WEEK, open=[(monday, monday + 5 * DAY)])

    def _tick_in_week(self, since_monday: int) -> int:
        origin = self._reading.scale.origin
        assert origin
        return (since_monday - origin.weekday() * DAY - origin.hour * 60 - origin.minute) % WEEK

    def _calendar(self, names: frozenset[str], exceptions: Iterable[Change]) -> Calendar:
        closed: list[Window] = []
        extra = []
        for is_open, (begin, end) in exceptions:
            if is_open:
                extra.append((begin, end))
                parts = [each for a, b in closed for each in ((a, min(b, begin)), (max(a, end), b))]
                closed = [(a, b) for a, b in parts if a < b]
            else:
                closed.append((begin, end))
        if not names:
            return Calendar(closed=closed)
        usual = sorted({window for name in names for window in self._weekly[name]})
        return Calendar(period=WEEK, open=usual, closed=closed, extra=extra)

    def _read_shifts(self, table: ShopTable) -> None:
        names = table.filled("calendar").read()
        days = table.faults.read(table.filled("days"), read_weekdays)
        begins = table.faults.read(table.filled("from"), read_time_of_day)
        ends = table.faults.read(table.filled("to"), read_time_of_day)
        for name, weekdays, begin, end in zip(names, days, begins, ends, strict=True):
            windows = self._weekly[name.casefold()]
            if weekdays and begin is not None and end is not None:
                starts = (self._tick_in_week(day * DAY + begin) for day in weekdays)
                windows += [(start, start + ((end - begin) % DAY or DAY)) for start in starts]

    def _read_who_follows(self) -> None:
        reading, names = self._reading, self._names
        tables = reading.of("machines", "operators", having="calendar")

        def calendars(text: str) -> list[int]:
            return names.resolve(text, lambda name: [names.place(name)] if name in names else [])

        for table in tables:
            followed = table.faults.read(table["calendar"], calendars)
            role = table.kind.removesuffix("s")
            for name, numbers in zip(table[role].read(), followed, strict=True):
                own = {names.texts[at].casefold() for at in numbers or ()}
                for resource in self._called(role, name):
                    self._follows[resource] |= own
        titled = [table["calendar"] for table in reading.of("shifts")]
        by_machine = [column for column in titled if reading.schema.role(column.title) == "machine"]
        called, everyone = partial(self._called, "machine"), range(self._count)
        resolve = partial(self._machines.places.resolve, called=called, everything=everyone)
        for column in by_machine:
            found = reading.faults.parse(column, resolve)
            for name, resources in zip(column.texts, found, strict=True):
                for resource in resources or ():
                    self._follows[resource].add(name.casefold())
        if self._weekly and not tables and not by_machine:
            if len(self._weekly) > 1:
                cause = "say which machine has which of these calendars, in a table of machines"
                reading.of("shifts")[0].reject(cause)
            self._follows = [set(self._weekly)] * self._count

    def _called(self, role: str, text: str) -> list[int]:
        """Returns the resources that a name stands for, first of all in a column of this role."""
        machines = self._machines.called(text, centre_first=role == "centre")
        workers = [len(self._machines.names) + each for each in self._operators.called(text)]
        followers = []
        if text in self._names:
            followers = [at for at, names in enumerate(self._follows) if text.casefold() in names]
        own = {"operator": workers, "calendar": followers}.get(role, machines)
        return own or machines or workers or followers

    def _exceptions(self, table: ShopTable) -> Iterator[tuple[list[int], bool, Window]]:
        """Yields each row's resources, whether it opens them, and its window."""
        reading, faults, everyone = self._reading, self._reading.faults, list(range(self._count))
        resources: list[list[int] | None] = [everyone] * len(table)
        if not table.columns.keys().isdisjoint(SCOPES):
            who = faults.filled(table.either(*SCOPES))
            called = partial(self._called, reading.schema.role(who.title) or "")
            known = [*self._machines.places.texts, *self._operators.names, *self._names.texts]
            names = NameIndex("machine, work centre, operator or calendar", known)
            resolve = partial(names.resolve, called=called, everything=everyone)
            resources = faults.read(who, resolve)
        is_open = faults.numbers(table["status"], one_of(IS_OPEN, "closed or open")) == 1
        table.filled("from")
        begin, end, has_end = table.numbers("from"), table.numbers("to"), table["to"].where()
        if origin := reading.scale.origin:  # a lone date, or the same one twice, is that whole day
            is_midnight = (begin + origin.hour * 60 + origin.minute) % DAY == 0
            end = np.where(is_midnight & (~has_end | (end == begin)), begin + DAY, end)
        is_endless = np.isnan(end) & ~np.isnan(begin) & table.is_blank("to")
        table.reject_rows(is_endless, "this row does not say until when it holds")
        table.reject_cells("to", end <= begin, "is not after the row's beginning")
        for row in np.flatnonzero(end > begin).tolist():
            yield resources[row] or [], bool(is_open[row]), (int(begin[row]), int(end[row]))
