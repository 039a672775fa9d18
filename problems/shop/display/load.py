"""How busy a plan keeps each work centre."""

from functools import cache

import numpy as np

from heurion.problems.shop.arrays import Times, offsets, times
from heurion.problems.shop.calendars import open_windows
from heurion.problems.shop.labels import Name
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.replanning.background import Background


def load_by_centre(shop: Shop, schedule: Schedule, edges: Times) -> dict[Name, Times]:
    """Returns for each work centre a row of busy and of open time from each edge to the next.

    Setups count as busy. A machine in no work centre stands for itself.
    """
    tables, machine = Background.of(shop).tables, shop.machine[schedule.option]
    by_machine = np.argsort(machine, kind="stable")
    first = offsets(np.bincount(machine + 1, minlength=shop.machines + 1))[1:]
    setups = schedule.setups(shop)

    @cache
    def windows(calendar: int) -> Times:
        return open_windows([shop.calendars[calendar]], int(edges[-1]), int(edges[0]))

    totals: dict[Name, Times] = {}
    for at, name in enumerate(shop.labels.machines):
        own, is_open = by_machine[first[at] : first[at + 1]], windows(shop.machine_calendar[at])
        # On a clock that runs only while the machine is open, each operation is one stretch.
        if shop.setups_when_closed:
            begin = _time_within(is_open, schedule.start[own] - setups[own])
        else:
            begin = (_time_within(is_open, schedule.start[own]) - setups[own]).clip(0)
        stretches = np.sort([begin, _time_within(is_open, schedule.end[own])]).T
        open_by = _time_within(is_open, edges)
        busy_by = _time_within(stretches, open_by)
        centre = (tables and tables.centres[at]) or name
        totals[centre] = times(np.diff([busy_by, open_by]).T + totals.get(centre, 0))
    return totals


def _time_within(windows: Times, moments: Times) -> Times:
    """Returns the time in these windows before each moment. Their begins and ends are sorted."""

    def since(edges: Times) -> Times:
        count = np.searchsorted(edges, moments)
        return times(count * moments - np.append(0, np.cumsum(edges))[count])

    return since(windows[:, 0]) - since(windows[:, 1])
