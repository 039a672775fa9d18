"""When machines and workers are open."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.shop.arrays import MAX_HORIZON, NEVER, Times, times

Windows = tuple[tuple[int, int], ...]

MAX_WINDOWS = 2_000_000
"""The most windows that one calendar is spelt out to."""


def whole_ticks(value: Any, what: str, least: int = 0) -> int:
    """Returns the value as an `int`, or raises an `InputError` that calls it `what`."""
    if type(value) is not int:
        if not isinstance(value, float | np.number) or not float(value).is_integer():
            raise InputError(f"{what} must be a whole number of ticks, not {value!r:.40}")
        value = int(value)
    if not least <= value <= MAX_HORIZON:
        raise InputError(f"{what} must be from {least:g} to {MAX_HORIZON:g}, not {value!s:.40}")
    return int(value)


def _windows(given: Iterable[Sequence[int]]) -> Windows:
    try:
        pairs = [(begin, end) for begin, end in given]
    except (TypeError, ValueError):
        raise InputError(f"windows are a list of pairs [from, to], not {given!r:.60}") from None
    edge = partial(whole_ticks, what="a window", least=-MAX_HORIZON)
    windows = tuple((edge(begin), edge(end)) for begin, end in pairs)
    for begin, end in windows:
        if end < begin:
            raise InputError(f"the window [{begin}, {end}] ends before it begins")
    return windows


@attrs.frozen(kw_only=True)
class Calendar:
    """Open in the windows `open`, repeated each `period`, and in `extra`, but never in `closed`.

    A window is a pair of ticks, from the first up to the second. One in `open` may pass the end of
    the period, as a night shift does. With no period, the calendar is open unless it is closed.
    """

    period: int | None = None
    open: Windows = attrs.field(default=(), converter=_windows)
    closed: Windows = attrs.field(default=(), converter=_windows)
    extra: Windows = attrs.field(default=(), converter=_windows)

    def __attrs_post_init__(self) -> None:
        if self.period is not None:
            object.__setattr__(self, "period", whole_ticks(self.period, "period", 1))
        elif self.open:
            raise InputError(
                "a calendar with no period is always open, so 'open' would do nothing. Give a"
                " period, or list the other times under 'closed'"
            )

    def scaled(self, factor: int) -> "Calendar":
        """Returns this calendar in ticks that are `factor` times finer."""
        windows = {
            name: [(begin * factor, end * factor) for begin, end in getattr(self, name)]
            for name in ("open", "closed", "extra")
        }
        return Calendar(period=self.period and self.period * factor, **windows)


ALWAYS = Calendar()


def open_windows(calendars: Sequence[Calendar], until: int, since: int = 0) -> Times:
    """Returns the windows between two ticks in which all calendars are open, as sorted rows."""
    closed = _rows([window for calendar in calendars for window in calendar.closed])
    shared = _covered(np.concatenate([[[since, until]], closed[:, ::-1]]), 1)
    for calendar in calendars:
        if calendar.period:
            own = np.concatenate([_repeated(calendar, shared), _rows(calendar.extra)])
            shared = _covered(np.concatenate([shared, _covered(own, 1)]), 2)
    return shared


def open_time(calendars: Sequence[Calendar], since: int, until: int) -> int:
    """Returns for how long between two ticks all calendars are open."""
    return int(np.diff(open_windows(calendars, until, since)).sum()) if since < until else 0


@attrs.frozen(eq=False)
class Cycle:
    """The common open time of some calendars, as windows up to a point from which they repeat."""

    windows: Times
    """Sorted rows of (from, to). They reach at least one window past the first whole period."""
    begin: int
    """From here on, each period is like the one before."""
    period: int
    """0 if the last window lasts for ever."""

    @classmethod
    def of(cls, calendars: Sequence[Calendar]) -> "Cycle":
        """Spells out the calendars. If they close for good, they open again at `NEVER`."""
        period = math.lcm(*(calendar.period or 1 for calendar in calendars))
        begin = max([0] + [end for each in calendars for _, end in each.closed + each.extra])
        if period > MAX_HORIZON:
            raise _too_fine()
        until = begin + 3 * period
        windows = open_windows(calendars, until)
        if not len(windows) or windows[-1, 1] <= begin:
            return cls(np.concatenate([windows, [[NEVER, 2**62]]]), begin, 0)
        if windows[-1, 0] <= begin and windows[-1, 1] == until:
            windows[-1, 1] = 2**62
            return cls(windows, begin, 0)
        # A longer period spares the kernels a division for all but very late times.
        per_period = int(np.count_nonzero(windows[:, 1] > begin)) // 3
        laps = min(max(64 // max(per_period, 1), 1), MAX_HORIZON // period)
        return cls(open_windows(calendars, begin + (laps + 2) * period), begin, laps * period)


def _rows(windows: Sequence[tuple[int, int]]) -> Times:
    return times(windows).reshape(-1, 2)


def _repeated(calendar: Calendar, stretches: Times) -> Times:
    """Returns the calendar's usual windows in each period that touches one of the stretches."""
    period, usual = calendar.period, _rows(calendar.open)
    assert period
    usual[:, 1] = np.minimum(usual[:, 1], usual[:, 0] + period)
    usual -= usual[:, :1] // period * period
    first, stop = stretches[:, 0] // period - 1, stretches[:, 1] // period + 1
    periods = _covered(np.stack([first, stop], axis=1), 1) if len(usual) else usual
    if (periods[:, 1] - periods[:, 0]).sum(dtype=float) * len(usual) > MAX_WINDOWS:
        raise _too_fine()
    laps = np.concatenate([np.arange(*each) for each in periods] or [np.empty(0, np.int64)])
    return times(laps[:, None, None] * period + usual).reshape(-1, 2)


def _covered(windows: Times, count: int) -> Times:
    """Returns the stretches that lie in at least `count` windows. A reversed one counts as -1."""
    cuts, index = np.unique(windows.ravel(), return_inverse=True)
    depth = np.bincount(index, np.tile([1, -1], len(windows)), len(cuts)).cumsum()
    return times(cuts[np.flatnonzero(np.diff(depth >= count, prepend=False))]).reshape(-1, 2)


def _too_fine() -> InputError:
    return InputError(
        f"a calendar would have over {MAX_WINDOWS:,} windows before it repeats. Give calendars that"
        " are used together the same period, and drop exceptions in the far future"
    )
