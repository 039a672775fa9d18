"""The calendars of machines and operators, from the tables of shifts and of exceptions."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.formats.dates import DAY, WEEK, read_time_of_day, read_weekdays
from heurion.problems.shop.formats.names import ANY, NameIndex, listed
from heurion.problems.shop.formats.reading import Reading
from heurion.problems.shop.formats.resources import Machines, Operators
from heurion.problems.shop.formats.roles import ShopTable
from heurion.problems.shop.formats.statuses import IS_OPEN, one_of

Window = tuple[int, int]


class Calendars:
    """Works out when each resource is open. Resources are the machines and then the workers."""

    def __init__(self, reading: Reading, machines: Machines, operators: Operators) -> None:
        self._reading, self._machines, self._operators = reading, machines, operators
        self._count = len(machines.names) + len(operators.names)
        self._weekly: dict[str, list[Window]] = defaultdict(list)
        for table in reading.of("shifts"):
            self._read_shifts(table)
        self._names = NameIndex("calendar", self._weekly)
        self._follows: list[set[str]] = [set() for _ in range(self._count)]
        self._read_who_follows()

    def by_resource(self) -> list[Calendar]:
        """Returns each resource's calendar. Of two exceptions, the one for fewer resources wins."""
        exceptions: list[list[tuple[bool, Window]]] = [[] for _ in range(self._count)]
        rows = [row for table in self._reading.of("exceptions") for row in self._exceptions(table)]
        for resources, is_open, window in sorted(rows, key=lambda r: (-len(r[0]), not r[1], r[2])):
            for resource in resources:
                exceptions[resource].append((is_open, window))
        keys = [
            (frozenset(names), tuple(own))
            for names, own in zip(self._follows, exceptions, strict=True)
        ]
        calendars = {each: self._calendar(*each) for each in set(keys)}
        return [calendars[each] for each in keys]

    def weekdays(self) -> Calendar:
        """Returns the calendar of outside work that counts working days."""
        return Calendar(
            period=WEEK, open=[(self._tick_in_week(0), self._tick_in_week(0) + 5 * DAY)]
        )

    def _tick_in_week(self, since_monday: int) -> int:
        origin = self._reading.clock.origin
        assert origin
        return (since_monday - origin.weekday() * DAY - origin.hour * 60 - origin.minute) % WEEK

    def _calendar(
        self, names: frozenset[str], exceptions: tuple[tuple[bool, Window], ...]
    ) -> Calendar:
        closed: list[Window] = []
        extra = []
        for is_open, (begin, end) in exceptions:
            if is_open:
                extra.append((begin, end))
                around = (
                    part for a, b in closed for part in ((a, min(b, begin)), (max(a, end), b))
                )
                closed = [(a, b) for a, b in around if a < b]
            else:
                closed.append((begin, end))
        if not names:
            return Calendar(closed=closed)
        usual = sorted({window for name in names for window in self._weekly[name]})
        return Calendar(period=WEEK, open=usual, closed=closed, extra=extra)

    def _read_shifts(self, table: ShopTable) -> None:
        faults = self._reading.faults
        days, begins, ends = (
            table[role].cells(faults.parse(faults.filled(table[role]), parse))  # type: ignore[arg-type]
            for role, parse in (
                ("days", read_weekdays),
                ("from", read_time_of_day),
                ("to", read_time_of_day),
            )
        )
        names = faults.filled(table["calendar"]).read()
        for name, weekdays, begin, end in zip(names, days, begins, ends, strict=True):
            windows = self._weekly[name.casefold()]
            if weekdays and begin is not None and end is not None:
                starts = (self._tick_in_week(day * DAY + begin) for day in weekdays)
                windows += [(start, start + ((end - begin) % DAY or DAY)) for start in starts]

    def _read_who_follows(self) -> None:
        reading = self._reading
        tables = reading.of("machines", "operators", having="calendar")
        for table in tables:
            calendars = table["calendar"].cells(
                reading.faults.parse(table["calendar"], self._named)
            )
            role = table.kind.removesuffix("s")
            for name, follows in zip(table[role].read(), calendars, strict=True):
                for resource in self._called(name, role):
                    self._follows[resource].update(follows or ())
        if self._weekly and not tables:
            if len(self._weekly) > 1:
                cause = "say which machine has which of these calendars, in a table of machines"
                reading.faults.add(reading.of("shifts")[0].table.error(cause))
            self._follows = [set(self._weekly)] * self._count

    def _named(self, text: str) -> list[str]:
        names = [text] if text in self._names else listed(text)
        if stray := next((name for name in names if name not in self._names), None):
            raise ValueError(f"has no rows in a table of shifts: {self._names.unknown(stray)}")
        return [name.casefold() for name in names]

    def _called(self, text: str, role: str) -> list[int]:
        """Returns the resources that a cell in a column of this role names."""
        offset = len(self._machines.names)
        machines = self._machines.called(text, centre_first=role == "centre")
        workers = [offset + worker for worker in self._operators.called(text)]
        followers = (
            [at for at, names in enumerate(self._follows) if text.casefold() in names]
            if text in self._names
            else []
        )
        own = {"operator": workers, "calendar": followers}.get(role, machines)
        return own or machines or workers or followers

    def _exceptions(self, table: ShopTable) -> Iterator[tuple[list[int], bool, Window]]:
        faults = self._reading.faults
        who = table.either("machine", "centre", "operator", "calendar")

        def affected(text: str) -> list[int]:
            if self._machines.names.place(text) == ANY or text.lower() == "all":
                return list(range(self._count))
            role = self._reading.schema.role(who.title) or ""
            names = [text] if self._called(text, role) else listed(text)
            if stray := next((name for name in names if not self._called(name, role)), None):
                raise ValueError(f"is an {self._machines.unknown(stray)}")
            return sorted({resource for name in names for resource in self._called(name, role)})

        is_for_all = table.columns.keys().isdisjoint(("machine", "centre", "operator", "calendar"))
        if is_for_all:
            resources = [affected("*")] * len(table)
        else:
            resources = who.cells(
                [each or [] for each in faults.parse(faults.filled(who), affected)]
            )
        is_open = self._reading.choices(table["status"], one_of(IS_OPEN, "closed or open")) == 1
        faults.filled(table["from"])
        begin, end = table.numbers("from"), table.numbers("to")
        if origin := self._reading.clock.origin:  # a lone date, or the same one twice, is that day
            is_midnight = (begin + origin.hour * 60 + origin.minute) % DAY == 0
            end = np.where(is_midnight & (~table["to"].where() | (end == begin)), begin + DAY, end)
        faults.at(
            table.table,
            ~table["to"].where() & np.isnan(end) & ~np.isnan(begin),
            lambda _: "this row does not say until when it holds",
        )
        faults.in_cells(table["to"], end < begin, "is before the row's beginning")
        for row in np.flatnonzero(end > begin).tolist():
            yield resources[row], bool(is_open[row]), (int(begin[row]), int(end[row]))
