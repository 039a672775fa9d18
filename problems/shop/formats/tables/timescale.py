"""Turns the times in a shop's tables into ticks.

In a shop with dates a tick is a minute, counted from `now` on the local clock. In any other shop it
is the last decimal of the shortest unit in use, so that nothing is rounded.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain

import numpy as np

from heurion.errors import InputError
from heurion.io.cells import MISSING
from heurion.io.columns import Column
from heurion.io.headers import split_unit
from heurion.io.numbers import TIME_UNITS, Numbers, is_number
from heurion.problems.shop.arrays import MAX_HORIZON, Floats, Times, times
from heurion.problems.shop.formats.cells.dates import DAY, SERIAL, is_date, is_day_first, read_date
from heurion.problems.shop.formats.tables.notes import Notes, mapping
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.formats.tables.schema import LENGTHS, MOMENTS, PER_PIECE

MAX_DECIMALS = 12
MAX_YEARS = 50
"""How far from now a date may lie, and how long a step may take."""
MAX_MINUTES = MAX_YEARS * 365 * DAY
UNITS = {1: "seconds", 60: "minutes", 3600: "hours", 86_400: "days", 604_800: "weeks"}
"""By their length in seconds."""
ELAPSED = ("lead", "wait")
"""The lengths of time that go on outside the shifts."""
WORKING_DAYS = re.compile(r"(working|work|business) ?days?")

Length = tuple[Decimal, int | None]
"""A number, and the seconds in its unit if one is named."""
Now = str | float | None
"""When the plan begins, as the user gave it."""
Timed = tuple[str, Column]
"""A column of times with its role."""

_SECONDS = {name[0]: seconds for seconds, name in UNITS.items()}
_CLOCK = re.compile(r"(\d{1,9}):([0-5]\d)(?::([0-5]\d))?")
_PAST_A_DAY = re.compile(r"1900-01-(\d\d)(?: (\d\d):(\d\d:\d\d))?")
"""24 hours or more, in a workbook's format h:mm."""
_WITH_UNIT = re.compile(rf"([\d.,]+) ?({TIME_UNITS}|m)\b\.? ?")


class TimeScale:
    """Reads all columns of times together, since they settle each other's unit and date order."""

    def __init__(
        self, tables: Sequence[ShopTable], notes: Notes, now: Now, day_first: bool | None, more: int
    ) -> None:
        """Fills in the tables' `values`. Without dates, a tick gets `more` decimals than they."""
        self._schema, self._faults = notes.schema, notes.faults
        self._shifts = [table.table for table in tables if table.kind == "shifts"]
        if isinstance(now, str) and is_number(now) and len(now) < len("20270322"):
            now = float(now.replace(",", "."))
        timed = [(table, role) for table in tables for role in _timed_roles(table)]
        columns = [(role, table[role]) for table, role in timed]
        self._beside = [column for _, column in columns]
        moments = [column for role, column in columns if role not in LENGTHS]
        texts = chain.from_iterable(column.texts for column in moments)
        self.day_first = is_day_first(texts) if day_first is None else day_first
        self.origin = self._find_origin(now, moments)
        """The local time of tick 0, in a shop with dates."""
        self.now = 0 if self.origin or isinstance(now, str) else now
        """When the plan begins, in the unit of the results, if that is given."""
        if self.now is not None and not 0 <= self.now <= MAX_HORIZON:
            raise InputError(f"problem.now must be from 0 to {MAX_HORIZON:g}, not {now}")
        counted = [pair for pair in columns if pair[0] in LENGTHS or not self.origin]
        self._lengths = {column: self._read_lengths(role, column) for role, column in counted}
        self.seconds = self._settle_unit(counted)
        """The seconds in the unit that results have, if the tables name one."""
        self.decimals = 0
        """A tick is that unit divided by ten to this power."""
        if not self.origin:
            self.decimals = more + max(map(self._decimals, self._lengths), default=0)
        for table, role in timed:
            table.values[role] = self._ticks(role, table[role])

    def _ticks(self, role: str, column: Column) -> Floats:
        """Returns each row's time in ticks, or NaN. A length of time may have a fraction."""
        if column not in self._lengths:
            return self._faults.numbers(column, partial(self._read_moment, role))
        scaled = [value and value.scaleb(self.decimals) for value in self._converted(column)]
        ticks = np.array(scaled, float)[column.codes]
        is_too_large = np.abs(ticks) > (MAX_MINUTES if self.origin else MAX_HORIZON)
        beside = f" next to times with {self.decimals} decimals; round those"
        cause = f"is too large{beside if self.decimals else ''}"
        self._faults.in_cells(column, is_too_large, cause)
        return np.where(is_too_large, np.nan, ticks)

    def _find_origin(self, now: Now, moments: Sequence[Column]) -> datetime | None:
        if isinstance(now, str):
            return read_option("now", now, self.day_first)
        reason = self._shifts[0].error("shifts go by the clock") if self._shifts else None
        for column in moments:
            if (text := next(filter(None, column.texts), "")) and _is_dated(column, text):
                reason = reason or column.error(f"{column.title} {text!r} is a date", text)
        if not reason:
            return None
        option = 'say when the plan begins, as in --set problem.now="2027-03-22 06:00"'
        self._faults.add(InputError(f"{reason.cause}, so {option}", reason.file, reason.line))
        return datetime.now().replace(second=0, microsecond=0)  # to find the other faults

    def _read_moment(self, role: str, text: str) -> int | None:
        assert self.origin
        if text.lower() in MISSING:
            return None
        moment, has_time = read_date(text, self.day_first, self.origin)
        # Exports give every date a time of 00:00, so for a due date that says nothing.
        is_midnight = moment.time() == datetime.min.time() and "24:00" not in text
        is_whole_day = (role == "due" and is_midnight) or (role == "to" and not has_time)
        tick = (moment - self.origin) // timedelta(minutes=1) + (DAY if is_whole_day else 0)
        if abs(tick) <= MAX_MINUTES:
            return tick
        if role in (("due",) if tick > 0 else ("release", "available")):
            return None  # as exports write 9999-12-31 or 1900-01-01 for no date
        raise ValueError(f"is more than {MAX_YEARS} years from now")

    def _read_lengths(self, role: str, column: Column) -> list[Length | None]:
        sheet = column.table.sheet
        texts = chain.from_iterable(c.texts for c in self._beside if c.table.sheet is sheet)
        numbers = column.table.numbers(texts)
        seconds, lot = self._title_unit(column)

        def parse(text: str) -> Length | None:
            if not (length := _read_length(text, numbers, seconds)):
                return None
            value, own = length
            if role not in LENGTHS and _CLOCK.fullmatch(text):
                raise ValueError("is a time of day; give it a date, and set problem.now")
            if value and self._shifts and role not in ELAPSED and (own or 0) > 3600:
                raise ValueError("could be in whole days or in working days; give it in hours")
            if value < 0 and role not in ("due", "start", "end"):
                raise ValueError("is negative")
            return value / lot, own

        return self._faults.parse(column, parse)

    def _title_unit(self, column: Column) -> tuple[int | None, int]:
        """Returns the seconds in the unit of a column's title, and the pieces that it is for."""
        unit = self._schema.unit(column.title)
        lot = int(piece[1] or 1) if (piece := PER_PIECE.search(unit)) else 1
        unit = WORKING_DAYS.sub("days", PER_PIECE.sub("", unit)).strip(" .")
        if "/" in unit or not lot:
            cause = f"the unit of {column.title!r} is not one of time, such as (h) or (min/pc)"
            self._faults.add(column.table.error(cause))
        return _SECONDS[unit[0]] if re.fullmatch(f"{TIME_UNITS}|m", unit) else None, lot or 1

    def _settle_unit(self, counted: Sequence[Timed]) -> int | None:
        """Returns the shortest unit named. Bare numbers have it too, if titles name no other."""
        units = {each[1] for found in self._lengths.values() for each in found if each and each[1]}
        titled = {self._title_unit(column)[0] for role, column in counted if role != "lead"}
        is_mixed = self.origin or len(units) > 1 or not units <= titled
        for role, column in counted:
            has_strange_unit = PER_PIECE.sub("", self._schema.unit(column.title))
            is_bare = any(each and each[0] and not each[1] for each in self._lengths[column])
            if is_bare and (is_mixed or (units and has_strange_unit)):
                titled_so = f"{split_unit(column.title)[0]} ({'days' if role == 'lead' else 'min'})"
                cause = (
                    f"the column {column.title!r} names no known unit of time. Add one to its"
                    f" title, or give it as in {mapping(role, titled_so)}"
                )
                self._faults.add(column.table.error(cause))
        return 60 if self.origin else min(units, default=None)

    def _converted(self, column: Column) -> list[Decimal | None]:
        unit = self.seconds
        return [
            length and (length[0] * length[1] / unit if unit and length[1] else length[0])
            for length in self._lengths[column]
        ]

    def _decimals(self, column: Column) -> int:
        counts = np.array([decimals_of([value]) for value in self._converted(column)], int)
        too_fine = (counts > MAX_DECIMALS)[column.codes]
        self._faults.in_cells(column, too_fine, "has too many decimals; round it")
        return int(counts[counts <= MAX_DECIMALS].max(initial=0))


def round_up(ticks: Floats) -> Times:
    """Rounds lengths of time up to whole ticks, but for a trace such as 0.166666666666667 h has."""
    return times(np.ceil(ticks.clip(max=2 * MAX_HORIZON) - 1e-6))


def decimals_of(values: Iterable[Decimal | None]) -> int:
    """Returns the most decimals that any of these values has."""
    return max([0, *(-int(value.normalize().as_tuple().exponent) for value in values if value)])


def read_option(name: str, text: str, day_first: bool | None) -> datetime:
    """Returns the date that an option gives."""
    try:
        return read_date(text, day_first)[0]
    except ValueError as error:
        raise InputError(f"problem.{name}: {text[:40]!r} {error}") from None


def _timed_roles(table: ShopTable) -> list[str]:
    """In shifts, `from` and `to` are times of day, and in setups they are families."""
    roles = LENGTHS if table.kind in ("shifts", "setups") else LENGTHS + MOMENTS
    return [role for role in table.columns if role in roles]


def _is_dated(column: Column, text: str) -> bool:
    """A count of days could as well be a time, unless the title says that it is a date."""
    return bool(SERIAL.fullmatch(text) and "date" in column.title.lower()) or is_date(text)


def _read_length(text: str, numbers: Numbers, unit: int | None) -> Length | None:
    """Reads 1.5, 1:30, `90 min` or `1 h 30 min`. `unit` is that of the column."""
    if days := _PAST_A_DAY.fullmatch(text):
        text = f"{int(days[1]) * 24 + int(days[2] or 0)}:{days[3] or '00:00'}"
    if clock := _CLOCK.fullmatch(text):
        if clock[3] is None and unit in (1, 60):
            raise ValueError(f"could be h:mm or m:ss; write {text}:00 or 0:{text:0>5}")
        minutes, seconds = int(clock[1]) * 60 + int(clock[2]), int(clock[3] or 0)
        return (Decimal(minutes * 60 + seconds), 1) if seconds else (Decimal(minutes), 60)
    plain = text[:80].lower()
    if (parts := _WITH_UNIT.findall(plain)) and not _WITH_UNIT.sub("", plain):
        least = min(_SECONDS[name[0]] for _, name in parts)
        total = sum((numbers.read(n) or 0) * (_SECONDS[name[0]] // least) for n, name in parts)
        return Decimal(total), least
    return None if (value := numbers.read(text)) is None else (value, unit)
