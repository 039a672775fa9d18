"""When the operations that are under way will end."""

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Mask, indices, times
from heurion.problems.shop.calendars import open_time, open_windows
from heurion.problems.shop.model import Schedule, Shop


def meets_downtime(shop: Shop, begun: Schedule, is_running: Mask, now: int) -> Mask:
    """Marks the running operations whose machine is down at some time from `now` to their end."""
    calendar = np.append(shop.machine_calendar, 0)[shop.machine[begun.option]]
    meets = np.zeros(shop.operations, bool)
    for operation in np.flatnonzero(is_running).tolist():
        closed = shop.calendars[calendar[operation]].closed
        meets[operation] = any(begin < begun.end[operation] and end > now for begin, end in closed)
    return meets


def work_left(shop: Shop, begun: Schedule, is_running: Mask, is_counted: Mask, now: int) -> Shop:
    """Returns the shop with the running operations' durations cut to what is left at `now`.

    That is what the open hours since the start have not covered, but where the work that is done
    `is_counted` already. It may be 0.
    """
    duration = shop.duration.copy()
    for operation in np.flatnonzero(is_running & ~is_counted).tolist():
        option, start = int(begun.option[operation]), int(begun.start[operation])
        worked = _worked(shop, option, int(begun.worker[operation]), start, now)
        duration[option] = max(duration[option] - worked, 0)
    return attrs.evolve(shop, duration=duration, unattended=np.minimum(shop.unattended, duration))


def carry_on(shop: Shop, begun: Schedule, is_running: Mask, now: int) -> None:
    """Puts off these operations' ends in `begun` until the work that is left is done.

    One that needs a worker and has none gets the free one of its crew who ends it soonest. Several
    on one machine go on in turn, in the order of their starts.
    """
    timing, busy = Timing(shop), set(begun.worker[is_running].tolist())
    operations = np.flatnonzero(is_running & (shop.duration[begun.option] > 0))
    free: dict[int, int] = {}
    for operation in sorted(operations.tolist(), key=begun.start.__getitem__):
        option, worker = int(begun.option[operation]), int(begun.worker[operation])
        is_attended = shop.duration[option] > shop.unattended[option]
        crew = shop.crews[shop.crew[option]] if is_attended else ()
        idle = [each for each in crew if each not in busy]
        choice = [worker] if worker in crew else idle or [NONE]
        ready = max(free.get(shop.machine[option], now), begun.start[operation])
        readies = times([ready] * len(choice))
        ends = timing.spans(indices([option] * len(choice)), indices(choice), readies)[:, 1]
        if ends.min() >= NEVER:
            raise InputError(f"{shop.mention(operation)} is running, but can never go on")
        if crew:
            begun.worker[operation] = choice[ends.argmin()]
            busy.add(choice[ends.argmin()])
        begun.end[operation] = max(begun.end[operation], ends.min())
        if shop.machine[option] != NONE:
            free[shop.machine[option]] = begun.end[operation]


def _worked(shop: Shop, option: int, worker: int, start: int, now: int) -> int:
    """Returns the work that an option can have got through between two moments."""
    of_machine = np.append(shop.machine_calendar, 0)[shop.machine[option]]
    alone = [shop.calendars[of_machine], shop.calendars[shop.option_calendar[option]]]
    if worker == NONE or start >= now:
        return open_time(alone, start, now)
    attended = int(shop.duration[option] - shop.unattended[option])
    windows = open_windows([*alone, shop.calendars[shop.worker_calendar[worker]]], now, start)
    worked = np.cumsum(windows[:, 1] - windows[:, 0])
    if not len(worked) or worked[-1] <= attended:
        return int(worked[-1:].sum())
    last = np.searchsorted(worked, attended)
    worker_leaves = int(windows[last, 1] - (worked[last] - attended))
    return attended + open_time(alone, worker_leaves, now)
