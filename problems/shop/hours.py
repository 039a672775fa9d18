"""A shop's calendars, combined and laid out as the arrays that `_timing.pxd` reads."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.calendars import Cycle

if TYPE_CHECKING:
    from heurion.problems.shop.model import Shop

MAX_COMBINATIONS = 20_000
MAX_ALL_WINDOWS = 20_000_000

_WINDOW = np.dtype([(name, np.int64) for name in ("begin", "end", "worked")])
_PLACES = [(name, np.int32) for name in ("first", "last", "recent")]
_TICKS = ("begin", "period", "limit", "worked_by_begin", "worked_per_period")
_CYCLE = np.dtype([*_PLACES, *((name, np.int64) for name in _TICKS)], align=True)
_BEFORE_ALL = (-(2**62), -(2**62), 0)
"""Stands before and after each cycle's windows, so that a search may look one beyond them."""


@attrs.frozen(eq=False)
class Hours:
    """One cycle for each combination of calendars under which the shop can work."""

    windows: NDArray[Any]
    cycles: NDArray[Any]
    machine_cycle: Indices
    option_cycle: Indices
    joint_cycle: Indices

    @classmethod
    def of(cls, shop: "Shop") -> "Hours":
        """Combines the calendars of each option's machine, of the option and of its workers."""
        numbers: dict[frozenset[int], int] = {frozenset([0]): 0}

        def number(*calendars: int) -> int:
            if len(numbers) > MAX_COMBINATIONS:
                many = f"over {MAX_COMBINATIONS:,} different calendars"
                raise InputError(f"machines and workers combine {many}")
            return numbers.setdefault(frozenset([0, *calendars]), len(numbers))

        count = len(shop.calendars)
        machine_cycle = indices([number(each) for each in shop.setup_calendar.tolist()])
        option_cycle, joint_cycle = np.zeros(shop.options, np.int32), np.zeros((1, 1), np.int32)
        if count > 1:
            of_machine = np.append(shop.machine_calendar, 0)[shop.machine].astype(np.int64)
            pairs, pair = np.unique(of_machine * count + shop.option_calendar, return_inverse=True)
            option_cycle = indices([number(*divmod(each, count)) for each in pairs.tolist()])[pair]
            members = list(numbers)
            joint_cycle = np.zeros((len(members), count), np.int32)
            crews = len(shop.crews)
            for key in np.unique(option_cycle.astype(np.int64) * crews + shop.crew).tolist():
                cycle, crew = divmod(key, crews)
                for calendar in set(shop.worker_calendar[list(shop.crews[crew])].tolist()):
                    joint_cycle[cycle, calendar] = number(*members[cycle], calendar)

        windows, cycles, first = [np.array([_BEFORE_ALL])], [], 1
        for combination in numbers:
            cycle = Cycle.of([shop.calendars[each] for each in combination])
            begin, end = cycle.windows.T
            last, repeats = first + len(begin) - 1, cycle.begin + cycle.period
            if last > MAX_ALL_WINDOWS:
                raise InputError(f"the calendars have over {MAX_ALL_WINDOWS:,} windows in all")
            before = np.clip(cycle.begin - begin, 0, end - begin).sum()
            within = np.clip(repeats - begin, 0, end - begin).sum() - before
            limit = repeats if cycle.period else 2**62
            cycles.append((first, last, first, cycle.begin, cycle.period, limit, before, within))
            worked = np.append(0, np.cumsum(end - begin)[:-1])
            windows += [np.stack([begin, end, worked], axis=1), windows[0]]
            first = last + 2
        table = np.concatenate(windows, dtype=np.int64).view(_WINDOW).ravel()
        return cls(table, np.array(cycles, _CYCLE), machine_cycle, option_cycle, joint_cycle)
